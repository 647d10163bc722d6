"""Scores what a message needs, by its words and its meaning: kernel ridge regression on `examples.toml`."""

import asyncio
import re
import tomllib
from collections import defaultdict
from contextlib import suppress
from functools import cache
from importlib.resources import files
from itertools import batched, pairwise
from math import log

import numpy as np
from numpy.typing import NDArray

from hearth_common.clients import ModelClient
from hearth_common.errors import HearthError
from hearth_common.tasks import in_thread

RIDGE = 0.6
SAME_MASKS_WEIGHT = 0.3
STEM_CHARACTERS = 5
BATCH = 128

_AS_WORDS = {"FILE": "file.txt", "SCRIPT": "script.py", "NEW": "new.txt", "FOLDER": "folder"}
_MASK = re.compile("|".join(_AS_WORDS))

Vectors = NDArray[np.float32]


class Classifier:
    def __init__(self, models: ModelClient) -> None:
        self._models = models
        self._fitting = asyncio.Lock()
        self._fits: dict[bool, _Fit] = {}
        """By whether it has the embedder. Without, the words decide alone."""

    async def prepare(self) -> None:
        """Spares the first call of `scores` a wait of some seconds."""
        await self._fit(by_meaning=True)

    async def scores(self, masked: str) -> dict[str, float]:
        """Near 1 for the right need, and near 0 for the others."""
        with suppress(HearthError):
            vector = await self._embed([masked])
            return (await self._fit(by_meaning=True)).scores(masked, vector)
        return (await self._fit(by_meaning=False)).scores(masked, None)

    async def _fit(self, *, by_meaning: bool) -> _Fit:
        async with self._fitting:
            if by_meaning not in self._fits:
                vectors = (
                    await self._embed([text for text, _ in _examples()], bulk=True) if by_meaning else None
                )
                self._fits[by_meaning] = await in_thread(_Fit, vectors)
        return self._fits[by_meaning]

    async def _embed(self, texts: list[str], *, bulk: bool = False) -> Vectors:
        texts = [_MASK.sub(lambda mask: _AS_WORDS[mask[0]], text) for text in texts]
        batches = map(list, batched(texts, BATCH, strict=False))
        vectors = np.vstack(
            [np.array((await self._models.embed(each, bulk=bulk)).embeddings, np.float32) for each in batches]
        )
        return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9), np.float32)


class _Fit:
    def __init__(self, vectors: Vectors | None) -> None:
        texts, needs = zip(*_examples(), strict=True)
        self._vectors, self._needs = vectors, list(dict.fromkeys(needs))
        self._masks = np.array([_masks(text) for text in texts])
        holders = defaultdict(list)
        for place, text in enumerate(texts):
            for feature in _features(text):
                holders[feature].append(place)
        self._holders = {
            feature: (np.array(places), log(len(texts) / len(places))) for feature, places in holders.items()
        }
        self._lengths = np.array([self._length(_features(text)) for text in texts])
        rows = [
            self._likeness(text, None if vectors is None else vectors[[place]])
            for place, text in enumerate(texts)
        ]
        wanted = np.array([[need == each for each in self._needs] for need in needs], float)
        self._weights = np.linalg.solve(np.array(rows) + RIDGE * np.eye(len(texts)), wanted)

    def scores(self, text: str, vector: Vectors | None) -> dict[str, float]:
        return dict(zip(self._needs, map(float, self._likeness(text, vector) @ self._weights), strict=True))

    def _likeness(self, text: str, vector: Vectors | None) -> NDArray[np.float64]:
        """To each example."""
        features, shared = _features(text) & self._holders.keys(), np.zeros(len(self._masks))
        for places, rarity in map(self._holders.__getitem__, features):
            shared[places] += rarity
        likeness = shared / self._lengths / self._length(features) + SAME_MASKS_WEIGHT * (
            self._masks == _masks(text)
        )
        return np.asarray(
            likeness
            if vector is None or self._vectors is None
            else likeness + (self._vectors @ vector[0]) ** 2
        )

    def _length(self, features: set[str]) -> float:
        return float(sum(self._holders[feature][1] for feature in features) ** 0.5) or 1


@cache
def _examples() -> list[tuple[str, str]]:
    by_need = tomllib.loads(files(__package__).joinpath("intent_examples.toml").read_text(encoding="utf-8"))
    return [(line, need) for need, lines in by_need.items() for line in lines.strip().splitlines()]


def _features(text: str) -> set[str]:
    words = [
        word if word in _AS_WORDS else word.lower()[:STEM_CHARACTERS]
        for word in re.findall(r"\w+|[?`:]", text)
    ]
    return {*words, *map(" ".join, pairwise(["^", *words]))}


def _masks(text: str) -> str:
    return " ".join(sorted(set(_MASK.findall(text))))
