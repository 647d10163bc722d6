"""What is being set up or downloaded now, and what the owner should know of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from hearth_common.wire.modelmgr import Progress, Report


class Board:
    def __init__(self) -> None:
        self.progress: dict[str, Progress] = {}
        self.notices: list[str] = []
        self.problems: dict[str, str] = {}
        """By task. A new attempt at a task clears its problem."""

    @contextmanager
    def task(self, name: str) -> Iterator[Report]:
        self.problems.pop(name, None)
        try:
            yield partial(self.progress.__setitem__, name)
        finally:
            self.progress.pop(name, None)
