from fastapi import APIRouter

from hearth_common.service import CalledBy
from hearth_common.tasks import in_thread
from hearth_common.wire.base import Page
from hearth_common.wire.memory import (
    Dictation,
    Erasure,
    FactUpdate,
    Memory,
    RecallRequest,
    Rewording,
    Statement,
    Withdrawal,
)
from hearth_memory.parts import Parts


def routes(parts: Parts) -> APIRouter:
    router = APIRouter(prefix="/internal", include_in_schema=False)

    @router.post("/recall")
    async def recall(request: RecallRequest, caller: CalledBy) -> Page[Statement]:
        return Page(items=await parts.memories.recall(request, caller))

    @router.post("/remember")
    async def remember(dictation: Dictation) -> Page[Memory]:
        return Page(items=await parts.change(parts.dictations.remember, dictation))

    @router.post("/update-fact")
    async def update_fact(update: FactUpdate, caller: CalledBy) -> Memory:
        outdated = await parts.dictations.find_outdated(update, caller)
        return await parts.change(parts.dictations.update_fact, update, outdated)

    @router.post("/forget")
    async def forget(dictation: Dictation, caller: CalledBy) -> Page[Memory]:
        return Page(items=await parts.dictations.forget(dictation, caller))

    @router.post("/withdraw", status_code=204)
    async def withdraw(withdrawal: Withdrawal) -> None:
        await parts.change(parts.store.withdraw, withdrawal)

    @router.get("/erasures")
    async def list_erasures() -> Page[Erasure]:
        return Page(items=await in_thread(parts.eraser.for_the_agent))

    @router.post("/erasures/{last}", status_code=204)
    async def finish_erasures(last: int, replies: Page[Rewording]) -> None:
        """The logs are rid of all up to `last`, and these replies lost words on the way."""
        await parts.eraser.reword(replies.items)
        await in_thread(parts.eraser.done_by_the_agent, last)

    return router
