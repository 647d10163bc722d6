from typing import Annotated

from fastapi import APIRouter, Path

from hearth_agent.container import Container
from hearth_common.service import Cursor, Limit
from hearth_common.wire.base import MAX_SQLITE_INTEGER, Page, page_of
from hearth_common.wire.schedules import (
    UNDER_WAY,
    InboxChange,
    InboxItem,
    InboxPage,
    NewResearch,
    RunKind,
    SearchEngine,
)

Number = Annotated[int, Path(ge=1, le=MAX_SQLITE_INTEGER)]


def routes(container: Container) -> APIRouter:
    router, inbox = APIRouter(prefix="/v1", tags=["inbox"]), container.registry.dependencies.inbox

    @router.get("/inbox")
    async def list_inbox(limit: Limit = 50, cursor: Cursor = None, kind: RunKind | None = None) -> InboxPage:
        """The newest first."""
        page = page_of(inbox.recent(kind, cursor, limit + 1), limit, lambda item: item.id)
        return InboxPage(**dict(page), unread=inbox.unread())

    @router.patch("/inbox", status_code=204)
    async def mark_all_items(change: InboxChange) -> None:
        inbox.mark(change)

    @router.get("/inbox/news")
    async def wait_for_news() -> Page[InboxItem]:
        """What the owner has not been told of. If there is nothing yet, it waits up to 25 s."""
        return Page(items=await container.announcer.news())

    @router.get("/inbox/{id}")
    async def read_item(id: Number) -> InboxItem:
        return inbox.one(id)

    @router.patch("/inbox/{id}")
    async def mark_item(id: Number, change: InboxChange) -> InboxItem:
        inbox.mark(change, id)
        return inbox.one(id)

    @router.post("/inbox/{id}/cancel")
    async def cancel_run(id: Number) -> InboxItem:
        if inbox.one(id).status in UNDER_WAY:
            await container.runner.cancel(id)
        return inbox.one(id)

    @router.delete("/inbox/{id}", status_code=204)
    async def delete_item(id: Number) -> None:
        """Stops it if it is under way. Its session stays, and joins the list of chats."""
        await cancel_run(id)
        inbox.delete(id)

    @router.get("/research")
    async def read_search_engine() -> SearchEngine:
        return SearchEngine(name=container.registry.dependencies.search.name)

    @router.post("/research", status_code=202)
    async def start_research(request: NewResearch) -> InboxItem:
        """Searches, reads several pages and writes a note. `GET /v1/inbox/{id}` follows it."""
        return inbox.add_research(request.question)

    return router
