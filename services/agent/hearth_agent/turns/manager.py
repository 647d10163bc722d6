"""Starts, stops and ends turns. A turn runs to its end whether or not anyone is listening."""

import asyncio
import logging
from functools import partial

from hearth_agent.attachments import attach
from hearth_agent.context.compaction import Compactor
from hearth_agent.context.retrieval import Retriever
from hearth_agent.editing import message_of
from hearth_agent.loop.agent_loop import AgentLoop
from hearth_agent.loop.policy import PolicyFactory
from hearth_agent.outbox import Outbox
from hearth_agent.planning.verification import what_changed
from hearth_agent.receipts import list_changes
from hearth_agent.session import Session
from hearth_agent.tools.registry import ToolRegistry
from hearth_agent.transcript import stopped
from hearth_agent.turns.prefill import DraftPrefiller
from hearth_agent.turns.router import Handler, MessageRouter
from hearth_agent.turns.shortcuts import shortcut_for
from hearth_common.errors import ConflictError, HearthError, StorageError
from hearth_common.tasks import stop
from hearth_common.wire.agent import NewMessage
from hearth_common.wire.events import (
    AssistantMessage,
    Completed,
    Failed,
    FilesRestored,
    ModelSwitched,
    Rated,
    ReplyDiscarded,
    UserMessage,
)
from hearth_common.wire.modelmgr import Role, RoleState

# Indexing a message takes CPU that the model needs for its first word, so it starts after this long.
REMEMBER_AFTER_SECONDS = 2.0
INTERRUPTED = Failed(code="interrupted", message="Hearth stopped before this reply was finished. Ask again.")

log = logging.getLogger(__name__)


class TurnManager:
    def __init__(
        self,
        router: MessageRouter,
        policies: PolicyFactory,
        retriever: Retriever,
        compactor: Compactor,
        registry: ToolRegistry,
        outbox: Outbox,
    ) -> None:
        self._router = router
        self._models = models = registry.dependencies.models
        self._registry = registry
        self._outbox = outbox
        self._tasks: dict[str, asyncio.Task[Completed | Failed]] = {}
        self._loops: set[AgentLoop] = set()
        self._undoing: set[str] = set()
        self._broken_off: set[Session] = set()
        """Kept open, because only they know that their last turn has ended."""
        self._shutting_down = False
        self.read_ahead = DraftPrefiller(policies, retriever, models, busy=self._is_busy)
        self.compactor = compactor
        compactor.end_listeners.append(self.read_ahead.after_turn)

    async def start(self, session: Session, message: NewMessage, work: Handler | None = None) -> None:
        """`work` answers it, if given."""
        self._check_idle(session)
        attachments = []
        if message.attachments:
            attachments = await attach(
                session, message.attachments, self._models, self._registry.dependencies.kb
            )
        if message.replaces is not None:  # a summary that is being written may cover what is to go
            await self.compactor.cancel(session)
        self._check_idle(session)
        draft, words = self.read_ahead.take(session), message.content.rstrip()
        if message.replaces is not None:
            replaced = message_of(session.store.condensed(session.id), message.replaces)
            draft, attachments = None, [*replaced.attachments, *attachments]
        origin = message.origin if session.transcript.caller.is_owner else "client"
        said = UserMessage(content=words, origin=origin, attachments=attachments, replaces=message.replaces)
        if not (work or attachments or message.plan) and (shortcut := shortcut_for(session, words)):
            self._answer_at_once(session, said, shortcut(self._registry, session))
            return
        session.append(said)
        self._broken_off.discard(session)
        self._begin(session, work or partial(self._router.route_message, draft=draft, plan=message.plan))
        asyncio.get_running_loop().call_later(REMEMBER_AFTER_SECONDS, self._outbox.worker.wake)

    def resume(self, session: Session) -> None:
        """A plan that was under way when Hearth stopped."""
        assert session.transcript.plan
        _settle(session)
        self._begin(session, self._router.resume_plan)

    async def switch_model(self, session: Session, role: Role) -> RoleState:
        state = await self._models.role(role)
        self._check_idle(session)
        session.append(ModelSwitched(role=role, model=state.model or ""))
        self.read_ahead.offer(session, "", swap=True)
        return state

    def rate(self, session: Session, rated: Rated) -> None:
        self._check_idle(session)
        message_of(session.store.condensed(session.id), rated.turn)
        session.append(rated)

    async def compact(self, session: Session) -> None:
        self._check_idle(session)
        if not await asyncio.shield(self.compactor.compact(session)):
            raise ConflictError("This chat has no turns to summarise.")

    async def undo(self, session: Session, turn: int | None) -> FilesRestored:
        self._check_idle(session)
        self._undoing.add(session.id)
        try:
            return await self._registry.dependencies.history.undo(
                session, self._registry.dependencies.workspace_of(session), turn
            )
        finally:
            self._undoing.discard(session.id)

    async def cancel(self, session: Session) -> None:
        if task := self._tasks.get(session.id):
            # A second cancel would cut short the noting of what a stopped command had changed.
            await (asyncio.wait([task]) if task.cancelling() else stop(task))

    async def shut_down(self) -> None:
        self._shutting_down = True
        await stop(*self._tasks.values())
        await self.compactor.cancel()

    def _answer_at_once(self, session: Session, said: UserMessage, answer: str) -> None:
        loop, said.shortcut = AgentLoop(session, self._registry, self.compactor), True
        try:
            session.append(said)
            loop.emit_reply(answer)
            session.append(Completed(reason="stop", stats=loop.get_stats()))
        except StorageError as error:
            if not session.in_turn:
                raise
            self._break_off(session, error)
        finally:
            session.release()

    def _begin(self, session: Session, work: Handler) -> None:
        self._loops.add(loop := AgentLoop(session, self._registry, self.compactor))
        task = self._tasks[session.id] = asyncio.create_task(self._run(session, loop, work))
        # A callback, because a task that is cancelled before it starts runs none of its own code.
        task.add_done_callback(partial(self._end, session, loop))

    async def _run(self, session: Session, loop: AgentLoop, work: Handler) -> Completed | Failed:
        try:
            return Completed(reason=await work(session, loop), stats=loop.get_stats())
        except HearthError as error:
            return Failed(code=error.code, message=error.message)
        except Exception as error:
            log.exception("A turn failed")
            return Failed(code="internal", message=f"The turn failed: {error}. Hearth's log says more.")

    def _end(self, session: Session, loop: AgentLoop, task: asyncio.Task[Completed | Failed]) -> None:
        del self._tasks[session.id]
        self._loops.discard(loop)
        if self._shutting_down and task.cancelled() and session.transcript.is_planning:
            return session.release()  # its turn stays open in the log, and goes on at the next start
        cut_short = (
            INTERRUPTED if self._shutting_down else Completed(reason="cancelled", stats=loop.get_stats())
        )
        try:
            if not task.cancelled() and (session.transcript.reply or session.transcript.reasoning):
                session.append(ReplyDiscarded(message="The reply broke off."))
            close_turn(session, cut_short if task.cancelled() else task.result())
        except StorageError as error:
            self._break_off(session, error)
        finally:
            session.release()
            self._outbox.worker.wake()
            if session.transcript.origin != "scheduled":
                self.compactor.when_idle(session)
                self.read_ahead.after_turn(session)

    def _break_off(self, session: Session, error: StorageError) -> None:
        session.break_off(error)
        self._broken_off.add(session)

    def _is_busy(self) -> bool:
        return any(loop.needs_model for loop in self._loops) or self.compactor.busy

    def _check_idle(self, session: Session) -> None:
        if session.in_turn or session.id in self._undoing:
            raise ConflictError("This chat is still answering. Wait for it, or cancel the turn.", code="busy")


def close_turn(session: Session, last: Completed | Failed) -> None:
    _settle(session)
    transcript, is_cancelled = session.transcript, isinstance(last, Completed) and last.reason == "cancelled"
    if (
        transcript.plan
        and (place := transcript.current_step) is not None
        and (is_cancelled or last.type == "error")
    ):
        plan = transcript.plan.model_copy(deep=True)
        plan.steps[place].status = "cancelled" if is_cancelled else "failed"
        plan.steps[place].output = what_changed(transcript.task_log) or plan.steps[place].output
        session.append(plan)
    if isinstance(last, Completed):
        last.changes = list_changes(transcript.turn_log)
        last.corrected = any(
            isinstance(event, AssistantMessage) and event.is_correction for event in transcript.turn_log
        )
    session.append(last)


def _settle(session: Session) -> None:
    """Keeps what was written so far and answers every open call, so that the chat can go on."""
    transcript = session.transcript
    if transcript.reply or transcript.reasoning:
        session.append(AssistantMessage(content=transcript.reply, reasoning=transcript.reasoning))
    for call in list(transcript.unanswered_calls):
        session.append(stopped(call))
