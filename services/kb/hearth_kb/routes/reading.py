from typing import Annotated

from fastapi import APIRouter, Query, UploadFile
from fastapi.responses import FileResponse

from hearth_common.errors import NotFoundError
from hearth_common.service import CalledBy, Cursor, Limit, SearchText
from hearth_common.tasks import in_thread
from hearth_common.wire import kb
from hearth_common.wire.base import Page, page_of
from hearth_kb.documents import convert
from hearth_kb.parts import Parts
from hearth_kb.reading import notes, sections, tasks
from hearth_kb.reading.search import MAX_HINTS, Mode
from hearth_kb.reading.status import vault_status
from hearth_kb.reading.view import Filter

NoteName = Annotated[
    str,
    Query(max_length=4096, description="A path, or a name or alias that only one note has or nearly has."),
]
SectionName = Annotated[
    str, Query(max_length=4096, description="Its id, its heading, or `^` and a block's id.")
]
Tags = Annotated[
    list[str] | None, Query(max_length=20, description="All must be there, nested ones counting.")
]
Folder = Annotated[str, Query(max_length=4096, description="With its subfolders. `canon:` is all of canon.")]
TaskCursor = Annotated[
    str | None,
    Query(
        max_length=4200, pattern=tasks.CURSOR_PATTERN, description="The `next_cursor` of the previous page."
    ),
]


def routes(parts: Parts) -> APIRouter:
    router = APIRouter()

    @router.get("/search")
    async def search_notes(
        caller: CalledBy,
        q: SearchText,
        limit: Limit = 10,
        tag: Tags = None,
        folder: Folder = "",
        mode: Mode = "hybrid",
    ) -> Page[kb.SectionHit]:
        hits = await parts.search.sections(parts.view(caller), q, limit, Filter(tag or (), folder), mode)
        for hit in reversed(hits[:MAX_HINTS]):
            parts.summaries.want(hit.path, hit.section_id)
        return Page(items=hits)

    @router.get("/outline")
    async def read_outline(caller: CalledBy, path: NoteName) -> kb.Outline:
        """A note's headings, with the estimated cost in tokens of reading each."""
        return await in_thread(sections.outline, parts.view(caller), path)

    @router.get("/section")
    async def read_section(
        caller: CalledBy, path: NoteName, id: SectionName, reading: bool = False
    ) -> kb.Section:
        """With its heading line and subsections. `reading` hides comments and shows short embeds."""
        section = await in_thread(sections.read_section, parts.view(caller), path, id, reading=reading)
        parts.summaries.want(section.path, section.id)
        return section

    @router.get("/notes")
    async def list_notes(
        caller: CalledBy, tag: Tags = None, folder: Folder = "", limit: Limit = 1000, cursor: Cursor = None
    ) -> Page[kb.NoteSummary]:
        offset, only = cursor or 0, Filter(tag or (), folder)
        found = await in_thread(notes.list_notes, parts.view(caller), only, limit + 1, offset)
        return page_of(found, limit, lambda _: offset + limit)

    @router.get("/notes/{path:path}")
    async def read_note(caller: CalledBy, path: str) -> kb.NoteDetail:
        """The whole note, by its exact path."""
        return await in_thread(notes.detail, parts.view(caller), path)

    @router.get("/backlinks")
    async def list_backlinks(caller: CalledBy, path: NoteName) -> Page[kb.FileName]:
        view = parts.view(caller)
        sources = await in_thread(lambda: notes.backlinks(view, view.find(path)))
        return Page(items=[kb.FileName(path=source) for source in sources])

    @router.get("/tags")
    async def list_tags(caller: CalledBy) -> Page[kb.TagCount]:
        return Page(items=await in_thread(notes.list_tags, parts.view(caller)))

    @router.get("/tasks")
    async def list_tasks(
        caller: CalledBy, done: bool | None = None, limit: Limit = 100, cursor: TaskCursor = None
    ) -> Page[kb.Task]:
        """The vault's checkboxes, by path and line. Without `done`, both open and completed ones."""
        return await in_thread(tasks.list_tasks, parts.view(caller), done, limit, cursor)

    @router.get("/attachments")
    async def list_attachments(
        caller: CalledBy, folder: Folder = "", limit: Limit = 1000, cursor: Cursor = None
    ) -> Page[kb.FileName]:
        await parts.scanner.settle(rescan=not caller.is_owner)
        offset = cursor or 0
        rows = await in_thread(
            parts.view(caller).files, "attachment", Filter(folder=folder), limit + 1, offset
        )
        return page_of([kb.FileName(path=row["path"]) for row in rows], limit, lambda _: offset + limit)

    @router.get("/attachments/{path:path}", response_class=FileResponse)
    async def read_attachment(caller: CalledBy, path: str) -> FileResponse:
        """Always as a download, so that a page among them cannot run as Hearth's own."""
        await parts.scanner.settle(rescan=not caller.is_owner)  # any note may have made it private
        file = await in_thread(parts.view(caller).attachment, path)
        if file is None:
            raise NotFoundError(f"There is no attachment {path}. GET /v1/kb/attachments lists them.")
        return FileResponse(file, filename=file.name)

    @router.get("/status")
    async def read_kb_status(caller: CalledBy) -> kb.VaultStatus:
        status = await vault_status(parts.view(caller), parts.scanner, parts.indexer)
        if caller.is_owner:
            problems = [
                parts.generated.problem,
                *(project.problem for project in parts.projects.registered()),
            ]
            status.notices += filter(None, problems)
        return status

    @router.get("/summaries")
    async def read_summarising() -> kb.Summarising:
        return await in_thread(parts.summaries.state)

    @router.post("/summaries/start")
    async def start_summarising() -> kb.Summarising:
        """Summarises every section, whenever nobody is chatting. It goes on after a restart."""
        await parts.summaries.switch(on=True)
        return await in_thread(parts.summaries.state)

    @router.post("/summaries/pause")
    async def pause_summarising() -> kb.Summarising:
        await parts.summaries.switch(on=False)
        return await in_thread(parts.summaries.state)

    return router


def internal_routes(parts: Parts) -> APIRouter:
    router = APIRouter(prefix="/internal", include_in_schema=False)

    @router.post("/hints")
    async def hints(caller: CalledBy, request: kb.HintRequest) -> kb.Hints:
        return await parts.search.hints(parts.view(caller), request.text)

    @router.get("/find")
    async def find(caller: CalledBy, name: str) -> kb.FileName:
        return kb.FileName(path=(await in_thread(parts.view(caller).find, name, typos=False)).path)

    @router.post("/convert")
    async def convert_document(file: UploadFile) -> kb.Converted:
        async with parts.converting:
            document = await convert(file.filename or "", await file.read())
        return kb.Converted(markdown="\n\n".join([document.markdown, *document.notices]))

    return router
