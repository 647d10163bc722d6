import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import suppress

from fastapi import APIRouter
from fastapi.sse import EventSourceResponse, format_sse_event

from hearth_common.callers import Caller
from hearth_common.errors import HearthError
from hearth_common.service import EVENT_STREAM, CalledBy, Cursor, Limit
from hearth_common.tasks import in_thread
from hearth_common.wire.base import Page
from hearth_common.wire.jobs import UNFINISHED, Job, JobDetail, JobStarted, RefineRequest
from hearth_kb.parts import Parts
from hearth_kb.refine.steps import Step, StepRequest

WATCH_SECONDS = 0.25


def routes(parts: Parts) -> APIRouter:
    router = APIRouter(tags=["jobs"])

    def detail(job: str, caller: Caller) -> JobDetail:
        row = parts.refine_rows.get(job, caller)
        found = JobDetail(offered=row["result"] is not None and not row["change"], **row)
        if found.status == "queued" and (problem := parts.dispatcher.worker.problem):
            found.message = problem
        return found

    @router.post("/v1/kb/refine", status_code=202)
    async def refine_note(caller: CalledBy, request: RefineRequest) -> JobStarted:
        """Has the `refine` model improve a note. An edit that is made meanwhile wins."""
        started = await parts.refinery.start(request, caller)
        parts.dispatcher.worker.wake()
        if request.now and caller.is_owner:
            with suppress(HearthError):  # the job is stored, and runs once modelmgr is back
                await parts.models.run_now()
        return started

    @router.get("/v1/jobs")
    async def list_jobs(caller: CalledBy, limit: Limit = 100, cursor: Cursor = None) -> Page[Job]:
        """Newest first."""
        rows = await in_thread(parts.refine_rows.newest, caller, limit + 1, cursor)
        after = str(rows[limit - 1]["place"]) if len(rows) > limit else None
        return Page(items=[Job(**row) for row in rows[:limit]], next_cursor=after)

    @router.get("/v1/jobs/{id}")
    async def read_job(caller: CalledBy, id: str) -> JobDetail:
        return detail(id, caller)

    @router.get("/v1/jobs/{id}/events", **EVENT_STREAM)
    async def watch_job(caller: CalledBy, id: str) -> EventSourceResponse:
        """A `job` event with the job's state, at once and at each change, until it has ended."""

        async def frames(job: JobDetail) -> AsyncIterator[bytes]:
            shown = None
            while shown is None or shown.status in UNFINISHED:
                if job != shown:
                    yield format_sse_event(
                        event="job", data_str=json.dumps((shown := job).model_dump(mode="json"))
                    )
                await asyncio.sleep(WATCH_SECONDS)
                job = detail(id, caller)

        return EventSourceResponse(frames(detail(id, caller)))

    @router.post("/v1/jobs/{id}/cancel")
    async def cancel_job(caller: CalledBy, id: str) -> JobDetail:
        await in_thread(parts.job_store.cancel, detail(id, caller).id)
        return detail(id, caller)

    @router.post("/v1/jobs/{id}/retry")
    async def retry_job(caller: CalledBy, id: str) -> JobDetail:
        await in_thread(parts.refinery.retry, parts.refine_rows.get(id, caller), caller)
        parts.dispatcher.worker.wake()
        return detail(id, caller)

    @router.post("/v1/jobs/{id}/accept")
    async def accept_offered_result(caller: CalledBy, id: str) -> JobDetail:
        """Saves a result that is on offer over the note as it is now. That can be undone."""
        await parts.refinery.accept(parts.refine_rows.get(id, caller), caller)
        return detail(id, caller)

    @router.post("/internal/refine", include_in_schema=False)
    async def next_step(request: StepRequest) -> Step:
        return await parts.refinery.step(request)

    return router
