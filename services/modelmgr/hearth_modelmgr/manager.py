"""The parts of modelmgr, wired together."""

import asyncio
import math
from contextlib import nullcontext
from functools import partial

from hearth_common.database import Database
from hearth_common.errors import InvalidError, UnavailableError
from hearth_common.salvage import losses
from hearth_common.settings import Settings
from hearth_common.wire.modelmgr import (
    ChatChunk,
    ChatRequest,
    Embeddings,
    EmbedRequest,
    ModelPolicy,
    ModelsState,
    Role,
)
from hearth_modelmgr.background import Background
from hearth_modelmgr.board import Board
from hearth_modelmgr.catalog import Catalog, Model
from hearth_modelmgr.chat import Chat
from hearth_modelmgr.downloads import Downloads
from hearth_modelmgr.embedder import ENGLISH_ONLY, embedder_for
from hearth_modelmgr.embedder import TASK as EMBEDDER_TASK
from hearth_modelmgr.first_run import FirstRun
from hearth_modelmgr.ollama import Ollama, OllamaDownError
from hearth_modelmgr.ollama_host import OllamaHost
from hearth_modelmgr.profiles.profiler import Profiler
from hearth_modelmgr.profiles.store import ProfileStore
from hearth_modelmgr.reading import Reading
from hearth_modelmgr.residency import Residency
from hearth_modelmgr.roles import Roles
from hearth_modelmgr.scheduler import Scheduler

BULK_PATIENCE_SECONDS = 5
AWAY_SECONDS = 20  # after this long without chat, indexing takes Ollama's half of the processor too
QUERY_CHARACTERS = 2000  # about an embedder's input limit, so a pasted book costs no more than a page


class Manager:
    def __init__(
        self, settings: Settings, database: Database, ollama: Ollama, host: OllamaHost | None
    ) -> None:
        self._embed_model, self._home = settings.embed_model, settings.home
        self._board = Board()
        self._one_batch_at_a_time = asyncio.Lock()
        self._roles = Roles(settings, database)
        profiles = ProfileStore(database)
        self.scheduler = scheduler = Scheduler()
        self.catalog = catalog = Catalog(settings, ollama, self._roles.chosen, profiles.by_digest)
        self.residency = residency = Residency(ollama, catalog.budget.together, catalog.is_embedder)
        self.first_run = FirstRun(settings, ollama, catalog, self._board, host)
        self.reading = Reading(settings, ollama, catalog, scheduler, residency)
        self.background = Background(scheduler, residency, self.reading, settings.quiet_seconds)
        self.profiler = Profiler(settings, ollama, catalog, profiles, self.background, self.reading)
        self.chat = Chat(
            settings,
            ollama,
            catalog,
            scheduler,
            residency,
            self.reading,
            self.first_run,
            self.profiler.schedule_probe,
        )
        self.downloads = Downloads(ollama, catalog, self._board)
        self.embedder = embedder_for(settings.embed_model, ollama, catalog, self._board)

    async def answer_in_background(self, request: ChatRequest) -> ChatChunk:
        await self.first_run.finished.wait()
        model = await self.catalog.resolve(request.model)
        return await self.background.run(
            request.model, model.need, lambda: self.chat.side_call(request, model), soon=request.soon
        )

    async def choose(self, role: Role, model: str | None) -> None:
        self.catalog.refresh()
        self._roles.choose(role, model and (await self._get_requested_model(model)).name)

    async def probe_model(self, name: str) -> ModelPolicy:
        await self.first_run.finished.wait()
        self.catalog.refresh()
        await self.profiler.probe_now(await self._get_requested_model(name))
        return (await self.catalog.usable(name)).policy

    async def _get_requested_model(self, name: str) -> Model:
        try:
            return await self.catalog.usable(name)
        except UnavailableError as error:
            if isinstance(error, OllamaDownError):
                raise
            raise InvalidError(error.message, code=error.code) from error  # the choice is at fault

    def pull(self, model: str, role: Role | None) -> None:
        self.downloads.start(model, partial(self.choose, role, model) if role else None)
        if role == "chat" and self.first_run.fetching:
            self.first_run.fetching.cancel()

    async def embed(self, request: EmbedRequest) -> Embeddings:
        texts = request.input if request.bulk else [text[:QUERY_CHARACTERS] for text in request.input]
        is_limited = request.bulk and self.scheduler.idle_seconds < AWAY_SECONDS
        async with self._one_batch_at_a_time if is_limited else nullcontext():
            if request.bulk:
                await self.scheduler.quiet(BULK_PATIENCE_SECONDS)
            vectors, words = await self.embedder.embed(texts, bulk=request.bulk, words=request.words)
        english_only = bool(ENGLISH_ONLY.search(self._embed_model))
        return Embeddings(model=self._embed_model, english_only=english_only, embeddings=vectors, words=words)

    async def state(self) -> ModelsState:
        ready = self.first_run.finished.is_set()
        state = await self.catalog.state() if ready else ModelsState(status="starting")
        if not ready and self.first_run.fetching:
            state.offers = (await self.catalog.state()).offers
        failure = self.first_run.failure
        if failure and state.status == "degraded" and failure not in state.problems:
            state.problems.insert(0, failure)
        if state.status == "ok" and EMBEDDER_TASK in self._board.progress:
            state.status = "starting"
        elif ready and EMBEDDER_TASK in self._board.problems:
            state.status = "degraded"
        state.queue = self.scheduler.turns
        state.background, state.swapping = self.background.describe(), self.residency.swapping
        state.swaps, budget = self.residency.swaps, self.catalog.budget
        state.budget = None if math.isinf(budget.together) else int(budget.together)
        state.budget_source = budget.source
        state.progress = list(self._board.progress.values())
        state.notices = self._board.notices
        state.problems += [*self._board.problems.values(), *losses(self._home)]
        return state
