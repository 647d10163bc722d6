from collections.abc import Iterator
from contextlib import contextmanager

from hearth_common.errors import UnavailableError


@contextmanager
def voice_extra() -> Iterator[None]:
    """Goes around an import of the optional libraries, which are too heavy to load at start-up."""
    try:
        yield
    except ImportError as error:
        raise UnavailableError(
            f"Speech needs the extra hearth-assistant[voice]: {error}. "
            """Run `pip install ".[voice]"` in Hearth's checkout."""
        ) from error
