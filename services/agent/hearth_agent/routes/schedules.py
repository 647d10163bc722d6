from fastapi import APIRouter

from hearth_agent.container import Container
from hearth_agent.permissions.rules import ALL_TOOLS
from hearth_agent.tools.builtin import mcp
from hearth_common.callers import Caller
from hearth_common.errors import InvalidError
from hearth_common.service import Cursor, Limit
from hearth_common.wire.base import Page, page_of
from hearth_common.wire.schedules import InboxItem, NewSchedule, Schedule, ScheduleChange, Times, When


def routes(container: Container) -> APIRouter:
    router, dependencies = (
        APIRouter(prefix="/v1/schedules", tags=["schedules"]),
        container.registry.dependencies,
    )
    schedules = dependencies.schedules

    def check(request: NewSchedule | ScheduleChange) -> None:
        known = {ALL_TOOLS, *container.registry.get_builtin_tools(Caller())}
        for grant in request.grants or ():
            if grant.tool not in known and not grant.tool.startswith(mcp.PREFIX):
                raise InvalidError(f"There is no tool {grant.tool}. `hearth tools` lists them.")
        if request.working_dir:
            request.working_dir = str(dependencies.boundaries.working_folder(request.working_dir))

    @router.get("")
    async def list_schedules(limit: Limit = 1000, cursor: Cursor = None) -> Page[Schedule]:
        """The next to run comes first."""
        offset = cursor or 0
        return page_of(schedules.all()[offset:], limit, lambda _: offset + limit)

    @router.post("")
    async def create_schedule(request: NewSchedule) -> Schedule:
        """If `when` could mean two things, the error has the code `ambiguous`, and its message asks which."""
        check(request)
        return schedules.create(request)

    @router.post("/preview")
    async def preview_times(request: When) -> Times:
        return schedules.preview(request)

    @router.get("/{id}")
    async def read_schedule(id: str) -> Schedule:
        return schedules.one(id)

    @router.patch("/{id}")
    async def change_schedule(id: str, change: ScheduleChange) -> Schedule:
        check(change)
        return schedules.change(id, change)

    @router.delete("/{id}", status_code=204)
    async def delete_schedule(id: str) -> None:
        """Its runs stay in the inbox."""
        schedules.delete(id)

    @router.post("/{id}/run", status_code=202)
    async def run_schedule_now(id: str) -> InboxItem:
        """Besides its usual runs, and even while it is paused."""
        return dependencies.inbox.one(container.clock.run_now(id))

    return router
