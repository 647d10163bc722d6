"""Who may use the machine now. A person's turn goes first, and everything else gives way to it."""

import asyncio
import math
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from hearth_common.tasks import now


class Scheduler:
    def __init__(self) -> None:
        self.turns = 0
        self.hurry = False
        """The owner wants background work done now, and has not typed or sent anything since."""
        self._quiet = asyncio.Event()
        self._quiet.set()
        self._spare_work: set[asyncio.Task[Any]] = set()
        self._last_active = -math.inf

    @contextmanager
    def turn(self) -> Iterator[None]:
        self.turns += 1
        self._quiet.clear()
        self.note_activity()
        try:
            yield
        finally:
            self.turns -= 1
            self._last_active = now()
            if not self.turns:
                self._quiet.set()

    def note_activity(self) -> None:
        """A person is chatting or typing, so whatever else is running stops."""
        self._last_active, self.hurry = now(), False
        for task in self._spare_work:
            task.cancel()

    @property
    def idle_seconds(self) -> float:
        return 0 if self.turns else now() - self._last_active

    @property
    def has_spare_work(self) -> bool:
        return bool(self._spare_work)

    async def if_spare[T](self, work: Coroutine[Any, Any, T]) -> T | None:
        """Runs `work` only while no turn does. It is dropped, not resumed, when one arrives."""
        if self.turns:
            work.close()
            return None
        task = asyncio.create_task(work)
        self._spare_work.add(task)
        try:
            await asyncio.wait([task])
        finally:
            self._spare_work.discard(task)
            task.cancel()
        return None if task.cancelled() else task.result()

    async def quiet(self, patience_seconds: float) -> None:
        """Waits until no turn runs, but only so long, so that a busy chat starves nothing."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._quiet.wait(), patience_seconds)
