"""Creates, opens, describes and deletes sessions."""

from collections import deque
from weakref import WeakValueDictionary

from hearth_agent.belongings import Item
from hearth_agent.editing import standing
from hearth_agent.listing import Selection
from hearth_agent.outbox import Outbox
from hearth_agent.schemas import HistoryMessage, LoggedEvent, SessionDetail, SessionStats
from hearth_agent.session import Session
from hearth_agent.store import SessionStore
from hearth_agent.tools.base import ToolDependencies
from hearth_agent.turns.manager import INTERRUPTED, TurnManager, close_turn
from hearth_common.callers import Caller
from hearth_common.tasks import in_thread
from hearth_common.wire.agent import SessionSummary
from hearth_common.wire.events import (
    AssistantMessage,
    CompactionCompleted,
    Completed,
    SessionStarted,
    ToolStart,
    UserMessage,
)

KEPT_OPEN = 16


class Sessions:
    def __init__(
        self,
        stores: tuple[SessionStore, SessionStore],
        dependencies: ToolDependencies,
        turns: TurnManager,
        outbox: Outbox,
    ) -> None:
        self._saved, self._unsaved = stores
        self._dependencies = dependencies
        self._turns = turns
        self._outbox = outbox
        # A session in use is open exactly once. The last few opened stay open while unused too.
        self._open: WeakValueDictionary[str, Session] = WeakValueDictionary()
        self._kept: deque[Session] = deque(maxlen=KEPT_OPEN)

    def resume(self) -> None:
        """Closes the turns that a stop cut off, but resumes plans. The model reads the latest chat."""
        for session_id in self._saved.in_turn():
            session = self.open(session_id, Caller())
            self._dependencies.history.recover(session, self._dependencies.workspace_of(session))
            if session.transcript.is_planning:
                self._turns.resume(session)
            else:
                close_turn(session, INTERRUPTED)
        for latest in self._saved.listing.recent(Caller(), Selection(runs=False), 1):
            self._turns.read_ahead.offer(self.open(latest.session_id, Caller()), "")

    def create(self, started: SessionStarted, *, save: bool) -> Session:
        return self.open((self._saved if save else self._unsaved).create(started), Caller())

    def adopt(self, started: SessionStarted, log: list[LoggedEvent], items: list[Item]) -> str:
        session = self.open(self._saved.create(started, log, items), Caller())
        if session.in_turn:
            close_turn(session, INTERRUPTED)
        return session.id

    def open(self, session_id: str, caller: Caller) -> Session:
        store = self._unsaved if self._unsaved.has(session_id) else self._saved
        store.listing.one(session_id, caller)
        session = self._open.get(session_id)
        if session is None:
            session = self._open[session_id] = Session(session_id, store)
            self._kept.append(session)
        return session

    async def delete(self, session: Session) -> None:
        await self.quieten(session)
        session.store.delete(session.id)
        self._outbox.worker.wake()
        await self._dependencies.terminals.close(session.id)

    async def quieten(self, session: Session) -> None:
        """When this returns, nothing is writing to its log."""
        await self._turns.compactor.cancel(session)
        while session.in_turn:
            await self._turns.cancel(session)
            await self._turns.compactor.cancel(session)
        self._turns.read_ahead.take(session)

    async def recent(self, caller: Caller, only: Selection, limit: int, offset: int) -> list[SessionSummary]:
        return await in_thread(self._saved.listing.recent, caller, only, limit, offset)

    def detail(self, session: Session) -> SessionDetail:
        summary, events = session.store.listing.one(session.id, Caller()), session.store.condensed(session.id)
        return SessionDetail(
            **dict(summary), running=session.in_turn, saved=session.store.saved, events=events
        )

    def messages(self, session: Session, after: int) -> list[HistoryMessage]:
        return [
            HistoryMessage(
                id=logged.id,
                role="user" if isinstance(event, UserMessage) else "assistant",
                content=event.content,
            )
            for logged in standing(session.store.condensed(session.id))
            if logged.id > after
            and isinstance(event := logged.event, UserMessage | AssistantMessage)
            and event.content
        ]

    def stats(self, session: Session) -> SessionStats:
        events = [logged.event for logged in session.store.condensed(session.id)]
        completed = [event.stats for event in events if isinstance(event, Completed)]
        return SessionStats(
            turns=sum(isinstance(event, UserMessage) for event in events),
            tool_calls=sum(isinstance(event, ToolStart) for event in events),
            compactions=sum(isinstance(event, CompactionCompleted) for event in events),
            edits=sum(isinstance(event, UserMessage) and bool(event.replaces) for event in events),
            erasures=session.store.erasures(session.id),
            output_tokens=sum(stats.output_tokens for stats in completed),
            last_turn=completed[-1] if completed else None,
        )
