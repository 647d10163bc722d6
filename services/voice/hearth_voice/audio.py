from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

RATE = 16_000  # what Whisper and Silero take, and what the WebSocket carries

type Samples = NDArray[np.float32]


@dataclass(frozen=True)
class Audio:
    samples: Samples
    """One channel, from -1 to 1."""
    rate: int
    """Samples a second."""

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate
