"""Calls that no person waits for. They run one at a time, in a lull, and in batches by model."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from hearth_common.errors import HearthError
from hearth_common.tasks import Worker, now
from hearth_common.wire.modelmgr import Role
from hearth_modelmgr.residency import Need, Residency
from hearth_modelmgr.scheduler import Scheduler

POLL_SECONDS = 0.1
SHORT_LULL_SECONDS = 3  # longer than the gap between two calls of one turn
LINGER_SECONDS = 3  # the next call of a batch comes sooner than this
UNASKED_PATIENCE = 10  # nobody waits for summaries and facts, so they hold back this many times longer
OVERDUE_SECONDS = 1800


class ModelUnloadedError(Exception):
    """The model of a call with `require_loaded` is not in memory."""


class Foreground(Protocol):
    async def model(self) -> Need:
        """The model that a person's next turn is likely to need."""

    async def restore(self) -> bool:
        """One step of bringing it back, with the latest chat in its cache. True if more is left."""


@dataclass(eq=False)
class Ticket:
    role: Role
    need: Need
    soon: bool
    label: str
    immediate: bool
    require_loaded: bool
    since: float = field(default_factory=now)
    lull: float = math.inf


class Background:
    def __init__(
        self, scheduler: Scheduler, residency: Residency, foreground: Foreground, lull: float
    ) -> None:
        """`lull` is how long nobody must have chatted before a call may cost them a swap or their cache."""
        self._scheduler = scheduler
        self._residency = residency
        self._foreground = foreground
        self._lull = lull
        self._started = time.monotonic()
        self._tickets: list[Ticket] = []
        self._running: Ticket | None = None
        self._batch: str | None = None
        self._batch_until = -math.inf
        self._batch_is_unasked = False
        self._to_unload: set[str] = set()
        self._tidying = False
        self.tidier = Worker(self._tidy)

    async def run[T](
        self,
        role: Role,
        need: Need,
        work: Callable[[], Awaitable[T]],
        *,
        soon: bool = False,
        label: str | None = None,
        immediate: bool = False,
        require_loaded: bool = False,
    ) -> T:
        """Work that had to give way is started again.

        `label` replaces `role` in `describe`. With `immediate`, the call gets the shortest idle delay even if
        it needs a swap. With `require_loaded`, it raises ModelUnloadedError rather than load its model.
        """

        async def attempt() -> list[T]:
            async with self._residency.hold(need):
                return [await work()]

        self._tickets.append(ticket := Ticket(role, need, soon, label or role, immediate, require_loaded))
        try:
            while True:
                await self._wait_for_turn(ticket)
                self._running, self._batch = ticket, need.name
                self._batch_is_unasked = role == "fast"
                if role == "refine":
                    self._to_unload.add(need.name)
                try:
                    if outcome := await self._scheduler.if_spare(attempt()):
                        return outcome[0]
                finally:
                    self._running, self._batch_until = None, now() + LINGER_SECONDS
                    self.tidier.wake()
        finally:
            self._tickets.remove(ticket)

    def describe(self) -> list[str]:
        return [f"{ticket.label} on {ticket.need.name}: {self._state(ticket)}" for ticket in self._tickets]

    def _state(self, ticket: Ticket) -> str:
        if ticket is self._running:
            return "running"
        if math.isinf(ticket.lull) or self._scheduler.idle_seconds >= ticket.lull:
            return "waiting for its turn"
        return f"waiting until nobody has chatted for {ticket.lull:.0f} s"

    async def _wait_for_turn(self, ticket: Ticket) -> None:
        while True:
            if ticket.require_loaded and not await self._is_loaded(ticket.need.name):
                raise ModelUnloadedError(ticket.need.name)
            ticket.lull = await self._lull_for(ticket)
            if self._next() is ticket and not (self._tidying or self._scheduler.has_spare_work):
                return
            await asyncio.sleep(POLL_SECONDS)

    async def _is_loaded(self, name: str) -> bool:
        """A miss is confirmed with Ollama, since the cached list may predate the turn that loaded `name`."""
        return name in await self._residency.loaded(fresh=False) or name in await self._residency.loaded()

    async def _lull_for(self, ticket: Ticket) -> float:
        short = min(SHORT_LULL_SECONDS, self._lull)
        if self._scheduler.hurry or ticket.immediate:
            return short
        chat, loaded = await self._foreground.model(), await self._residency.loaded(fresh=False)
        if ticket.soon if ticket.need.name == chat.name else ticket.need.name in loaded:
            return short
        costly = ticket.need.name == chat.name or self._residency.in_the_way(
            ticket.need, {chat.name: chat.size}
        )
        if not (costly and ticket.role == "fast"):
            return short if now() - ticket.since > OVERDUE_SECONDS else self._lull
        just_started = (
            time.monotonic() - self._started < self._lull
        )  # whoever started Hearth is about to chat
        return math.inf if just_started else self._lull * UNASKED_PATIENCE

    def _next(self) -> Ticket | None:
        """The oldest of the batch under way, unless one of another model has waited too long.

        A backlog of facts and summaries can take hours, so its batch ends for work that someone asked for.
        """
        ready = [ticket for ticket in self._tickets if self._scheduler.idle_seconds > ticket.lull]
        if self._running or not ready:
            return None
        asked = [ticket for ticket in ready if ticket.role != "fast"]
        if asked and self._batch_is_unasked:
            return asked[0]
        if now() > self._batch_until or now() - ready[0].since > OVERDUE_SECONDS:
            return ready[0]
        return next((ticket for ticket in ready if ticket.need.name == self._batch), None)

    async def _tidy(self) -> None:
        """When a batch is over, the large model goes and the chat's comes back."""
        while self._batch:
            await asyncio.sleep(POLL_SECONDS)
            if self._running or self._next() or now() < self._batch_until or self._scheduler.idle_seconds < 1:
                continue
            self._tidying = True
            try:
                if await self._scheduler.if_spare(self._tidy_a_step()) is False:
                    self._batch, self._scheduler.hurry = None, self._scheduler.hurry and bool(self._tickets)
            finally:
                self._tidying = False

    async def _tidy_a_step(self) -> bool:
        with suppress(HearthError):  # the next turn will meet the same error and show it
            wanted = {(await self._foreground.model()).name, *(ticket.need.name for ticket in self._tickets)}
            for name in self._to_unload - wanted:
                await self._residency.release(name)
                self._to_unload.discard(name)
            return await self._foreground.restore()
        return False
