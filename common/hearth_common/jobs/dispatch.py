"""Gets each ready job to a worker, again and again until one has claimed it."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, Protocol

from fastapi import APIRouter

from hearth_common.jobs.store import JobStore
from hearth_common.tasks import Worker, in_thread, stop
from hearth_common.wire.jobs import Lease, Release

CHECK_SECONDS = 0.5


class Carrier(Protocol):
    async def send(self, jobs: list[str]) -> None:
        """Sees that each is on its way. One that already is need not be sent twice."""

    async def close(self) -> None: ...


class InProcess:
    """One job at a time, run by the service that owns it."""

    def __init__(self, work_on: Callable[[str], Coroutine[Any, Any, None]]) -> None:
        self._work_on = work_on
        self._running: asyncio.Task[None] | None = None

    async def send(self, jobs: list[str]) -> None:
        if jobs and (self._running is None or self._running.done()):
            self._running = asyncio.create_task(self._work_on(jobs[0]))

    async def close(self) -> None:
        if self._running:
            await stop(self._running)


class Dispatcher:
    def __init__(self, store: JobStore, carrier: Carrier) -> None:
        self._store = store
        self._carrier = carrier
        self.worker = Worker(self._catch_up)

    async def run(self) -> None:
        try:
            await self.worker.run()
        finally:
            with suppress(asyncio.CancelledError):
                await self._carrier.close()

    async def _catch_up(self) -> None:
        while self._store.any_unfinished():
            await self._carrier.send(self._store.ready())
            self.worker.problem = None
            await asyncio.sleep(CHECK_SECONDS)


def lease_routes(store: JobStore) -> APIRouter:
    router = APIRouter(prefix="/internal/jobs", include_in_schema=False)

    @router.post("/claim")
    async def claim(job: str) -> Lease:
        return await in_thread(store.claim, job)

    @router.post("/renew")
    async def renew(lease: Lease) -> None:
        await in_thread(store.renew, lease)

    @router.post("/release")
    async def release(request: Release) -> None:
        await in_thread(store.release, request)

    return router
