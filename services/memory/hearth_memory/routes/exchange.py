from collections.abc import AsyncIterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse
from fastapi.sse import EventSourceResponse, format_sse_event

from hearth_common.disk import writing_to
from hearth_common.errors import InvalidError
from hearth_common.service import EVENT_STREAM
from hearth_common.tasks import in_thread
from hearth_common.wire.memory import MAX_FILE_BYTES, Drawing, Imported, ImportProgress, MessageBatch
from hearth_memory.exchange.importing import imported
from hearth_memory.exchange.own import exported
from hearth_memory.parts import Parts
from hearth_memory.store import in_zone

_BYTES: dict[str, Any] = {"requestBody": {"content": {"application/octet-stream": {}}}}


def routes(parts: Parts) -> APIRouter:
    router, settings = APIRouter(), parts.settings

    @router.post("/import")
    async def import_messages(batch: MessageBatch) -> Imported:
        """Stores all of the messages or none. Keywords find them at once."""
        return Imported(
            added=len(await parts.change(parts.store.add, in_zone(batch.messages, settings.timezone)))
        )

    @router.post("/import-file", openapi_extra=_BYTES, response_model=ImportProgress, **EVENT_STREAM)
    async def import_file(request: Request) -> EventSourceResponse:
        """An export of ChatGPT, Claude or Hearth. Streams `progress` events, up to `done` or `error`."""
        with ExitStack() as stack, writing_to(settings.home):
            file = stack.enter_context(TemporaryFile(dir=settings.home))
            async for chunk in request.stream():
                if file.tell() + len(chunk) > MAX_FILE_BYTES:
                    message = f"A file may hold {MAX_FILE_BYTES >> 30} GB. Give its conversations.json alone."
                    raise InvalidError(message, code="too_large", status=413)
                file.write(chunk)
            closer = stack.pop_all()

        async def frames() -> AsyncIterator[bytes]:
            with closer:
                steps = imported(parts.database, file, settings.timezone)
                while progress := await parts.change(next, steps, None):
                    yield format_sse_event(event="progress", data_str=progress.model_dump_json())

        return EventSourceResponse(frames(), headers={"x-accel-buffering": "no"})

    @router.get("/export", response_class=Response, responses={200: {"content": {"application/json": {}}}})
    async def export_memory() -> StreamingResponse:
        headers = {"content-disposition": 'attachment; filename="hearth-memory.json"'}
        return StreamingResponse(exported(parts.database), media_type="application/json", headers=headers)

    @router.get("/drawing")
    async def read_drawing() -> Drawing:
        """How much is left to read for facts, and how long it would take."""
        return await in_thread(parts.drawer.state)

    @router.post("/drawing")
    async def draw_facts_now(imported: bool = False) -> Drawing:
        """Starts without waiting for a long lull. With `imported`, it takes in the imported messages."""
        await parts.drawer.start(imported=imported)
        return await in_thread(parts.drawer.state)

    @router.delete("/drawing")
    async def stop_drawing_from_imports() -> Drawing:
        await in_thread(parts.drawer.want_imports, wanted=False)
        return await in_thread(parts.drawer.state)

    return router
