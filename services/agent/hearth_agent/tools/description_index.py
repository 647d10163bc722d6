"""Finds the skills and MCP tools that suit a message, by meaning and by their words."""

import asyncio
import re
from array import array
from contextlib import suppress
from functools import lru_cache
from math import hypot, sumprod

from hearth_common.clients import ModelClient
from hearth_common.errors import HearthError
from hearth_common.search.keywords import is_relevant, terms_of
from hearth_common.tasks import Worker

FLOOR = 0.42
MIN_COVERAGE = 0.5
BATCH = 32
PATIENCE_SECONDS = 1.0
QUERY_CHARACTERS = 600


class DescriptionIndex:
    def __init__(self, models: ModelClient) -> None:
        self._models = models
        self._vectors: dict[str, array[float]] = {}
        self._waiting: dict[str, None] = {}
        self.worker = Worker(self._catch_up)

    def prepare(self, described: dict[str, str]) -> bool:
        """Has them embedded in the background. True if any is not yet."""
        new = [text for text in map(_text, described.items()) if text not in self._vectors]
        self._waiting |= dict.fromkeys(new)
        if new:
            self.worker.wake()
        return bool(new)

    async def best(
        self, words: str, described: dict[str, str], limit: int, floor: float = FLOOR
    ) -> list[str]:
        """`described` has a description for each name. One that is called by name comes first."""
        if not described:
            return []
        if self.prepare(described):
            await self.worker.finish(PATIENCE_SECONDS)
        words, query = words[:QUERY_CHARACTERS], None
        with suppress(HearthError, TimeoutError):
            query = _unit(
                (await asyncio.wait_for(self._models.embed([words]), PATIENCE_SECONDS)).embeddings[0]
            )
        terms, scores = set(terms_of(words)), {}
        for name, description in described.items():
            vector = self._vectors.get(text := _text((name, description)))
            similarity = sumprod(query, vector) if query and vector else None
            coverage = len(terms & _terms(text)) / max(1, len(terms))
            short = name.rpartition("__")[2].casefold()
            named = not short.isalpha() and short in words.casefold()
            if named or is_relevant(similarity, coverage, floor, MIN_COVERAGE):
                scores[name] = 2 * named + (similarity or 0) + coverage / 2
        return sorted(scores, key=scores.__getitem__, reverse=True)[:limit]

    async def _catch_up(self) -> None:
        while texts := list(self._waiting)[:BATCH]:
            for text, vector in zip(texts, (await self._models.embed(texts)).embeddings, strict=True):
                self._vectors[text] = _unit(vector)
                del self._waiting[text]


def _text(described: tuple[str, str]) -> str:
    name, description = described
    return f"{re.sub(r'^mcp__|[_-]+', ' ', name).strip()}: {description[:QUERY_CHARACTERS]}"


@lru_cache(maxsize=4096)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms_of(text))


def _unit(vector: list[float]) -> array[float]:
    length = hypot(*vector) or 1
    return array("f", (each / length for each in vector))
