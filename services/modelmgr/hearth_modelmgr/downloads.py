"""Pulls that the owner asked for. They go on whether or not the page stays open."""

import asyncio
from collections.abc import Awaitable, Callable

from hearth_common.errors import HearthError
from hearth_common.tasks import stop
from hearth_common.wire.modelmgr import Progress
from hearth_modelmgr.board import Board
from hearth_modelmgr.catalog import Catalog
from hearth_modelmgr.ollama import Ollama


class Downloads:
    def __init__(self, ollama: Ollama, catalog: Catalog, board: Board) -> None:
        self._ollama = ollama
        self._catalog = catalog
        self._board = board
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._then: dict[str, Callable[[], Awaitable[None]]] = {}

    def start(self, model: str, then: Callable[[], Awaitable[None]] | None = None) -> None:
        """`then` runs once the model is there. If it is under way already, the newer `then` counts."""
        if model not in self._tasks or self._tasks[model].done():
            self._then.pop(model, None)
            self._tasks[model] = asyncio.create_task(self._pull(model))
        self._then |= {model: then} if then else {}

    async def cancel(self, model: str) -> None:
        """Ollama keeps what it has, and a later pull goes on from there."""
        if task := self._tasks.get(model):
            await stop(task)

    async def close(self) -> None:
        await stop(*self._tasks.values())

    async def _pull(self, model: str) -> None:
        failed = f"Could not download {model}."
        try:
            with self._board.task(model) as report:
                report(Progress(step=f"Downloading {model}", pull=model))
                await self._ollama.pull(model, lambda step: report(step.model_copy(update={"pull": model})))
                if then := self._then.pop(model, None):
                    failed = f"Downloaded {model}, but cannot use it."
                    await then()
        except HearthError as error:
            self._board.problems[model] = f"{failed} {error.message}"
        self._catalog.refresh()
