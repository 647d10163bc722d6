"""Sets a new fact against the live ones like it: a repeat joins them, an update replaces, the rest are added.

Replacing takes both the model and the wording, because a true fact must never be put aside.
"""

import json
import sqlite3
from datetime import datetime

from hearth_common.clients import ModelClient
from hearth_common.database import Database
from hearth_common.search.indexer import Indexer
from hearth_common.tasks import in_thread
from hearth_memory.facts import quotes
from hearth_memory.facts.changes import Change, change_between
from hearth_memory.facts.judge import Judge
from hearth_memory.indexing import FILED, STATEMENT, words_of_passage

CANDIDATES = 12
COMPARED = 3
MAX_CHARACTERS = 400  # a longer text holds several things, and one of them changing does not outdate it
INDEX_PATIENCE_SECONDS = 10
MIN_SIMILARITY = 0.45
# A small model says yes to most pairs, so for it the two must be closer, and the wording must agree.
MIN_SIMILARITY_IF_SMALL = 0.65
SURE, SURE_IF_SMALL = 0.8, 0.5


class Comparer:
    def __init__(self, database: Database, indexer: Indexer, models: ModelClient, judge: Judge) -> None:
        self._database = database
        self._indexer = indexer
        self._models = models
        self._judge = judge

    def next_quote(self) -> sqlite3.Row | None:
        query = "SELECT * FROM quotes WHERE NOT compared AND category NOT NULL ORDER BY id LIMIT 1"
        return next(iter(self._database.query(query)), None)

    async def compare(self, quote: sqlite3.Row) -> None:
        small = (await self._models.role("fast")).small
        for other, similarity in await self._like(quote):
            if not (pair := self._in_order(quote["id"], other)):
                continue
            old, new = pair
            change = change_between(old["text"], new["text"])
            if change.repeats and old["private"] == new["private"]:
                await in_thread(self._settle, quote["id"], other, repeats=True)
            elif _may_replace(change, similarity, small=small) and (
                await self._judge.contradiction(old["text"], new["text"])
                >= (SURE_IF_SMALL if small else SURE)
            ):
                await in_thread(self._settle, quote["id"], other, repeats=False)
        await in_thread(self._mark, quote["id"])

    async def _like(self, quote: sqlite3.Row) -> list[tuple[int, float]]:
        """The closest facts that have been compared already, by their words and their subcategory."""
        await self._indexer.worker.finish(INDEX_PATIENCE_SECONDS)
        closeness: dict[int, float] = {}
        for text, label in ((quote["text"], STATEMENT), (f"{quote['subcategory']}\n{quote['text']}", FILED)):
            if (label == STATEMENT or quote["subcategory"]) and (
                embedded := await self._indexer.embed_query(text)
            ):
                nearest = await in_thread(self._indexer.nearest, embedded.embeddings[0], CANDIDATES, label)
                for row in self._database.query(_QUOTED, json.dumps(list(nearest)), quote["fact"]):
                    if row["text"] in words_of_passage(row["passage"], row["label"]):
                        closeness[row["fact"]] = max(nearest[row["digest"]], closeness.get(row["fact"], 0))
        return sorted(closeness.items(), key=lambda each: -each[1])[:COMPARED]

    def _in_order(self, quote: int, other: int) -> list[sqlite3.Row]:
        """The quote's fact and the other, the older first. Nothing unless both are still live."""
        pair = self._database.query(
            """SELECT * FROM fact_rows WHERE id IN ((SELECT fact FROM quotes WHERE id = ?), ?)
            AND state = 'live' AND length(text) <= ?""",
            quote,
            other,
            MAX_CHARACTERS,
        )
        last = "SELECT max(message), max(id) FROM quotes WHERE fact = ?"
        pair.sort(
            key=lambda row: (datetime.fromisoformat(row["at"]), *self._database.query(last, row["id"])[0])
        )
        return pair if len(pair) == 2 else []

    def _settle(self, quote: int, other: int, *, repeats: bool) -> None:
        with self._database.transaction(durable=False) as connection:
            if pair := [row["id"] for row in self._in_order(quote, other)]:
                if repeats:  # the id of a saved fact has been given out, so the earlier one keeps its own
                    quotes.merge(connection, max(pair), min(pair))
                else:
                    quotes.replace(connection, *pair)

    def _mark(self, quote: int) -> None:
        with self._database.transaction(durable=False) as connection:
            connection.execute("UPDATE quotes SET compared = 1 WHERE id = ?", (quote,))


_QUOTED = """SELECT digest, label, passages.text AS passage, quotes.text, fact FROM json_each(?)
    CROSS JOIN passages ON digest = value CROSS JOIN quotes ON message = document
    CROSS JOIN fact_states ON fact_states.id = fact WHERE fact != ? AND compared AND state = 'live'"""


def _may_replace(change: Change, similarity: float, *, small: bool) -> bool:
    if small or change.other_value:
        return change.is_plain_update and (change.other_value or similarity >= MIN_SIMILARITY_IF_SMALL)
    could_be_both = change.holds_many and not (change.ends or change.present or change.flips)
    return similarity >= MIN_SIMILARITY and not (change.adds or change.other_thing or could_be_both)
