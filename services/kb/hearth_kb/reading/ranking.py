"""Ranks notes, and the sections within each, by keywords and by meaning.

Keywords and vectors each name some notes. Every passage of those is then scored both ways, so a note that is
about the question throughout beats one that mentions it once. The weights are fitted to `bench/vault`.
"""

import json
import math
import sqlite3
from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean

from hearth_common.search.indexer import Indexer
from hearth_common.search.keywords import search_terms
from hearth_kb.index.store import CARD
from hearth_kb.reading.view import Filter, View

BEST_PASSAGE_WEIGHT = 0.47
WHOLE_NOTE_WEIGHT = 0.53
BM25_WEIGHT = 0.013
COVERAGE_WEIGHT = 0.28  # on its cube: all of a query's words in one passage say far more than half of them
LENGTH_WEIGHT = 0.011  # on the logarithm of its passages, since the best of many is high by chance
KINSHIP = 0.55  # the usual cosine between two passages of one note
CARD_HANDICAP = 0.1  # a card names every heading, so it must not outbid their own sections
SECTION_COVERAGE_WEIGHT = 0.2
REPEAT_HANDICAP = 0.2  # for each section of the same note that is ahead
MIN_SIMILARITY = 0.1

MIN_CANDIDATES = 12  # notes, from each of the two ways
NEAREST_PER_CANDIDATE = 6
SAMPLED_PASSAGES = 32  # of a longer note, besides those that match
COMMON_SHARE = 0.5  # FTS5 gives a word in more notes than this no weight
SMALL_VAULT = 1000


@dataclass(frozen=True)
class Match:
    section: int
    score: float
    similarity: float | None
    """Cosine similarity to the query; None while either has no vector."""
    coverage: float
    """The share of the query's keywords that the passage holds, rare ones counting more."""


@dataclass
class Keywords:
    weights: dict[str, float] = field(default_factory=dict)
    """By FTS5 phrase, for those that occur. With the others they add up to 1."""
    bm25: dict[int, float] = field(default_factory=dict)
    candidates: list[int] = field(default_factory=list)


class Ranking:
    """One search. Its methods block."""

    def __init__(self, view: View, vectors: Indexer, only: Filter, limit: int) -> None:
        self._query = view.database.query
        self._vectors = vectors
        self._where, self._values = view.where("note", only)
        self._narrowed = bool(only) or not view.caller.is_owner
        self._wanted = max(MIN_CANDIDATES, limit)

    def keywords(self, query: str) -> Keywords:
        ((notes,),) = self._query("SELECT count(*) FROM note_words_docsize")
        counts = {
            term: self._query("SELECT count(*) FROM note_words WHERE note_words MATCH ?", term)[0][0]
            for term in search_terms(query)
        }
        rarity = {term: math.log((notes + 1) / (count + 0.5)) for term, count in counts.items()}
        found = [term for term, count in counts.items() if count]
        if not found:
            return Keywords()
        telling = [term for term in found if notes < SMALL_VAULT or counts[term] < COMMON_SHARE * notes]
        best = self._query(
            f"""SELECT files.id, -rank FROM note_words CROSS JOIN files ON files.id = note_words.rowid
            WHERE note_words MATCH ? AND {self._where} ORDER BY rank LIMIT ?""",
            " OR ".join(telling) or " AND ".join(found),
            *self._values,
            self._wanted * 10,
        )
        with_every_term = self._query(
            f"""SELECT DISTINCT files.id FROM passage_words
            CROSS JOIN passages ON passages.id = passage_words.rowid
            CROSS JOIN sections ON sections.id = document CROSS JOIN files ON files.id = file
            WHERE passage_words MATCH ? AND {self._where} LIMIT ?""",
            " AND ".join(counts),
            *self._values,
            MIN_CANDIDATES // 2,
        )
        return Keywords(
            weights={term: rarity[term] / sum(rarity.values()) for term in found},
            bm25={row[0]: row[1] for row in best},
            candidates=[row[0] for row in (*best[: self._wanted], *with_every_term)],
        )

    def matches(self, keywords: Keywords, vector: list[float] | None) -> list[Match]:
        """The best first."""
        similarities, near = self._nearest(vector) if vector else ({}, [])
        files = json.dumps(list({*keywords.candidates, *near}))
        coverage = self._coverage(files, keywords.weights)
        notes = self._passages(files, coverage, similarities)
        if vector:
            digests = {row["digest"] for _, rows in notes.values() for row in rows}
            similarities |= self._vectors.similarities(vector, list(digests - similarities.keys()))
        scorer = _Scorer(similarities, coverage, keywords.bm25)
        matches = [
            match for file, (size, rows) in notes.items() for match in scorer.sections(file, size, rows)
        ]
        return sorted(matches, key=lambda match: -match.score)

    def _nearest(self, vector: list[float]) -> tuple[dict[int, float], list[int]]:
        """Similarities by digest, and the notes of the nearest passages."""
        limit = self._wanted * NEAREST_PER_CANDIDATE
        similarities = self._vectors.nearest(vector, limit, None)
        files = self._files_of(similarities)
        if self._narrowed and len(files) < MIN_CANDIDATES // 2:  # the filter hid most, so look inside it
            inside = self._query(
                f"""SELECT digest FROM files
                CROSS JOIN passages ON passages.id BETWEEN first_passage AND last_passage
                WHERE {self._where}""",
                *self._values,
            )
            similarities = self._vectors.similarities(vector, [row[0] for row in inside], limit)
            files = self._files_of(similarities)
        return similarities, files

    def _files_of(self, similarities: dict[int, float]) -> list[int]:
        rows = self._query(
            f"""SELECT DISTINCT files.id FROM json_each(?) AS near
            CROSS JOIN passages ON passages.digest = near.value
            CROSS JOIN sections ON sections.id = document CROSS JOIN files ON files.id = file
            WHERE {self._where} LIMIT ?""",
            json.dumps(list(similarities)),
            *self._values,
            self._wanted + MIN_CANDIDATES // 2,
        )
        return [row[0] for row in rows]

    def _coverage(self, files: str, weights: dict[str, float]) -> dict[int, float]:
        coverage: dict[int, float] = defaultdict(float)
        for term, weight in weights.items():
            ((holding,),) = self._query(
                """SELECT json_group_array(passage_words.rowid) FROM json_each(?) AS wanted
                CROSS JOIN files ON files.id = wanted.value CROSS JOIN passage_words
                WHERE passage_words MATCH ? AND passage_words.rowid BETWEEN first_passage AND last_passage""",
                files,
                term,
            )
            for passage in json.loads(holding):
                coverage[passage] += weight
        return coverage

    def _passages(
        self, files: str, coverage: dict[int, float], similarities: dict[int, float]
    ) -> dict[int, tuple[int, list[sqlite3.Row]]]:
        """For each note, how many passages it has, and those that are worth scoring."""
        spans = self._query(
            "SELECT id, first_passage, last_passage FROM files WHERE id IN (SELECT value FROM json_each(?))",
            files,
        )
        wanted = sorted(coverage, key=lambda passage: -coverage[passage])[: self._wanted * SAMPLED_PASSAGES]
        for _, first, last in spans:
            wanted += range(first, last + 1, (last - first) // SAMPLED_PASSAGES + 1)
        rows = self._query(
            """SELECT passages.id, document, label, passages.digest, file FROM passages
            CROSS JOIN sections ON sections.id = document
            WHERE passages.id IN (SELECT value FROM json_each(?))
            OR passages.digest IN (SELECT value FROM json_each(?))""",
            json.dumps(wanted),
            json.dumps(list(similarities)),
        )
        notes: dict[int, tuple[int, list[sqlite3.Row]]] = {
            file: (last - first + 1, []) for file, first, last in spans
        }
        for row in rows:
            if row["file"] in notes:
                notes[row["file"]][1].append(row)
        return {file: note for file, note in notes.items() if note[1]}


class _Scorer:
    def __init__(
        self, similarities: dict[int, float], coverage: dict[int, float], bm25: dict[int, float]
    ) -> None:
        self._similarities = similarities
        self._coverage = coverage
        self._bm25 = bm25
        self._closest = max(similarities.values(), default=0.0)

    def sections(self, file: int, size: int, rows: list[sqlite3.Row]) -> list[Match]:
        passages = [self._match(row) for row in rows]
        by_section: dict[int, Match] = {}
        for match in sorted(passages, key=lambda match: -match.score):
            if match.coverage or (match.similarity or 0) >= MIN_SIMILARITY:
                by_section.setdefault(match.section, match)
        found = list(by_section.values())
        lead = found and self._note_score(file, size, passages) - found[0].score
        return [
            Match(
                match.section,
                match.score + (lead or 0) - REPEAT_HANDICAP * place,
                match.similarity,
                match.coverage,
            )
            for place, match in enumerate(found)
        ]

    def _match(self, row: sqlite3.Row) -> Match:
        similarity, coverage = self._similarities.get(row["digest"]), self._coverage.get(row["id"], 0.0)
        score = self._closeness(similarity, coverage) + SECTION_COVERAGE_WEIGHT * coverage
        return Match(row["document"], score - CARD_HANDICAP * (row["label"] == CARD), similarity, coverage)

    def _note_score(self, file: int, size: int, passages: list[Match]) -> float:
        closeness = [self._closeness(match.similarity, match.coverage) for match in passages]
        # The cosine to the mean of its vectors, whose length follows from how alike they usually are.
        whole = fmean(closeness) / math.sqrt(KINSHIP + (1 - KINSHIP) / size)
        return (
            BEST_PASSAGE_WEIGHT * max(closeness)
            + WHOLE_NOTE_WEIGHT * whole
            + BM25_WEIGHT * self._bm25.get(file, 0.0)
            + COVERAGE_WEIGHT * max(match.coverage for match in passages) ** 3
            - LENGTH_WEIGHT * math.log(size)
        )

    def _closeness(self, similarity: float | None, coverage: float) -> float:
        """A passage that awaits its vector is taken to be as close as the closest, if its words match."""
        return self._closest * coverage if similarity is None else similarity
