from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.sse import EventSourceResponse, format_sse_event

from hearth_agent import exchange
from hearth_agent.container import Container
from hearth_agent.listing import Selection
from hearth_agent.schemas import (
    HistoryMessage,
    SessionDetail,
    SessionStats,
)
from hearth_agent.session import Session
from hearth_common.callers import Caller
from hearth_common.errors import InvalidError
from hearth_common.service import EVENT_STREAM, CalledBy, Cursor, Limit
from hearth_common.tasks import in_thread
from hearth_common.wire.agent import (
    Draft,
    NewMessage,
    NewSession,
    RoleChoice,
    SessionChange,
    SessionCreated,
    SessionSummary,
)
from hearth_common.wire.base import MAX_SQLITE_INTEGER, Page, Wire, page_of
from hearth_common.wire.modelmgr import RoleState

JSONL = "application/jsonl"
WAIT_SECONDS = 25

# Python's clients split lines at these too, which would cut an event's JSON in two.
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def routes(container: Container) -> APIRouter:
    router, sessions, turns = APIRouter(), container.sessions, container.turns
    boundaries = container.registry.dependencies.boundaries

    @router.post("/session")
    async def create_session(caller: CalledBy, request: NewSession | None = None) -> SessionCreated:
        request = request or NewSession()
        session = sessions.create(await container.opening.of(request, caller), save=request.save)
        container.selector.prepare(session)
        container.intents.worker.wake()  # the chat's model may have changed
        return SessionCreated(session_id=session.id)

    @router.get("/sessions")
    async def list_sessions(
        caller: CalledBy,
        limit: Limit = 100,
        cursor: Cursor = None,
        empty: bool = True,
        working_dir: str | None = None,
        pinned: bool | None = None,
        runs: bool = True,
        q: Annotated[str, Query(max_length=400, description="Words of the title, or of one message.")] = "",
    ) -> Page[SessionSummary]:
        """The most recently used first. `empty=false` leaves out those with no message yet.

        `working_dir` keeps those that work there, or if it is empty, those that were given none.
        `runs=false` leaves out the runs of schedules and research in which the owner has said nothing.
        """
        offset = cursor or 0
        folder = working_dir and str(boundaries.working_folder(working_dir)) if caller.is_owner else None
        found = await sessions.recent(caller, Selection(empty, folder, pinned, q, runs), limit + 1, offset)
        return page_of(found, limit, lambda _: offset + limit)

    @router.get("/session/{id}")
    async def read_session(caller: CalledBy, id: str) -> SessionDetail:
        return sessions.detail(sessions.open(id, caller))

    @router.patch("/session/{id}")
    async def rename_or_pin_session(caller: CalledBy, id: str, change: SessionChange) -> SessionSummary:
        store = sessions.open(id, caller).store
        store.change(id, change)
        return store.listing.one(id, caller)

    @router.delete("/session/{id}", status_code=204)
    async def delete_session(caller: CalledBy, id: str) -> None:
        """Deletes the session, and erases its messages from memory and from the chats that recalled them."""
        await sessions.delete(sessions.open(id, caller))
        await container.erasures.finish()

    @router.post("/session/{id}/chat", **EVENT_STREAM)
    async def chat(caller: CalledBy, id: str, message: NewMessage) -> EventSourceResponse:
        """Starts a turn and streams its events, up to `completed` or `error`. Hanging up does not stop it."""
        session = sessions.open(id, caller)
        await turns.start(session, message)
        return _event_stream(session, session.turn_id - 1)

    @router.post("/session/{id}/draft", status_code=202)
    async def read_draft_ahead(caller: CalledBy, id: str, draft: Draft) -> None:
        """The message so far, for the model to read ahead. It is never stored or acted on."""
        turns.read_ahead.offer(sessions.open(id, caller), draft.content, draft.origin)

    @router.get("/session/{id}/events", **EVENT_STREAM)
    async def follow_events(
        caller: CalledBy,
        id: str,
        last_event_id: Annotated[int, Header(ge=0, le=MAX_SQLITE_INTEGER)] = 0,
        wait: bool = False,
    ) -> EventSourceResponse:
        """The events after `Last-Event-ID`, up to the end of the running turn if there is one.

        With `wait`, if there is none yet, it waits up to 25 s for one.
        """
        return _event_stream(sessions.open(id, caller), last_event_id, WAIT_SECONDS * wait)

    @router.post("/session/{id}/cancel")
    async def cancel_turn(caller: CalledBy, id: str) -> None:
        """Stops the running turn, if there is one. What was written so far is kept."""
        await turns.cancel(sessions.open(id, caller))

    @router.post("/session/{id}/compact")
    async def compact_session(caller: CalledBy, id: str) -> SessionStats:
        """Puts a summary in place of the turns so far, in the prompt. The history keeps them."""
        await turns.compact(session := sessions.open(id, caller))
        return sessions.stats(session)

    @router.put("/session/{id}/model")
    async def switch_model(caller: CalledBy, id: str, choice: RoleChoice) -> RoleState:
        """`refine` is the large model, and `chat` goes back. It starts loading at once."""
        return await turns.switch_model(sessions.open(id, caller), choice.role)

    @router.get("/session/{id}/messages")
    async def list_messages(
        caller: CalledBy, id: str, limit: Limit = 1000, cursor: Cursor = None
    ) -> Page[HistoryMessage]:
        """The user's own words and the replies, oldest first."""
        return page_of(
            sessions.messages(sessions.open(id, caller), cursor or 0), limit, lambda message: message.id
        )

    @router.get("/session/{id}/stats")
    async def read_stats(caller: CalledBy, id: str) -> SessionStats:
        return sessions.stats(sessions.open(id, caller))

    @router.get("/session/{id}/export", response_class=Response, responses={200: {"content": {JSONL: {}}}})
    async def export_session(caller: CalledBy, id: str) -> Response:
        return Response(
            "".join(f"{line}\n" for line in exchange.exported(sessions.open(id, caller))), media_type=JSONL
        )

    @router.post("/sessions/import", openapi_extra={"requestBody": {"content": {JSONL: {}}}})
    async def import_session(request: Request, working_dir: str | None = None) -> SessionCreated:
        """As a new session, which asks permission as usual. Its messages do not go into memory."""
        old, log, items = await in_thread(exchange.parsed, await request.body())
        options = NewSession(working_dir=working_dir or None)
        with suppress(InvalidError):  # it may come from another machine
            options.working_dir = working_dir or (
                old.working_dir and str(boundaries.working_folder(old.working_dir))
            )
        return SessionCreated(
            session_id=sessions.adopt(await container.opening.of(options, Caller()), log, items)
        )

    return router


def frame_of(data: Wire, event_id: str | None = None, name: str | None = None) -> bytes:
    return format_sse_event(
        id=event_id, event=name, data_str=data.model_dump_json().translate(_LINE_SEPARATORS)
    )


def _event_stream(session: Session, after: int, patience: float = 0) -> EventSourceResponse:
    async def frames() -> AsyncIterator[bytes]:
        if patience:
            await session.grown_past(after, patience)
        async for logged in session.follow(after):
            yield frame_of(logged.event, str(logged.id), logged.event.type)

    return EventSourceResponse(frames(), headers={"cache-control": "no-store", "x-accel-buffering": "no"})
