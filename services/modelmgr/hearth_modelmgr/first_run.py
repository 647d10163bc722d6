"""Gets from a bare machine to a model that answers, saying what it does at each step."""

import asyncio

from hearth_common.errors import HearthError
from hearth_common.settings import Settings
from hearth_common.tasks import stop
from hearth_common.wire.modelmgr import Report
from hearth_modelmgr.board import Board
from hearth_modelmgr.catalog import DEFAULT_MODELS, DOWNLOAD_BYTES, Catalog, ModelMissingError
from hearth_modelmgr.importer import import_model, name_for
from hearth_modelmgr.ollama import Ollama, OllamaDownError
from hearth_modelmgr.ollama_host import OllamaHost

TASK = "first run"


class FirstRun:
    def __init__(
        self, settings: Settings, ollama: Ollama, catalog: Catalog, board: Board, host: OllamaHost | None
    ) -> None:
        """Without a `host`, Ollama is someone else's to start."""
        self._settings = settings
        self._ollama = ollama
        self._catalog = catalog
        self._board = board
        self._host = host
        self.finished = asyncio.Event()
        self.failure: str | None = None
        self.fetching: asyncio.Task[None] | None = None
        """The download of a default model. The owner's choice of another cancels it."""

    async def run(self) -> None:
        try:
            with self._board.task(TASK) as report:
                await self._see_to_ollama(report)
                await self._see_to_chat_model(report)
        except HearthError as error:
            self.failure = error.message
        finally:
            self._catalog.refresh()
            self.finished.set()

    async def _see_to_ollama(self, report: Report) -> None:
        try:
            await self._ollama.installed()
        except OllamaDownError:
            if self._host is None:
                raise
            self._board.notices.append(await self._host.start(self._ollama, report))

    async def _see_to_chat_model(self, report: Report) -> None:
        try:
            await self._catalog.resolve("chat")
        except ModelMissingError:
            if self._settings.chat_model:  # the owner chose it, so nothing may stand in for it
                raise
            self.fetching = asyncio.create_task(self._fetch_default(report))
            try:
                await asyncio.wait([self.fetching])
            finally:
                await stop(self.fetching)
            if not self.fetching.cancelled():
                self.fetching.result()

    async def _fetch_default(self, report: Report) -> None:
        fitting = (name for name in DEFAULT_MODELS.values() if self._catalog.fits(DOWNLOAD_BYTES[name]))
        default, starter = next(fitting, DEFAULT_MODELS["fast"]), self._settings.starter_model
        try:
            if not self._catalog.fits(DOWNLOAD_BYTES[default]):
                raise HearthError(f"It is over the budget of {self._catalog.budget.alone / 1e9:.1f} GB.")
            await self._ollama.pull(default, report)
        except HearthError as error:
            self._board.notices.append(
                f"Could not download {default} ({DOWNLOAD_BYTES[default] / 1e9:.1f} GB). {error.message} "
                f"Importing the small starter model {starter} from Hugging Face instead."
            )
            await import_model(self._ollama, starter, name_for(starter), None, report)
