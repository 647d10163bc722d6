from fastapi import APIRouter

from hearth_agent.container import Container
from hearth_common.errors import NotFoundError
from hearth_common.service import CalledBy
from hearth_common.wire.agent import PermissionAnswer, Rule
from hearth_common.wire.base import Page
from hearth_common.wire.events import PermissionRequired


def routes(container: Container) -> APIRouter:
    router, gate = APIRouter(), container.registry.dependencies.gate

    @router.get("/session/{id}/permissions")
    async def list_pending_requests(caller: CalledBy, id: str) -> Page[PermissionRequired]:
        return Page(items=gate.pending(container.sessions.open(id, caller)))

    @router.post("/permission/{request_id}")
    async def answer_request(request_id: str, answer: PermissionAnswer) -> None:
        gate.answer(request_id, answer)

    @router.get("/rules")
    async def list_rules() -> Page[Rule]:
        return Page(items=[rule for store in container.stores for rule in store.rules.all()])

    @router.delete("/rules/{id}", status_code=204)
    async def revoke_rule(id: str) -> None:
        if not any(store.rules.revoke(id) for store in container.stores):
            raise NotFoundError(f"There is no rule {id}. `hearth rules` lists them.")

    return router
