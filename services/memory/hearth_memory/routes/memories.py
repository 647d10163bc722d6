from typing import Annotated

from fastapi import APIRouter, Path, Query

from hearth_common.service import CalledBy, Cursor, Limit, SearchText
from hearth_common.tasks import in_thread
from hearth_common.wire.base import MAX_SQLITE_INTEGER, IndexStatus, Page, page_of
from hearth_common.wire.memory import (
    Category,
    CategoryCount,
    Entity,
    EntityChange,
    Erased,
    EraseRequest,
    FactChange,
    Found,
    History,
    Kind,
    Memory,
    NewMemory,
    Saved,
    State,
)
from hearth_memory.parts import Parts
from hearth_memory.store import Listing

Id = Annotated[int, Path(ge=0, le=MAX_SQLITE_INTEGER)]


def routes(parts: Parts) -> APIRouter:
    router, store, facts = APIRouter(), parts.store, parts.facts

    @router.get("")
    async def list_memories(
        caller: CalledBy,
        limit: Limit = 100,
        cursor: Cursor = None,
        kind: Kind | None = None,
        state: State | None = None,
        conversation: str | None = None,
        category: Category | None = None,
        entity: Annotated[int | None, Query(ge=0, le=MAX_SQLITE_INTEGER)] = None,
        pinned: bool | None = None,
    ) -> Page[Memory]:
        """Messages and facts, the last stored first. `category`, `entity` and `pinned` leave only facts."""
        only = Listing(kind, state, conversation, category, entity, pinned)
        return page_of(
            await in_thread(store.newest, only, limit + 1, cursor, caller), limit, lambda each: each.id
        )

    @router.post("")
    async def save_memory(memory: NewMemory) -> Saved:
        """Keeps it as a fact. For a repeat, the id is that of the fact that is there."""
        return Saved(id=await parts.change(facts.save, memory.text))

    @router.get("/search")
    async def search_memories(
        caller: CalledBy, q: SearchText, limit: Limit = 10, kind: Kind | None = None
    ) -> Page[Found]:
        """Messages and saved facts, best first. With `kind=fact`, all facts."""
        return Page(items=await parts.memories.search(q, limit, kind, caller))

    @router.get("/status")
    async def read_memory_status(caller: CalledBy) -> IndexStatus:
        total, pending = await in_thread(store.counts, caller)
        return IndexStatus(total=total, pending=pending, problem=parts.indexer.worker.problem)

    @router.get("/categories")
    async def list_categories() -> Page[CategoryCount]:
        """Of the live facts. One that the model has not filed has no category."""
        return Page(items=await in_thread(facts.categories))

    @router.get("/entities")
    async def list_entities(limit: Limit = 100, cursor: Cursor = None) -> Page[Entity]:
        """Those with the most facts first."""
        offset = cursor or 0
        return page_of(
            await in_thread(facts.entities.listed, limit + 1, offset), limit, lambda _: offset + limit
        )

    @router.patch("/entities/{id}")
    async def change_entity(id: Id, change: EntityChange) -> Entity:
        return await in_thread(facts.entities.change, id, change)

    @router.post("/erase")
    async def erase_memories(request: EraseRequest) -> Erased:
        """For good: from search, facts, vectors, the chats' logs and the files on disk."""
        return await parts.eraser.erase(request)

    @router.get("/last")
    async def read_last_memory() -> Memory:
        """The owner's latest message or saved fact."""
        return await in_thread(store.last)

    @router.get("/{id}")
    async def read_memory(id: Id) -> Memory:
        return store.one(id)

    @router.patch("/{id}")
    async def change_fact(id: Id, change: FactChange) -> Memory:
        return await parts.change(facts.change, id, change)

    @router.delete("/{id}", status_code=204)
    async def delete_memory(id: Id) -> None:
        """The same as `POST /v1/memory/erase` with that id, which also names the backups."""
        await parts.eraser.erase(EraseRequest(id=id))

    @router.get("/{id}/history")
    async def read_history(id: Id) -> History:
        return await in_thread(facts.history, id)

    @router.post("/{id}/forget")
    async def forget_fact(id: Id) -> Memory:
        """Hides it, and the messages that it was said in, until it is restored."""
        return await in_thread(facts.forget, id)

    @router.post("/{id}/restore")
    async def restore_memory(id: Id) -> Memory:
        """Brings back what was forgotten, or makes a replaced or archived fact live again."""
        return await in_thread(facts.restore, id)

    return router
