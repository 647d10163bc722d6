"""A passage that was found, with what the facts say of it."""

import json
import sqlite3
from collections import defaultdict
from dataclasses import dataclass

from hearth_common.database import Database
from hearth_common.wire.memory import State
from hearth_memory.facts.quotes import wording_of
from hearth_memory.indexing import FILED, STATEMENT, words_of_passage


@dataclass(frozen=True)
class Match:
    score: float
    """Of its message."""
    similarity: float | None
    """Cosine similarity to the question; None while either has no vector."""
    coverage: float
    """The share of the question's terms that it holds."""


@dataclass(frozen=True)
class Hit(Match):
    message: int
    speaker: str
    moment: float
    passage: int
    text: str
    is_statement: bool
    wording: int
    digests: list[int]
    """Of the passage, and of the same words as they were filed."""
    fact: int | None = None
    state: State = "live"
    saved: bool = False
    replaced_by: int | None = None

    @property
    def when(self) -> tuple[float, int]:
        return self.moment, self.message


def load_hits(database: Database, matches: dict[int, Match]) -> list[Hit]:
    """`matches` go by passage, and their order is kept."""
    rows = database.query(
        """SELECT passages.*, speaker, moment FROM json_each(?) CROSS JOIN passages ON passages.id = value
        CROSS JOIN messages ON messages.id = document CROSS JOIN places ON message = document""",
        json.dumps(list(matches)),
    )
    messages = json.dumps(list({row["document"] for row in rows}))
    quotes = _by_message(
        database.query(
            """SELECT message, text, fact, state, saved, replaced_by FROM json_each(?)
            CROSS JOIN quotes ON message = value CROSS JOIN fact_states ON fact_states.id = fact""",
            messages,
        )
    )
    query = """SELECT document AS message, passages.* FROM json_each(?)
        CROSS JOIN passages ON document = value WHERE instr(label, ?)"""
    statements = _by_message(database.query(query, json.dumps(list(quotes)), STATEMENT))
    return [
        _hit(row, matches[row["id"]], quotes[row["document"]], statements[row["document"]]) for row in rows
    ]


def distinct(hits: list[Hit], *, by_message: bool = False) -> list[Hit]:
    """The first of those that say the same, and if so wished, of those from one message."""
    kept, seen = [], set[tuple[str, int]]()
    for hit in hits:
        marks = {(f"by {hit.speaker}", hit.wording), ("message", hit.message if by_message else -hit.passage)}
        marks |= {("fact", hit.fact)} if hit.fact else set()
        if not marks & seen:
            kept.append(hit)
        seen |= marks
    return kept


def _hit(row: sqlite3.Row, match: Match, quotes: list[sqlite3.Row], statements: list[sqlite3.Row]) -> Hit:
    text = words_of_passage(row["text"], row["label"])
    twins = [each for each in statements if _overlap(words_of_passage(each["text"], each["label"]), text)]
    quote = next((dict(each) for each in quotes if _overlap(each["text"], text)), {})
    return Hit(
        **vars(match),
        **{name: quote[name] for name in ("fact", "state", "saved", "replaced_by") if quote},
        message=row["document"],
        speaker=row["speaker"],
        moment=row["moment"],
        passage=row["id"],
        text=text,
        is_statement=STATEMENT in row["label"],
        wording=wording_of(text),
        digests=[each["digest"] for each in sorted(twins, key=lambda each: FILED in each["label"]) or [row]],
    )


def _overlap(one: str, other: str) -> bool:
    """A quote can be part of its sentence, and a long one is several passages."""
    return one in other or other in one


def _by_message(rows: list[sqlite3.Row]) -> dict[int, list[sqlite3.Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["message"]].append(row)
    return grouped
