"""Replaces a chat's older turns in the prompt with a summary. The log keeps them."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress

from hearth_agent.message_sizes import size_of
from hearth_agent.prompts import PROMPTS
from hearth_agent.session import Session
from hearth_agent.transcript import Transcript
from hearth_common.clients import ModelClient
from hearth_common.errors import HearthError
from hearth_common.tasks import stop
from hearth_common.text import clip, count_tokens, split_by_tokens, without_reasoning
from hearth_common.wire.events import CompactionCompleted, Status
from hearth_common.wire.modelmgr import BROKEN_STREAM, CONTEXT_OVERFLOW, ChatMessage, ChatRequest

FULL_SHARE = 0.75
KEPT_SHARE = 0.15  # of the window, for the latest turns; all of it is read again afterwards
SUMMARY_SHARE = 0.06
MIN_SUMMARY_TOKENS = 200
MAX_SUMMARY_TOKENS = 800
QUOTE_TOKENS = 30
TRIMMED_TOKENS = 40
IDLE_SECONDS = 2

type RequestRenderer = Callable[[Session, ChatRequest], Awaitable[ChatRequest]]


class Compactor:
    def __init__(self, models: ModelClient, render_request: RequestRenderer) -> None:
        self._models = models
        self._render_request = render_request
        self.end_listeners: list[Callable[[Session], None]] = []
        self._tasks: dict[str, asyncio.Task[bool]] = {}
        self._unasked: set[str] = set()
        """The sessions whose compaction nobody is waiting for."""

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    def when_idle(self, session: Session) -> None:
        """After a turn. It runs while the person reads the reply, rather than after their next message."""
        if _is_full(session.transcript):
            self._start(session, KEPT_SHARE, IDLE_SECONDS)
            self._unasked.add(session.id)

    async def before_reply(self, session: Session) -> None:
        self._unasked.discard(session.id)
        await stop(*(self._tasks[other] for other in self._unasked))
        if session.id in self._tasks or _is_full(session.transcript):
            await self.compact(session, KEPT_SHARE)

    async def compact(self, session: Session, kept_share: float = 0) -> bool:
        """Joins one that is under way. False if there was no finished turn to leave out."""
        self._unasked.discard(session.id)
        if session.in_turn:
            session.append(Status(message="Summarising the earlier part of this chat"))
        return await self._start(session, kept_share, 0)

    async def make_room(self, session: Session, window: int, *, overflowed: bool) -> bool:
        """During a turn, whose question always stays whole. One that is too long costs the chat nothing."""
        *earlier, running = session.transcript.turns()
        window = window or (await self._models.role(session.transcript.role)).context_length or 0
        if size_of(running[:1]) >= window:
            return False
        if earlier and size_of(running) < window * FULL_SHARE:
            return await self.compact(session)
        sizes = {place: size_of([message]) for place, message in enumerate(running) if place}
        trimmed = {place: TRIMMED_TOKENS for place in list(sizes)[:-2] if sizes[place] > 3 * TRIMMED_TOKENS}
        if overflowed and not trimmed:
            trimmed = {place: size // 2 for place, size in sizes.items() if size > TRIMMED_TOKENS}
        if trimmed:
            before = size_of(running)
            session.append(CompactionCompleted(summary=session.transcript.summary, turns=0, trimmed=trimmed))
            if size_of(running) < before:
                return True
        return bool(earlier) and await self.compact(session)

    async def cancel(self, *sessions: Session) -> None:
        """Without any, for all."""
        wanted = [session.id for session in sessions] or self._tasks
        await stop(*(self._tasks[each] for each in wanted if each in self._tasks))

    def _start(self, session: Session, kept_share: float, delay: float) -> asyncio.Task[bool]:
        def end(task: asyncio.Task[bool]) -> None:
            del self._tasks[session.id]
            self._unasked.discard(session.id)
            if not task.cancelled():
                task.exception()  # the next turn meets the same error, and shows it
            for listener in self.end_listeners:
                listener(session)

        if session.id not in self._tasks:
            self._tasks[session.id] = asyncio.create_task(self._compact(session, kept_share, delay))
            self._tasks[session.id].add_done_callback(end)
        return self._tasks[session.id]

    async def _compact(self, session: Session, kept_share: float, delay: float) -> bool:
        with suppress(TimeoutError):
            await asyncio.wait_for(session.turn_started(), delay)
        transcript = session.transcript
        turns = transcript.turns()
        dropped = _turns_to_drop(turns, int(transcript.window * kept_share), running=session.in_turn)
        if dropped:
            limit = min(MAX_SUMMARY_TOKENS, max(MIN_SUMMARY_TOKENS, int(transcript.window * SUMMARY_SHARE)))
            kept = sum(map(len, turns[dropped:]))
            request = transcript.request()
            request.messages[len(request.messages) - kept :] = [
                ChatMessage(role="user", content=PROMPTS.summarise)
            ]
            request.options = {"num_predict": limit}
            request = await self._render_request(session, request)
            summary = await self._written(request) or _quoted(transcript, dropped, limit)
            session.append(CompactionCompleted(summary=summary, turns=dropped))
        return bool(dropped)

    async def _written(self, request: ChatRequest) -> str:
        """The request starts as the chat's own does, so the model has nothing to read but the instruction."""
        try:
            async with aclosing(self._models.chat(request)) as chunks:
                return without_reasoning("".join([chunk.message.content async for chunk in chunks]))
        except HearthError as error:
            if error.code not in (BROKEN_STREAM, CONTEXT_OVERFLOW):
                raise
            return ""


def _is_full(transcript: Transcript) -> bool:
    return transcript.filled >= FULL_SHARE * transcript.window > 0


def _turns_to_drop(turns: list[list[ChatMessage]], room: int, *, running: bool) -> int:
    """At least one, and never the turn that is running."""
    dropped = len(turns) - running
    while dropped > 1:
        room -= size_of(turns[dropped - 1])
        if room < 0:
            break
        dropped -= 1
    return dropped


def _quoted(transcript: Transcript, dropped: int, limit: int) -> str:
    """When the model gives no summary: the last one, and the newest of what the user said since."""
    summary = next(split_by_tokens(transcript.summary, limit // 2), "")
    lines: list[str] = []
    for start in reversed(transcript.starts[:dropped]):
        line = PROMPTS.user_label + clip(start.words, QUOTE_TOKENS)
        if count_tokens("\n".join([summary, line, *lines])) > limit:
            break
        lines.insert(0, line)
    return "\n".join([summary, *lines]).strip()
