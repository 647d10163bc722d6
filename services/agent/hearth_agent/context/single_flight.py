"""Keeps the searches for the newest draft for a moment, since the message is mostly that very draft."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any

FRESH_SECONDS = 2


class SingleFlightCache[T]:
    def __init__(self) -> None:
        self._newest: tuple[Hashable, asyncio.Task[T]] | None = None

    async def get(self, key: Hashable, search: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Joins the last search if it had this key, whether it has ended or not."""
        if self._newest is None or self._newest[0] != key:
            self._newest = (key, task := asyncio.create_task(search()))
            task.add_done_callback(self._expire_soon)
        return await asyncio.shield(self._newest[1])

    def drop(self) -> None:
        self._newest = None

    def _expire_soon(self, task: asyncio.Task[T]) -> None:
        def expire() -> None:
            if self._newest and self._newest[1] is task:
                self.drop()

        has_failed = task.cancelled() or task.exception()
        task.get_loop().call_later(0 if has_failed else FRESH_SECONDS, expire)
