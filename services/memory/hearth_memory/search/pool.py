"""Gathers the messages worth ranking: the best by keywords, meaning and date, and their neighbours."""

import json
import sqlite3
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hearth_common.database import Database
from hearth_common.search.indexer import Indexer
from hearth_common.search.keywords import phrase_of
from hearth_memory.indexing import WITHDRAWN, said_by
from hearth_memory.search.question import Question

SEEDS = 36  # of each kind
NEIGHBOURS = 2
POSTINGS = 60_000  # for all terms together. Of a commoner term's passages, the newest are read
KEYWORD_SHORTLIST = 400
PERIOD_PASSAGES = 1500
NAMESAKES = 2  # of passages with the very same text, the newest stand for the rest
MESSAGE_PASSAGES = 12  # of a longer message, only those that were found are ranked

IN_SCOPE = f"""(?2 OR NOT private) AND conversation IS NOT ?3 AND (?4 NOT NULL OR forgetting IS NULL)
    AND origin != '{WITHDRAWN}'"""

Ids = NDArray[np.int64]


@dataclass(frozen=True)
class Scope:
    """What may be found."""

    private: bool
    except_conversation: str | None = None
    label: str | None = None
    """With one, a message that is hidden for a forgotten statement still gives its others."""

    @property
    def values(self) -> tuple[bool, str | None, str | None]:
        """Parameters 2 to 4, for `IN_SCOPE`."""
        return self.private, self.except_conversation, self.label


@dataclass(frozen=True)
class Postings:
    passages: Ids
    """In rising order."""
    rarity: float

    def hold(self, passages: Ids) -> NDArray[np.bool_]:
        if not len(self.passages):
            return np.zeros(len(passages), bool)
        return np.asarray(self.passages.take(self.passages.searchsorted(passages), mode="clip") == passages)


@dataclass(frozen=True)
class Keywords:
    terms: list[Postings]
    dates: list[Postings]
    best: list[int]
    """Passages."""


@dataclass(frozen=True)
class Passages:
    """Columns of equal length."""

    ids: list[int]
    messages: list[int]
    labels: list[str]
    digests: list[int]
    sign_bytes: list[int]
    signs: bytes
    """Of the words of all, one passage after another."""


@dataclass(frozen=True)
class Pool:
    messages: list[sqlite3.Row]
    """In the order of their sittings and places."""
    passages: Passages
    """In the order of their messages. Each message has at least one."""
    similarities: dict[int, float]
    """By digest, for those that have a vector."""


class Gatherer:
    def __init__(self, database: Database, indexer: Indexer) -> None:
        self._database = database
        self._indexer = indexer

    def keywords(self, question: Question, scope: Scope, seeds: int) -> Keywords:
        """Scores in numpy: FTS5's own ranking takes ten times as long over a common word."""
        ((size,),) = self._database.query("SELECT coalesce(max(id), 0) FROM passages")
        share = POSTINGS // max(3, len(question.terms) + len(question.date_terms))
        terms = [self._postings(query, share, size) for query in question.terms.values()]
        dates = [self._postings(phrase_of(term), share, size) for term in question.date_terms]
        if not (found := [each for each in terms + dates if len(each.passages)]):
            return Keywords(terms, dates, [])
        ids, places = np.unique(np.concatenate([each.passages for each in found]), return_inverse=True)
        scores = np.bincount(places, np.repeat([e.rarity for e in found], [len(e.passages) for e in found]))
        scores += ids / (size * 1e3)  # the newer of equals
        size = min(len(ids), max(KEYWORD_SHORTLIST, seeds))
        top = np.argpartition(-scores, size - 1)[:size]
        top = top[np.argsort(-scores[top])]
        score_of = dict(zip(ids[top].tolist(), scores[top].tolist(), strict=True))
        needed = size if question.speakers or question.period else seeds  # nothing else changes their order
        rows = self._seen(scope, "passages.id = wanted.value", list(score_of), needed)
        rows.sort(
            key=lambda row: (
                score_of[row["id"]]
                * (1 + (row["speaker"] in question.speakers) / 2 + question.covers(row["moment"]) / 2)
            ),
            reverse=True,
        )
        return Keywords(terms, dates, [row["id"] for row in rows[:seeds]])

    def pool(
        self, question: Question, keywords: Keywords, vector: list[float] | None, scope: Scope, seeds: int
    ) -> Pool:
        found = {*keywords.best, *self._of_period(question, vector, scope, seeds)}
        nearest: dict[int, float] = {}
        if vector is not None:
            label = scope.label or (said_by(question.speakers[0]) if len(question.speakers) == 1 else None)
            nearest = self._indexer.nearest(vector, seeds * (1 if scope.private else 4), label)
            copies = f"SELECT id FROM passages WHERE digest = wanted.value ORDER BY id DESC LIMIT {NAMESAKES}"
            found.update(row["id"] for row in self._seen(scope, f"passages.id IN ({copies})", list(nearest)))
        messages = self._database.query(
            f"""SELECT places.*, speaker FROM places CROSS JOIN messages ON messages.id = message
            WHERE message IN (
                SELECT near.message FROM json_each(?1) CROSS JOIN passages ON passages.id = value
                CROSS JOIN places AS seed ON seed.message = document
                CROSS JOIN places AS near ON near.sitting = seed.sitting
                AND near.place BETWEEN seed.place - {NEIGHBOURS} AND seed.place + {NEIGHBOURS}
            ) AND {IN_SCOPE} ORDER BY sitting, place""",
            json.dumps(list(found)),
            *scope.values,
        )
        passages = self._passages([row["message"] for row in messages], found)
        if vector is not None:
            nearest |= self._indexer.similarities(vector, list({*passages.digests} - {*nearest}))
        worded = set(passages.messages)
        return Pool([row for row in messages if row["message"] in worded], passages, nearest)

    def _passages(self, messages: list[int], found: set[int]) -> Passages:
        """All in one row: after each, a thread has to win the interpreter back from the vault's search."""
        ((*columns, signs),) = self._database.query(
            f"""SELECT json_group_array(passages.id), json_group_array(document), json_group_array(label),
                json_group_array(digest), json_group_array(coalesce(length(words), 0)),
                CAST(coalesce(group_concat(words, ''), '') AS BLOB)
            FROM json_each(?1) CROSS JOIN passages ON document = value LEFT JOIN vectors USING (digest)
            WHERE passages.id < (SELECT min(id) FROM passages WHERE document = value) + {MESSAGE_PASSAGES}
            OR passages.id IN (SELECT value FROM json_each(?2))""",
            json.dumps(messages),
            json.dumps(list(found)),
        )
        ids, documents, labels, digests, sign_bytes = map(json.loads, columns)
        return Passages(ids, documents, labels, digests, sign_bytes, signs)

    def _postings(self, query: str, limit: int, size: int) -> Postings:
        ((listed,),) = self._database.query(
            """SELECT coalesce(group_concat(rowid), '') FROM (
                SELECT rowid FROM passage_words WHERE passage_words MATCH ? ORDER BY rowid DESC LIMIT ?
            )""",
            query,
            limit,
        )
        passages = np.sort(np.fromstring(listed, np.int64, sep=","))
        searched = size - passages[0] + 1 if len(passages) == limit else size
        return Postings(passages, float(np.log1p((searched + 1) / (max(1, len(passages)) + 0.5))))

    def _of_period(
        self, question: Question, vector: list[float] | None, scope: Scope, seeds: int
    ) -> list[int]:
        if question.period is None:
            return []
        rows = self._database.query(
            f"""SELECT digest, passages.id FROM places CROSS JOIN messages ON messages.id = message
            CROSS JOIN passages ON document = message WHERE moment >= ?5 AND moment < ?6 AND {IN_SCOPE}
            AND instr(label, coalesce(?4, '')) ORDER BY moment DESC LIMIT ?1""",
            PERIOD_PASSAGES,
            *scope.values,
            *question.period,
        )
        by_digest = dict(map(tuple, reversed(rows)))
        if vector is not None and question.terms:
            return [by_digest[each] for each in self._indexer.similarities(vector, list(by_digest), seeds)]
        return [row["id"] for row in rows[:: max(1, len(rows) // seeds)]]

    def _seen(self, scope: Scope, join: str, wanted: list[int], limit: int = -1) -> list[sqlite3.Row]:
        """In the order of `wanted`."""
        return self._database.query(
            f"""SELECT passages.id, speaker, moment FROM json_each(?1) AS wanted CROSS JOIN passages ON {join}
            CROSS JOIN messages ON messages.id = document CROSS JOIN places ON message = document
            WHERE {IN_SCOPE} AND instr(label, coalesce(?4, '')) LIMIT ?5""",
            json.dumps(wanted),
            *scope.values,
            limit,
        )
