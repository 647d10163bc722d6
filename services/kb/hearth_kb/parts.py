"""The parts of kb, wired together."""

import asyncio
from collections.abc import Coroutine
from functools import partial
from typing import Any

from hearth_common.callers import Caller
from hearth_common.clients import ModelClient, Peers
from hearth_common.database import Database
from hearth_common.errors import server_extra
from hearth_common.jobs.dispatch import Carrier, Dispatcher, InProcess
from hearth_common.jobs.store import JobStore
from hearth_common.search.indexer import Indexer
from hearth_common.search.vectors import VectorStore
from hearth_common.settings import Settings
from hearth_common.tasks import Worker
from hearth_kb.bridge.projects import Projects
from hearth_kb.index.scanner import Scanner
from hearth_kb.index.store import IndexStore
from hearth_kb.index.summaries import Summaries
from hearth_kb.index.watcher import watch
from hearth_kb.reading.search import Search
from hearth_kb.reading.view import ANY_CLIENT, View
from hearth_kb.refine import handler
from hearth_kb.refine.refinery import Refinery
from hearth_kb.refine.store import RefineStore
from hearth_kb.vault import Vault
from hearth_kb.vault_choice import VaultChoice
from hearth_kb.writing.generated import Generated
from hearth_kb.writing.history import History
from hearth_kb.writing.writer import Writer

MAX_CONVERSIONS = 2  # each is a process, which can take a gigabyte


class Parts:
    def __init__(
        self, settings: Settings, database: Database, vectors: VectorStore, models: ModelClient, peers: Peers
    ) -> None:
        self.models = models
        self.converting = asyncio.Semaphore(MAX_CONVERSIONS)
        self._database = database
        self.vault_choice = VaultChoice(settings, database)
        self.vault = Vault(self.vault_choice.folder, settings.canon or settings.home / "canon")
        if settings.canon is None:
            self.vault.canon.root.mkdir(exist_ok=True)
        self.scanner = Scanner(self.vault, IndexStore(database))
        self.indexer = Indexer(database, vectors, models)
        self.search = Search(self.indexer)
        self.summaries = Summaries(database, models)
        self.history = History(database)
        self.generated = Generated(lambda: self.view(ANY_CLIENT), self.history, settings.timezone)
        self.projects = Projects(database, self.view, settings)
        self._publishers = [self.projects.worker, *([self.generated.worker] if settings.index_note else [])]
        self.writer = Writer(self.vault, self.history, self.scanner, self._publishers)
        self.job_store, self.refine_rows = JobStore(database), RefineStore(database)
        self.refinery = Refinery(self.refine_rows, self.job_store, self.writer, self.view)
        self.dispatcher = Dispatcher(self.job_store, _carrier(settings, peers))
        self.scanner.listeners += [worker.wake for worker in (self.indexer.worker, *self._publishers)]

    def view(self, caller: Caller) -> View:
        return View(self.vault, self._database, caller)

    async def choose_vault(self, path: str | None) -> None:
        """No note is moved. The index follows, and so does the watcher, which finds another folder there."""
        folder = self.vault_choice.checked(path)
        async with self.writer.one_at_a_time:
            self.vault_choice.keep(folder)
            self.vault.notes.root = folder.resolve()
        self.scanner.listed.clear()
        self.scanner.suspect([self.vault.notes.prefix])

    def chores(self) -> list[Coroutine[Any, Any, None]]:
        return [
            *(watch(self.vault, folder, self.scanner) for folder in self.vault.folders),
            self.scanner.worker.run(),
            *map(self._once_indexed, (self.summaries.worker, *self._publishers)),
            self.indexer.worker.run(),
            self.dispatcher.run(),
        ]

    async def _once_indexed(self, worker: Worker) -> None:
        """From half an index, it would publish half the vault."""
        await self.scanner.complete.wait()
        await worker.run()


def _carrier(settings: Settings, peers: Peers) -> Carrier:
    if not settings.redis_url:
        return InProcess(partial(handler.run, peers))
    with server_extra("HEARTH_REDIS_URL"):
        from hearth_common.jobs.redis_queue import RedisQueue
    return RedisQueue(settings, f"{handler.__name__}.{handler.run_queued.__name__}")
