"""Which models are in memory. Every chat call holds its model here, and swaps happen one at a time."""

import asyncio
import math
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Protocol

from hearth_common.errors import UnavailableError
from hearth_common.tasks import now
from hearth_common.wire.modelmgr import Swap

POLL_SECONDS = 0.05
KEPT_SWAPS = 200
FRESH_SECONDS = 1.0  # how long Ollama's word that a model is loaded is trusted
UNLOAD_SECONDS = 120  # Ollama finishes what it is reading first, and another program may be using the model


class Backend(Protocol):
    async def resident(self) -> dict[str, int]:
        """Bytes by name."""

    async def unload(self, model: str) -> None:
        """Returns at once. The model goes when its last request has ended."""


@dataclass(frozen=True)
class Need:
    name: str
    """Of the runner, which several models may share."""
    size: int


class Residency:
    def __init__(self, backend: Backend, budget: float, is_pinned: Callable[[str], bool]) -> None:
        self._backend = backend
        self._budget = budget
        self._is_pinned = is_pinned
        self._door = asyncio.Lock()
        self._calls: Counter[Need] = Counter()
        self._seen: dict[str, int] = {}
        self._seen_at = self._unloaded_at = -math.inf
        self.swapping: str | None = None
        """What a swap is waiting for."""
        self.swaps = 0
        self.history: deque[Swap] = deque(maxlen=KEPT_SWAPS)

    async def loaded(self, *, fresh: bool = True) -> dict[str, int]:
        if fresh or self._seen_at <= max(self._unloaded_at, now() - FRESH_SECONDS):
            asked_at = now()
            self._seen, self._seen_at = await self._backend.resident(), asked_at
        return self._seen

    def in_the_way(self, need: Need, loaded: dict[str, int]) -> list[str]:
        """The models that must go first: idle ones before busy ones, and large before small."""
        busy = {each.name: each.size for each in self._calls}
        taken = loaded | {name: max(size, loaded.get(name, 0)) for name, size in busy.items()}
        if need.name in taken:
            return []
        excess, victims = sum(taken.values()) + need.size - self._budget, []
        for name in sorted(taken, key=lambda name: (name in busy, -taken[name])):
            if excess > 0 and not self._is_pinned(name):
                victims.append(name)
                excess -= taken[name]
        return victims

    @asynccontextmanager
    async def hold(self, need: Need) -> AsyncIterator[None]:
        """Makes room for the model and keeps it. Callers go in order, so none waits for ever."""
        async with self._door:
            if need.name not in await self.loaded(fresh=False):
                await self._make_room(need)
            self._calls[need] += 1
        try:
            yield
        finally:
            self._calls -= Counter([need])

    async def release(self, name: str) -> None:
        """Unloads a model, once no call holds it."""
        async with self._door:
            if name in await self.loaded():
                await self._unload(name, "to free its memory")

    async def _make_room(self, need: Need) -> None:
        swapped = False
        while victims := self.in_the_way(need, await self.loaded()):
            await self._unload(victims[0], f"to make room for {need.name}")
            swapped = True
        self.swaps += swapped

    async def _unload(self, name: str, why: str) -> None:
        at, started = datetime.now(UTC), now()
        try:
            while any(each.name == name for each in self._calls):
                self.swapping = f"Waiting for {name} to finish its reply, {why}"
                await asyncio.sleep(POLL_SECONDS)
            self.swapping = f"Unloading {name}, {why}"
            deadline = now() + UNLOAD_SECONDS
            while now() < deadline:
                await self._backend.unload(name)
                if name not in await self.loaded():
                    self.history.appendleft(Swap(at=at, model=name, why=why, seconds=now() - started))
                    return
                await asyncio.sleep(POLL_SECONDS * 4)
            raise UnavailableError(
                f"Ollama has not unloaded {name} in {UNLOAD_SECONDS} seconds, which is needed {why}. "
                "Another program may be using it."
            )
        finally:
            self.swapping, self._unloaded_at = None, now()
