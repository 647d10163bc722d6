from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class PlannedToolCall:
    """One call that a message asks for."""

    tool: str
    given: Mapping[str, str | bool] = field(default_factory=dict)
    """The arguments that the message settles."""
    removes: bool = False
    """It is an edit that takes a line out."""
    words: str = ""
    """The part of the message that asks for it."""

    def is_settled(self, parameters: Iterable[str]) -> bool:
        """Then code makes the call. The model would take seconds to write it out."""
        return self.given.keys() >= {*parameters}
