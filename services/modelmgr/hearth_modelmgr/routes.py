import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from hearth_common.tasks import stop
from hearth_common.wire.base import Page, Wire
from hearth_common.wire.modelmgr import (
    ChatRequest,
    Embeddings,
    EmbedRequest,
    ModelChoice,
    ModelPolicy,
    ModelsState,
    ProbeRequest,
    ReadAheadRequest,
    ReadAheadStep,
    Role,
    RoleState,
    Swap,
)
from hearth_modelmgr.manager import Manager


class PullRequest(Wire):
    model: str = Field(min_length=1, max_length=300)
    role: Role | None = Field(None, description="The model takes this role once it is there.")


def public_routes(manager: Manager) -> APIRouter:
    router = APIRouter(prefix="/v1/modelmgr", tags=["modelmgr"])

    @router.get("")
    async def read_models() -> ModelsState:
        """Roles, installed and resident models, the queue, and the progress of set-up and downloads."""
        return await manager.state()

    @router.put("/roles/{role}")
    async def choose_model(role: Role, choice: ModelChoice) -> ModelsState:
        """Takes effect at once, and lasts until it is reset or the role's setting is changed."""
        await manager.choose(role, choice.model)
        return await manager.state()

    @router.post("/probe")
    async def probe_model(request: ProbeRequest) -> ModelPolicy:
        """Measures the model, stores its profile and returns the policy in effect. It can take minutes."""
        return await manager.probe_model(request.model)

    @router.post("/run-now", status_code=204)
    async def run_background_work_now() -> None:
        """Background work stops waiting for a long lull, until someone chats again."""
        manager.scheduler.hurry = True

    @router.post("/pull", status_code=202)
    async def pull_model(request: PullRequest) -> None:
        """Starts a download from Ollama's library. Its progress shows in `GET /v1/modelmgr`."""
        manager.pull(request.model, request.role)

    @router.delete("/pull", status_code=204)
    async def cancel_pull(model: str) -> None:
        await manager.downloads.cancel(model)

    @router.get("/swaps")
    async def list_swaps() -> Page[Swap]:
        """The latest 200 unloads since Hearth started, newest first."""
        return Page(items=list(manager.residency.history))

    return router


def internal_routes(manager: Manager) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.post("/api/chat")
    async def chat(request: ChatRequest) -> StreamingResponse:
        async def lines() -> AsyncIterator[str]:
            async with aclosing(manager.chat.turn(request)) as chunks:
                async for chunk in chunks:
                    yield chunk.model_dump_json(exclude_none=True) + "\n"

        return StreamingResponse(lines(), media_type="application/x-ndjson")

    @router.post("/background/api/chat")
    async def chat_in_background(request: ChatRequest, connection: Request) -> Response:
        """For an Ollama client whose address ends in `/background`. The reply is one chunk."""
        answer = asyncio.create_task(manager.answer_in_background(request))
        hang_up = asyncio.ensure_future(connection.receive())
        try:
            await asyncio.wait([answer, hang_up], return_when=asyncio.FIRST_COMPLETED)
        finally:
            await stop(answer, hang_up)
        line = "" if answer.cancelled() else answer.result().model_dump_json(exclude_none=True)
        return Response(f"{line}\n", media_type="application/x-ndjson")

    @router.post("/api/read-ahead")
    async def read_ahead(request: ReadAheadRequest) -> ReadAheadStep:
        await manager.first_run.finished.wait()
        return ReadAheadStep(more=await manager.reading.ahead(request))

    @router.get("/api/role")
    async def read_role(role: Role) -> RoleState:
        await manager.first_run.finished.wait()
        return (await manager.catalog.resolve(role)).in_role(role)

    @router.post("/api/embed")
    async def embed(request: EmbedRequest) -> Embeddings:
        return await manager.embed(request)

    return router
