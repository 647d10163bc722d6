"""Runs one search: question, pool, signals, scores, and then what the facts and the dates say of the best."""

import asyncio
from collections import defaultdict
from datetime import tzinfo
from typing import NamedTuple

from hearth_common.database import Database
from hearth_common.search.indexer import Indexer
from hearth_common.tasks import in_thread
from hearth_common.wire.modelmgr import Embeddings
from hearth_memory.search import ranker
from hearth_memory.search.hit import Hit, Match, load_hits
from hearth_memory.search.newest import Corrections
from hearth_memory.search.pool import SEEDS, Gatherer, Keywords, Pool, Scope
from hearth_memory.search.question import Question, QuestionReader
from hearth_memory.search.signals import Signals, measure

SPARE = 12  # beyond the limit, for repeats and for a newer statement that may move up


class Findings(NamedTuple):
    question: Question
    hits: list[Hit]
    made_way: dict[int, Hit]
    """By passage: the newer hit that has been put ahead of it."""


class Finder:
    def __init__(self, database: Database, indexer: Indexer, timezone: tzinfo | None) -> None:
        self._database = database
        self._indexer = indexer
        self._reader = QuestionReader(database, timezone)
        self._gatherer = Gatherer(database, indexer)
        self._corrections = Corrections(database, indexer)

    async def find(self, query: str, limit: int, scope: Scope) -> Findings:
        """With a label in the scope, a message can give several hits. Otherwise it gives its best.

        A few more than `limit` come back, since some may say the same.
        """
        question, seeds = self._reader.read(query, with_aliases=scope.private), max(SEEDS, limit)
        embedded, keywords = await asyncio.gather(
            self._indexer.embed_query(question.text),
            in_thread(self._gatherer.keywords, question, scope, seeds),
        )
        return await in_thread(self._rank, question, keywords, embedded, scope, limit)

    def _rank(
        self, question: Question, keywords: Keywords, embedded: Embeddings | None, scope: Scope, limit: int
    ) -> Findings:
        vector = embedded.embeddings[0] if embedded else None
        with self._database.snapshot():
            pool = self._gatherer.pool(question, keywords, vector, scope, max(SEEDS, limit))
            if not pool.messages:
                return Findings(question, [], {})
            signals = measure(
                question, keywords, next(iter(embedded.words), None) if embedded else None, pool
            )
            hits = load_hits(self._database, _matches(pool, signals, scope, limit + SPARE))
            if vector is None:  # a neighbour is no match by itself, and nothing else speaks for it
                hits = [hit for hit in hits if hit.coverage or question.is_about_a_time]
            return Findings(question, *self._corrections.newest_first(question, hits, scope))


def _matches(pool: Pool, signals: Signals, scope: Scope, count: int) -> dict[int, Match]:
    """By passage, for the best `count` messages."""
    passages, scores, places = pool.passages, ranker.scores_of(signals), defaultdict(list)
    for place in (-signals.fit).argsort().tolist():
        if (scope.label or "") in passages.labels[place]:
            places[passages.messages[place]].append(place)
    ranked = [(pool.messages[each]["message"], float(scores[each])) for each in (-scores).argsort().tolist()]
    return {
        passages.ids[place]: Match(
            score, pool.similarities.get(passages.digests[place]), float(signals.coverage[place])
        )
        for message, score in [each for each in ranked if each[0] in places][:count]
        for place in places[message][: None if scope.label else 1]
    }
