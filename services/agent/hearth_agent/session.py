"""An open session: its log, what that adds up to, and whoever is following it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, datetime

from hearth_agent.editing import standing
from hearth_agent.schemas import LoggedEvent
from hearth_agent.store import SessionStore
from hearth_agent.transcript import Transcript
from hearth_common.errors import HearthError
from hearth_common.wire.events import Completed, Event, Failed, ReasoningDelta, TextDelta, UserMessage

READ_BATCH = 500


class Session:
    def __init__(self, session_id: str, store: SessionStore) -> None:
        self.id = session_id
        self.turn_id = 0
        self.last_id = 0
        self.in_turn = False
        self.store = store
        self._grown = asyncio.Event()
        self._unstored_end: LoggedEvent | None = None
        self.load()

    def load(self) -> None:
        """Again after an erasure or an edit, when no turn is running."""
        belongings, session_id = self.store.belongings, self.id
        self._newest: LoggedEvent | None = None
        """The last event, if it is a piece of a reply. A follower that keeps up need not read it back."""
        self.transcript = Transcript(lambda number: belongings.item(session_id, number, "image"))
        for logged in standing(self.store.condensed(self.id)):
            self._apply(logged)
        if self._unstored_end:
            self._apply(self._unstored_end)

    def append(self, event: Event) -> None:
        """Stores the event before anyone can see it."""
        self._newest = None
        if self._unstored_end:
            self.store.append(self.id, self._unstored_end, self.transcript)
            self._unstored_end = None
        logged = LoggedEvent(id=self.last_id + 1, at=datetime.now(UTC), event=event)
        self.store.append(self.id, logged, self.transcript)
        if isinstance(event, UserMessage) and event.replaces:
            self.load()
        else:
            self._apply(logged)
        self._newest = logged if isinstance(event, TextDelta | ReasoningDelta) else None
        self._tell_followers()

    def break_off(self, error: HearthError) -> None:
        """Ends a turn that cannot be stored. Followers learn why now, and the log with its next event."""
        failed = Failed(code=error.code, message=error.message)
        self._unstored_end = LoggedEvent(id=self.last_id + 1, at=datetime.now(UTC), event=failed)
        self._apply(self._unstored_end)

    def release(self) -> None:
        """Lets followers go and the next turn start."""
        self.in_turn = False
        self._tell_followers()

    async def follow(self, after: int) -> AsyncIterator[LoggedEvent]:
        """The events after that id, up to the end of the turn that is running, if one is.

        Each follower reads the log at its own pace, so a stalled one slows nobody.
        """
        caught_up_at = self.last_id
        while True:
            batch = self._events_after(after)
            for logged in batch:
                yield logged
                if isinstance(logged.event, Completed | Failed) and logged.id >= caught_up_at:
                    return
                after = logged.id
            if not batch:
                if self._unstored_end and self._unstored_end.id > after:
                    yield self._unstored_end
                if not self.in_turn:
                    return
                await self._grown.wait()

    async def grown_past(self, after: int, seconds: float) -> None:
        """Returns when there is a later event, or the time is up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.last_id <= after:
                    await self._grown.wait()

    async def turn_started(self) -> None:
        while not self.in_turn:
            await self._grown.wait()

    def _events_after(self, after: int) -> list[LoggedEvent]:
        if self._newest and after >= self._newest.id - 1:
            return [self._newest] if after < self._newest.id else []
        return self.store.events(self.id, after, READ_BATCH)

    def _tell_followers(self) -> None:
        self._grown.set()
        self._grown.clear()

    def _apply(self, logged: LoggedEvent) -> None:
        self.last_id = logged.id
        self.transcript.apply(logged.event)
        if isinstance(logged.event, UserMessage | Completed | Failed):
            self.in_turn = isinstance(logged.event, UserMessage)
            self.turn_id = logged.id if self.in_turn else self.turn_id
