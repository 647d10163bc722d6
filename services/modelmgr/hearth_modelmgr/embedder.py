"""Embeddings. By default they run here on the CPU, so they never evict a model or wait behind one."""

import asyncio
import os
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Protocol

from hearth_common import hub
from hearth_common.errors import UnavailableError
from hearth_common.wire.modelmgr import Progress, WordVectors
from hearth_modelmgr.board import Board
from hearth_modelmgr.catalog import Catalog
from hearth_modelmgr.ollama import Ollama

if TYPE_CHECKING:
    from fastembed import TextEmbedding

OLLAMA_PREFIX = "ollama:"
MINILM = "Xenova/all-MiniLM-L6-v2"
MINILM_FILE = "onnx/model_quantized.onnx"  # twice as fast as the full weights, and ranks as well
ENGLISH_ONLY = re.compile(r"all-minilm|all-mpnet|-en\b|mxbai-embed|nomic-embed-text(?!-v2)", re.IGNORECASE)
TASK = "embedder"
LOAD_PATIENCE_SECONDS = 10  # from the start, queries wait this long for the model; then keywords serve
RETRY_SECONDS = 60


Embedded = tuple[list[list[float]], list[WordVectors]]


class Embedder(Protocol):
    async def load(self) -> None: ...

    async def embed(self, texts: list[str], *, bulk: bool, words: bool) -> Embedded: ...


def embedder_for(name: str, ollama: Ollama, catalog: Catalog, board: Board) -> Embedder:
    if name.startswith(OLLAMA_PREFIX):
        return OllamaEmbedder(name.removeprefix(OLLAMA_PREFIX), ollama, catalog)
    return OnnxEmbedder(name, board)


class OllamaEmbedder:
    def __init__(self, name: str, ollama: Ollama, catalog: Catalog) -> None:
        self._name = name
        self._ollama = ollama
        self._catalog = catalog

    async def load(self) -> None:
        """Ollama loads the model at the first call."""

    async def embed(self, texts: list[str], *, bulk: bool, words: bool) -> Embedded:
        if await self._catalog.find(self._name) is None:
            raise self._catalog.missing(self._name)
        return await self._ollama.embed(self._name, texts), []


class OnnxEmbedder:
    def __init__(self, name: str, board: Board) -> None:
        self._name = name
        self._board = board
        self._model: TextEmbedding | None = None
        self._tried = asyncio.Event()
        # Threads apart, so that a query never queues behind indexing.
        self._query_thread = ThreadPoolExecutor(1)
        self._bulk_threads = ThreadPoolExecutor(2)  # each uses half of the processor
        # Memory and the vault ask for the same query at the same moment.
        self._run_cached = lru_cache(maxsize=4)(self._run)

    async def load(self) -> None:
        asyncio.get_running_loop().call_later(LOAD_PATIENCE_SECONDS, self._tried.set)
        while self._model is None:
            try:
                with self._board.task(TASK) as report:
                    report(Progress(step=f"Loading the embedding model {self._name}"))
                    self._model = await hub.detached(self._open)
            except Exception as error:  # fastembed and onnxruntime raise many kinds
                self._board.problems[TASK] = (
                    f"Could not load the embedding model {self._name}, so search uses keywords alone. "
                    f"Check the network and HEARTH_EMBED_MODEL. The cause: {error}"
                )
            self._tried.set()
            if self._model is None:
                await asyncio.sleep(RETRY_SECONDS)

    async def embed(self, texts: list[str], *, bulk: bool, words: bool) -> Embedded:
        await self._tried.wait()
        thread, run = (self._bulk_threads, self._run) if bulk else (self._query_thread, self._run_cached)
        vectors, by_word = await asyncio.get_running_loop().run_in_executor(
            thread, run, tuple(texts), words or (not bulk and len(texts) == 1)
        )
        return vectors, by_word if words else []

    def _run(self, texts: tuple[str, ...], words: bool) -> Embedded:
        if self._model is None:
            raise UnavailableError(f"The embedding model {self._name} is not loaded yet.")
        # One at a time: on a CPU, padding a batch costs more time and memory than batching saves.
        if not (words and self._name == MINILM):
            return [vector.tolist() for vector in self._model.embed(texts, batch_size=1)], []
        from hearth_modelmgr.word_vectors import embed_with_words

        pairs = [embed_with_words(self._model, text) for text in texts]
        return [vector for vector, _ in pairs], [by_word for _, by_word in pairs]

    def _open(self) -> TextEmbedding:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads it on import
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType
        from huggingface_hub.constants import HF_HUB_CACHE

        with suppress(ValueError):  # registered by an earlier attempt
            TextEmbedding.add_custom_model(
                MINILM, PoolingType.MEAN, True, ModelSource(hf=MINILM), dim=384, model_file=MINILM_FILE
            )
        threads = max(1, (os.cpu_count() or 2) // 2)  # the other half is Ollama's
        return TextEmbedding(self._name, cache_dir=HF_HUB_CACHE, threads=threads, enable_cpu_mem_arena=False)
