import base64
from typing import Annotated

from fastapi import APIRouter, Path, Query
from fastapi.responses import PlainTextResponse, Response

from hearth_agent.container import Container
from hearth_agent.schemas import Keys, TerminalState
from hearth_agent.shell.terminals import Terminal
from hearth_common.service import CalledBy
from hearth_common.wire.agent import UndoRequest
from hearth_common.wire.base import MAX_SQLITE_INTEGER, Page
from hearth_common.wire.events import FilesRestored

JPEG = "image/jpeg"
Number = Annotated[int, Path(ge=1, le=MAX_SQLITE_INTEGER)]


def routes(container: Container) -> APIRouter:
    router, terminals = APIRouter(prefix="/session/{id}"), container.registry.dependencies.terminals

    @router.post("/undo")
    async def undo_file_changes(
        caller: CalledBy, id: str, request: UndoRequest | None = None
    ) -> FilesRestored:
        """Takes back what one turn did to files, by its tools and its commands."""
        return await container.turns.undo(
            container.sessions.open(id, caller), request.turn if request else None
        )

    @router.get("/outputs/{number}", response_class=PlainTextResponse)
    async def read_stored_output(caller: CalledBy, id: str, number: Number) -> str:
        """All of an output or an attached text that the model got a page of."""
        return container.sessions.open(id, caller).store.belongings.item(id, number, "text")

    @router.get("/images/{number}", response_class=Response, responses={200: {"content": {JPEG: {}}}})
    async def read_stored_image(caller: CalledBy, id: str, number: Number) -> Response:
        """As the model was shown it."""
        image = container.sessions.open(id, caller).store.belongings.item(id, number, "image")
        return Response(base64.b64decode(image), media_type=JPEG)

    @router.get("/terminals")
    async def list_terminals(caller: CalledBy, id: str) -> Page[TerminalState]:
        """The commands that were started in the background, without their output."""
        return Page(
            items=[
                _state(each, each.process.written)
                for each in terminals.of(container.sessions.open(id, caller).id)
            ]
        )

    @router.get("/terminals/{number}")
    async def read_terminal(id: str, number: Number, after: Annotated[int, Query(ge=0)] = 0) -> TerminalState:
        return _state(terminals.find(id, number), after)

    @router.post("/terminals/{number}", status_code=204)
    async def type_into_terminal(id: str, number: Number, typed: Keys) -> None:
        terminals.find(id, number).process.type(typed.keys)

    @router.delete("/terminals/{number}", status_code=204)
    async def stop_terminal(id: str, number: Number) -> None:
        await terminals.find(id, number).process.stop()

    return router


def _state(terminal: Terminal, after: int) -> TerminalState:
    process = terminal.process
    return TerminalState(
        number=terminal.number,
        command=terminal.command,
        exit_code=process.exit_code,
        output=process.text(min(after, process.written)),
        offset=process.written,
    )
