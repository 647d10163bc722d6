from collections.abc import Callable
from typing import Annotated, Concatenate

from fastapi import APIRouter, Body, Form, Path, UploadFile

from hearth_common.callers import Caller
from hearth_common.service import CalledBy, Cursor, Limit
from hearth_common.tasks import in_thread
from hearth_common.wire import kb
from hearth_common.wire.base import MAX_SQLITE_INTEGER, Page, page_of
from hearth_kb.documents import convert
from hearth_kb.parts import Parts
from hearth_kb.reading.view import View
from hearth_kb.routes.reading import NoteName, SectionName
from hearth_kb.writing import moves, plans, uploads
from hearth_kb.writing.history import Plan


def routes(parts: Parts) -> APIRouter:
    router = APIRouter()

    async def apply[**P](
        caller: Caller, plan: Callable[Concatenate[View, P], Plan], *args: P.args, **kwargs: P.kwargs
    ) -> kb.Receipt:
        view = parts.view(caller)
        return await parts.writer.apply(view, lambda: plan(view, *args, **kwargs))

    @router.get("/vault")
    async def read_vault_place() -> kb.VaultPlace:
        return await in_thread(parts.vault_choice.place)

    @router.put("/vault")
    async def choose_vault(new: kb.NewVault) -> kb.VaultPlace:
        """Takes effect at once, and lasts until HEARTH_VAULT is changed. No note is moved."""
        await parts.choose_vault(new.path)
        return await read_vault_place()

    @router.put("/notes/{path:path}")
    async def put_note(caller: CalledBy, path: str, new: kb.NewContent) -> kb.Receipt:
        """Creates the note, or with the `version` that was read, replaces it."""
        return await apply(caller, plans.put, path, new)

    @router.delete("/notes/{path:path}")
    async def delete_note(
        caller: CalledBy,
        path: str,
        version: str | None = None,
        version_in_body: Annotated[str | None, Body(alias="version", embed=True)] = None,
    ) -> kb.Receipt:
        """Its text stays in the history."""
        return await apply(caller, plans.delete, path, version or version_in_body)

    @router.put("/section")
    async def put_section(
        caller: CalledBy, path: NoteName, id: SectionName, new: kb.NewContent
    ) -> kb.Receipt:
        """Replaces it with its subsections. Content without a heading keeps the old one; none removes it."""
        return await apply(caller, plans.replace_section, path, id, new)

    @router.post("/append")
    async def append_to_note(caller: CalledBy, addition: kb.Addition) -> kb.Receipt:
        return await apply(caller, plans.append, addition)

    @router.post("/tags")
    async def change_tags(caller: CalledBy, request: kb.Retagging) -> kb.Receipt:
        return await apply(caller, plans.retag, request)

    @router.post("/move")
    async def move_note(caller: CalledBy, request: kb.Move) -> kb.Receipt:
        """Links and embeds follow. `to` may be a folder, ending in a slash."""
        await parts.scanner.settle(rescan=True)
        return await apply(caller, moves.move, request)

    @router.post("/upload")
    async def upload_document(
        caller: CalledBy, file: UploadFile, folder: Annotated[str, Form(max_length=4096)] = uploads.FOLDER
    ) -> kb.Receipt:
        """Turns a PDF, DOCX, HTML or text file into a new note."""
        name = file.filename or ""
        async with parts.converting:
            document = await convert(name, await file.read())
        receipt = await apply(caller, uploads.add, name, document, folder)
        receipt.notices += document.notices
        return receipt

    @router.get("/history")
    async def list_changes(
        caller: CalledBy, path: str | None = None, limit: Limit = 100, cursor: Cursor = None
    ) -> Page[kb.Change]:
        """Newest first. A note's history follows it when it is moved."""
        changes = await in_thread(parts.history.newest, caller, path, limit + 1, cursor)
        return page_of(changes, limit, lambda change: change.id)

    @router.get("/history/{id}")
    async def read_change(
        caller: CalledBy, id: Annotated[int, Path(ge=1, le=MAX_SQLITE_INTEGER)]
    ) -> kb.ChangeDetail:
        """With the text of each file before and after."""
        return await in_thread(parts.history.detail, caller, id)

    @router.post("/undo")
    async def undo_change(caller: CalledBy, request: kb.Undo | None = None) -> kb.Receipt:
        """Restores every file of the change, or none if one has been edited since. An undo can be undone."""
        return await apply(caller, plans.undo, parts.history, request or kb.Undo())

    return router
