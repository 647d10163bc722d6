"""Builds the service's parts, each from those that it needs."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from hearth_common.clients import ModelClient
from hearth_common.database import Database
from hearth_common.search.indexer import Indexer
from hearth_common.search.vectors import VectorStore
from hearth_common.settings import Settings
from hearth_common.tasks import in_thread
from hearth_memory.erasing import Eraser
from hearth_memory.facts.dictation import Dictations
from hearth_memory.facts.drawing import Drawer
from hearth_memory.facts.store import DAY_SECONDS, FactStore
from hearth_memory.memories import Memories
from hearth_memory.search.finder import Finder
from hearth_memory.store import MessageStore


class Parts:
    def __init__(
        self, settings: Settings, database: Database, vectors: VectorStore, models: ModelClient
    ) -> None:
        self.settings, self.database = settings, database
        self.store = MessageStore(database)
        self.indexer = Indexer(database, vectors, models, words=True)
        finder = Finder(database, self.indexer, settings.timezone)
        self.memories = Memories(self.store, finder, self.indexer)
        self.facts = FactStore(settings, database, self.store)
        self.dictations = Dictations(database, self.store, self.facts, finder)
        self.drawer = Drawer(database, self.facts, self.indexer, models)
        self.eraser = Eraser(settings.home, database, self.store, self.indexer)

    async def change[T](self, write: Callable[..., T], *arguments: Any) -> T:
        """Runs a write, and has the indexes and the facts follow."""
        written = await in_thread(write, *arguments)
        self.indexer.worker.wake()
        self.drawer.worker.wake()
        return written

    def chores(self) -> list[Coroutine[Any, Any, None]]:
        workers = (self.indexer.worker, self.drawer.worker, self.eraser.worker)
        return [*(worker.run() for worker in workers), self._prune_daily()]

    async def _prune_daily(self) -> None:
        while True:
            await in_thread(self.facts.prune)
            await asyncio.sleep(DAY_SECONDS)
