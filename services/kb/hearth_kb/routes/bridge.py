from typing import Annotated

from fastapi import APIRouter, Path

from hearth_common.service import CalledBy
from hearth_common.tasks import in_thread
from hearth_common.wire import kb
from hearth_common.wire.base import MAX_SQLITE_INTEGER, Page
from hearth_kb.parts import Parts


def routes(parts: Parts) -> APIRouter:
    router = APIRouter()

    @router.post("/claude-md")
    async def generate_claude_md(caller: CalledBy, request: kb.BridgeRequest) -> kb.BridgeReply:
        """From the public notes that have the project as a tag or as their `project` property."""
        await parts.scanner.settle(rescan=True)
        return await in_thread(parts.projects.generate, request, caller)

    @router.get("/projects")
    async def list_projects() -> Page[kb.Project]:
        """The files that are rewritten when their notes change."""
        return Page(items=parts.projects.registered())

    @router.delete("/projects/{id}", status_code=204)
    async def unregister_project(id: Annotated[int, Path(ge=0, le=MAX_SQLITE_INTEGER)]) -> None:
        """The file stays as it is."""
        await in_thread(parts.projects.unregister, id)

    return router
