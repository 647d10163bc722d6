"""Carries out each queued run as a session of its own, and notes how it goes."""

import asyncio
import logging
import sqlite3
from functools import partial

from hearth_agent.context.system_prompt import SystemPromptBuilder
from hearth_agent.inbox.store import Inbox
from hearth_agent.session import Session
from hearth_agent.sessions import Sessions
from hearth_agent.turns.manager import INTERRUPTED, TurnManager
from hearth_agent.turns.router import Handler
from hearth_common.callers import Caller
from hearth_common.errors import HearthError
from hearth_common.tasks import Worker, stop
from hearth_common.wire import events
from hearth_common.wire.agent import NewMessage, NewSession

CUT_OFF = "Hearth stopped during this run. What it had done is in its chat."
GAVE_UP = "It did not get to the end. Its chat says why."

log = logging.getLogger(__name__)


class Runner:
    def __init__(
        self,
        inbox: Inbox,
        sessions: Sessions,
        opening: SystemPromptBuilder,
        turns: TurnManager,
        research: Handler,
    ) -> None:
        self._research = research
        self._inbox = inbox
        self._sessions = sessions
        self._opening = opening
        self._turns = turns
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._closed = False
        self.worker = Worker(self._catch_up)
        inbox.listeners.append(self.worker.wake)

    async def cancel(self, run: int, why: str | None = None) -> None:
        if run in self._tasks:
            await stop(self._tasks[run])
        item = self._inbox.one(run)
        session = self._sessions.open(item.session_id, Caller()) if item.session_id else None
        if session and session.transcript.origin == "scheduled":
            await self._turns.cancel(session)
        self._inbox.advance(run, "cancelled", session.last_id if session else 0, why)

    async def close(self) -> None:
        """What is under way is taken up again at the next start."""
        self._closed = True
        await stop(*self._tasks.values())

    async def _catch_up(self) -> None:
        for run in self._inbox.unfinished():
            if run["id"] not in self._tasks and not self._closed:
                task = self._tasks[run["id"]] = asyncio.create_task(self._carry_out(run))
                task.add_done_callback(partial(self._tasks.pop, run["id"]))

    async def _carry_out(self, run: sqlite3.Row) -> None:
        try:
            await self._follow(run["id"], await self._started(run))
        except HearthError as error:
            self._inbox.advance(run["id"], "failed", problem=error.message)
        except Exception:
            log.exception("A run failed")
            self._inbox.advance(run["id"], "failed", problem="Hearth hit a bug. Its log has the details.")

    async def _started(self, run: sqlite3.Row) -> Session:
        """Research changes nothing until its last step, so one that was cut off starts again."""
        if run["session_id"]:
            session = self._sessions.open(run["session_id"], Caller())
        else:
            started = await self._opening.of(NewSession(working_dir=run["working_dir"]), Caller())
            session = self._sessions.create(started, save=True)
            self._inbox.begin(run["id"], session.id)
        is_research = run["kind"] == "research"
        was_cut_off = session.store.events(session.id, session.last_id - 1, 1)[0].event == INTERRUPTED
        if not session.turn_id or (is_research and was_cut_off and not session.transcript.undoable):
            message = NewMessage(content=run["prompt"], origin="scheduled")
            await self._turns.start(session, message, self._research if is_research else None)
        return session

    async def _follow(self, run: int, session: Session) -> None:
        advance = partial(self._inbox.advance, run)
        async for logged in session.follow(session.turn_id):
            match event := logged.event:
                case events.PermissionRequired():
                    advance("waiting")
                case events.PermissionResolved():
                    advance("running")
                case events.Completed(reason="stop" | "length"):
                    return advance("done", logged.id)
                case events.Completed(reason="cancelled"):
                    return advance("cancelled", logged.id)
                case events.Completed():
                    return advance("failed", logged.id, GAVE_UP)
                case events.Failed():
                    return advance("failed", logged.id, CUT_OFF if event == INTERRUPTED else event.message)
        return advance("failed", problem=CUT_OFF)
