"""Background work that lasts as long as a service."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any

from hearth_common.errors import HearthError

FIRST_RETRY_SECONDS = 0.25
LAST_RETRY_SECONDS = 5.0

log = logging.getLogger(__name__)


def now() -> float:
    """Seconds on the event loop's clock."""
    return asyncio.get_running_loop().time()


async def stop(*tasks: asyncio.Task[Any]) -> None:
    for task in tasks:
        task.cancel()
    if tasks:
        await asyncio.wait(tasks)


@asynccontextmanager
async def running(*jobs: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        yield
    finally:
        await stop(*tasks)


async def in_thread[**P, T](function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """`asyncio.to_thread`, but a cancelled caller waits, so that nothing is closed under the thread."""
    call = asyncio.ensure_future(asyncio.to_thread(function, *args, **kwargs))
    try:
        return await asyncio.shield(call)
    except asyncio.CancelledError:
        with suppress(Exception):
            await call
        raise


class Worker:
    """Calls `catch_up` at the start and whenever it is woken, and again until it succeeds."""

    def __init__(self, catch_up: Callable[[], Awaitable[None]]) -> None:
        self._catch_up = catch_up
        self._woken = asyncio.Event()
        self._resting = asyncio.Event()
        self.problem: str | None = None

    def wake(self) -> None:
        self._resting.clear()
        self._woken.set()

    async def finish(self, patience_seconds: float) -> None:
        """Has the work done now, and waits for it unless it is failing or takes too long."""
        if self.problem is None:
            self.wake()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._resting.wait(), patience_seconds)

    async def run(self) -> None:
        delay = FIRST_RETRY_SECONDS
        while True:
            self._woken.clear()
            try:
                await self._catch_up()
            except Exception as error:
                if not isinstance(error, HearthError) and str(error) != self.problem:
                    log.exception("Background work failed and will be tried again")
                self.problem = str(error)
                await asyncio.sleep(delay)
                delay = min(delay * 2, LAST_RETRY_SECONDS)
            else:
                self.problem, delay = None, FIRST_RETRY_SECONDS
                if not self._woken.is_set():
                    self._resting.set()
                await self._woken.wait()
