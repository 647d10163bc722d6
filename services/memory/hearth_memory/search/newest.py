"""Puts a newer statement ahead of the one that it seems to correct, whether or not a model has said so."""

from math import inf

import numpy as np
from numpy.typing import NDArray

from hearth_common.database import Database
from hearth_common.echoes import names_and_numbers, stems_of
from hearth_common.search.indexer import Indexer
from hearth_common.search.keywords import phrase_of, terms_of
from hearth_common.wire.memory import OWNER
from hearth_memory.facts.changes import change_between, says_it_ended
from hearth_memory.indexing import STATEMENT, said_by
from hearth_memory.search.hit import Hit, Match, load_hits
from hearth_memory.search.pool import IN_SCOPE, Scope
from hearth_memory.search.question import Question

CORRECTED = 3  # of the best hits
RIVALS = 12
RIVALS_IF_NOT_OWNER = 5  # other people's messages change places only among the best
MENTIONS = 200
FOLLOWERS = 6
MAX_TERMS = 12
MAX_GAP = 6.0
PLAIN_SIMILARITY = 0.5

Units = dict[int, NDArray[np.float64]]


class Corrections:
    def __init__(self, database: Database, indexer: Indexer) -> None:
        self._database = database
        self._indexer = indexer

    def newest_first(
        self, question: Question, hits: list[Hit], scope: Scope
    ) -> tuple[list[Hit], dict[int, Hit]]:
        """Also gives, by passage, the hit that each corrected one has made way for."""
        if not hits or question.period:  # then it is the past that is asked for
            return hits, {}
        known = {hit.message for hit in hits[:RIVALS]}
        rivals = hits[:RIVALS] + [
            each for each in self._followers(question, hits, scope) if each.message not in known
        ]
        vectors = self._indexer.stored([digest for hit in rivals for digest in hit.digests])
        units = {digest: np.array(vector) / np.linalg.norm(vector) for digest, vector in vectors.items()}
        ordered: dict[int, Hit] = {}
        made_way: dict[int, Hit] = {}
        for place, hit in enumerate(hits):
            line = [hit]
            among = rivals if hit.speaker.lower() == OWNER else hits[:RIVALS_IF_NOT_OWNER]
            while place < CORRECTED and (newer := _corrector(question, line[-1], among, units)):
                line.append(newer)
            made_way |= {older.passage: line[-1] for older in line[:-1]}
            for each in reversed(line):
                ordered.setdefault(each.passage, each)
        return list(ordered.values()), made_way

    def _followers(self, question: Question, hits: list[Hit], scope: Scope) -> list[Hit]:
        """What the question does not find: a fact's successors, and the likes of "we left Alder"."""
        passages = [each for hit in hits[:CORRECTED] for each in self._successors(hit, scope)]
        best = hits[0]
        terms = [term for term in terms_of(best.text) if term not in question.terms][:MAX_TERMS]
        if terms and best.is_statement and best.speaker.lower() == OWNER:
            rows = self._database.query(
                f"""SELECT passages.id, passages.text FROM (
                    SELECT rowid AS id FROM passage_words WHERE passage_words MATCH ?1 AND rowid > ?5
                    ORDER BY rowid DESC LIMIT {MENTIONS}
                ) CROSS JOIN passages USING (id) CROSS JOIN messages ON messages.id = document
                WHERE label = ?6 AND {IN_SCOPE}""",
                " OR ".join(map(phrase_of, terms)),
                *scope.values,
                best.passage,
                f"{said_by(OWNER)} {STATEMENT}",
            )
            ending = [row for row in rows if says_it_ended(row["text"])]
            ending.sort(key=lambda row: -len(stems_of(row["text"]) & stems_of(best.text)))
            passages += [row["id"] for row in ending[:FOLLOWERS]]
        unmatched = Match(score=best.score - MAX_GAP, similarity=None, coverage=0)
        return load_hits(self._database, dict.fromkeys(passages, unmatched)) if passages else []

    def _successors(self, hit: Hit, scope: Scope) -> list[int]:
        rows = hit.replaced_by and self._database.query(
            f"""WITH RECURSIVE line (id) AS (
                SELECT ?1 UNION SELECT replaced_by FROM facts JOIN line USING (id)
            ) SELECT max(passages.id) FROM line CROSS JOIN quotes ON fact = line.id
            CROSS JOIN messages ON messages.id = message CROSS JOIN passages ON document = message
            WHERE instr(passages.text, substr(quotes.text, 1, 100)) AND {IN_SCOPE} GROUP BY fact""",
            hit.replaced_by,
            *scope.values,
        )
        return [row[0] for row in rows or ()]


def _corrector(question: Question, old: Hit, rivals: list[Hit], units: Units) -> Hit | None:
    best, best_odds = None, 0.0
    for new in rivals if old.is_statement else ():
        if (
            new.when > old.when
            and new.speaker == old.speaker
            and new.is_statement
            and new.state != "forgotten"
        ):
            others = [each.score for each in rivals if each.message not in (old.message, new.message)]
            odds = _odds(
                question, old, new, _similarity(old, new, units), new.score - max(others, default=-inf)
            )
            best, best_odds = (new, odds) if odds >= best_odds else (best, best_odds)
    return best


def _similarity(old: Hit, new: Hit, units: Units) -> float:
    """Without vectors, the share of their words that they have in common stands in."""
    pairs = [(old.digests[place], new.digests[place]) for place in (0, -1)]
    shared, either = stems_of(old.text) & stems_of(new.text), stems_of(f"{old.text} {new.text}")
    cosines = [float(units[a] @ units[b]) for a, b in pairs if a in units and b in units]
    return max(cosines, default=2 * len(shared) / (len(either) + len(shared) or 1))


def _odds(question: Question, old: Hit, new: Hit, similarity: float, lead: float) -> float:
    """The log odds that the newer is the better answer. `lead` is its score over the best of the others.

    The weights are a logistic fit to the tuning sequences of `bench/memory`, rounded.
    """
    change, before, after = change_between(old.text, new.text), stems_of(old.text), stems_of(new.text)
    only_old = stems_of(" ".join(question.terms)) & before - after
    if only_old & names_and_numbers(old.text) and not change.ends:  # the old one is asked for by name
        return -inf
    if old.wording == new.wording or (old.replaced_by and old.replaced_by == new.fact):
        return inf
    misses = bool(only_old) and not change.ends
    odds = (
        -4.2
        + 7.4 * min(similarity, 0.6)
        - 0.2 * min(old.score - new.score, MAX_GAP)
        + 0.8 * min(max(lead, -1.5), 3)
        + 1.2 * bool(before & after)
        + 1.8 * change.ends
        + 0.6 * change.other_value
        + 0.4 * change.present
        + 0.3 * change.flips
        - 1.3 * change.adds
        - 1.1 * (change.holds_many and not change.ends)
        - 1.7 * misses
        - change.other_thing * (1.4 + 1.6 * bool(only_old))
    )
    is_plain = (
        change.is_plain_update and before & after and (change.other_value or similarity >= PLAIN_SIMILARITY)
    )
    return max(odds, 0) if is_plain and not misses else odds
