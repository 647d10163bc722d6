import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager

from hearth_common import hub
from hearth_common.tasks import in_thread
from hearth_common.wire.modelmgr import Progress, Report


class Engine[Model]:
    """A model that is loaded while it is in use, and runs off the event loop one step at a time.

    Between steps, a long job can be cancelled and a short one gets its turn.
    """

    def __init__(self, load: Callable[[Report], Model], idle_seconds: float) -> None:
        self._load = load
        self._idle_seconds = idle_seconds
        self._loading: asyncio.Task[Model] | None = None
        self._unloading: asyncio.TimerHandle | None = None
        self._users = 0
        self._turn = asyncio.Lock()  # waiting here takes none of the threads that other services use
        self.progress: Progress | None = None
        """Of its download, while there is one."""

    async def run[T](self, step: Callable[[Model], T]) -> T:
        with self.kept():
            model = await self.loaded()
            async with self._turn:
                return await in_thread(step, model)

    async def each[T](self, steps: Iterator[T]) -> AsyncIterator[T]:
        while (result := await self.run(lambda _: next(steps, None))) is not None:
            yield result

    async def loaded(self) -> Model:
        """A download goes on if its caller is cancelled, and one that failed is tried again."""
        if self._loading is None or (self._loading.done() and self._loading.exception()):
            self._loading = asyncio.create_task(hub.detached(self._load_reporting))
        return await asyncio.shield(self._loading)

    @contextmanager
    def kept(self) -> Iterator[None]:
        self._users += 1
        if self._unloading:
            self._unloading.cancel()
        try:
            yield
        finally:
            self._users -= 1
            if not self._users:
                self._unloading = asyncio.get_running_loop().call_later(self._idle_seconds, self._unload)

    def _load_reporting(self) -> Model:
        try:
            return self._load(lambda progress: setattr(self, "progress", progress))
        finally:
            self.progress = None

    def _unload(self) -> None:
        if self._loading and self._loading.done():
            self._loading = None
