"""Draws facts from the owner's messages in the background: files each statement, then compares it."""

import sqlite3

import numpy as np

from hearth_common.clients import ModelClient
from hearth_common.database import Database
from hearth_common.search.indexer import Indexer
from hearth_common.tasks import Worker, in_thread
from hearth_common.wire.memory import Drawing
from hearth_memory import indexing
from hearth_memory.facts import entities
from hearth_memory.facts.comparing import Comparer
from hearth_memory.facts.judge import Filing, Judge
from hearth_memory.facts.quotes import add_quote, wording_of
from hearth_memory.facts.store import FactStore
from hearth_memory.statements import is_passing, to_keep

ROUND = 30  # messages. Each kind of question has its own examples, which the model reads once a round
STATEMENTS_READ = 8  # of one message
READ_CHARACTERS = 400
MIN_SUBJECT_SIMILARITY = 0.15  # below it, the model has copied an example
GUESSED_SECONDS = 4.0
OF_AN_IMPORT = 2


class Drawer:
    def __init__(self, database: Database, facts: FactStore, indexer: Indexer, models: ModelClient) -> None:
        self._database = database
        self._facts = facts
        self._indexer = indexer
        self._models = models
        self._judge = Judge(models)
        self._comparer = Comparer(database, indexer, models, self._judge)
        self.worker = Worker(self._catch_up)

    async def start(self, *, imported: bool) -> None:
        if imported:
            await in_thread(self.want_imports, wanted=True)
        await self._models.run_now()
        self.worker.wake()

    def want_imports(self, *, wanted: bool) -> None:
        with self._database.transaction() as connection:
            values = (OF_AN_IMPORT, None) if wanted else (None, OF_AN_IMPORT)
            connection.execute("UPDATE unread SET wanted = ? WHERE wanted IS ?", values)

    def state(self) -> Drawing:
        ((waiting, offered, each),) = self._database.query(
            """SELECT count(wanted) + (
                SELECT count(DISTINCT message) FROM quotes WHERE NOT compared AND category NOT NULL
            ), count(*) - count(wanted), (SELECT seconds / messages FROM reading_time) FROM unread"""
        )
        return Drawing(
            waiting=waiting,
            waiting_seconds=round(waiting * (each or GUESSED_SECONDS)),
            offered=offered,
            offered_seconds=round(offered * (each or GUESSED_SECONDS)),
            importing=bool(
                self._database.query("SELECT 1 FROM unread WHERE wanted = ? LIMIT 1", OF_AN_IMPORT)
            ),
            measured=bool(each),
            problem=self.worker.problem,
        )

    async def _catch_up(self) -> None:
        query = "SELECT message FROM unread WHERE wanted NOT NULL ORDER BY wanted, message LIMIT 1"
        while self._database.query(query) or self._comparer.next_quote():
            read, seconds = 0, self._judge.seconds
            while read < ROUND and (unread := self._database.query(query)):
                await self._read(unread[0][0])
                read += 1
            while quote := self._comparer.next_quote():
                await self._comparer.compare(quote)
            await in_thread(self._end_round, read, self._judge.seconds - seconds)

    async def _read(self, message_id: int) -> None:
        filings: dict[str, Filing | None] = {}
        for statement in self._statements_of(message_id):
            is_noise = is_passing(statement) or len(statement) > READ_CHARACTERS
            if len(filings) < STATEMENTS_READ and (not is_noise or self._is_saved(message_id, statement)):
                filings[statement] = self._filed_before(statement) or await self._filing_of(statement)
        await in_thread(self._store, message_id, filings)
        self._indexer.worker.wake()

    def _statements_of(self, message_id: int) -> list[str]:
        messages = self._database.query(
            "SELECT * FROM messages WHERE id = ? AND origin != ?", message_id, indexing.WITHDRAWN
        )
        return [to_keep(each) or each for message in messages for each in indexing.statements_of(message)]

    def _is_saved(self, message_id: int, statement: str) -> bool:
        query = "SELECT 1 FROM quotes WHERE message = ? AND wording = ?"
        return bool(self._database.query(query, message_id, wording_of(statement)))

    def _filed_before(self, statement: str) -> Filing | None:
        query = "SELECT category, subcategory FROM quotes WHERE wording = ? AND category NOT NULL LIMIT 1"
        return next(
            (Filing(row[0], row[1], {}) for row in self._database.query(query, wording_of(statement))), None
        )

    async def _filing_of(self, statement: str) -> Filing | None:
        filing = await self._judge.filing_of(statement[:READ_CHARACTERS])
        if filing and filing.subject:
            subject, said = np.array((await self._models.embed([filing.subject, statement])).embeddings)
            if subject @ said < MIN_SUBJECT_SIMILARITY * np.linalg.norm(subject) * np.linalg.norm(said):
                return Filing(filing.category, None, filing.names)
        return filing

    def _store(self, message_id: int, filings: dict[str, Filing | None]) -> None:
        """Words that were erased while the model read them leave nothing."""
        with self._database.transaction(durable=False) as connection:
            connection.execute("DELETE FROM unread WHERE message = ?", (message_id,))
            remaining = self._statements_of(message_id)
            filed = {text: filing for text, filing in filings.items() if filing and text in remaining}
            for text, filing in filed.items():
                _file(connection, add_quote(connection, message_id, text), filing)
            if filed:
                indexing.reindex(connection, message_id)

    def _end_round(self, messages: int, seconds: float) -> None:
        with self._database.transaction(durable=False) as connection:
            connection.execute(
                "UPDATE reading_time SET messages = messages + ?, seconds = seconds + ?", (messages, seconds)
            )
        self._facts.prune()


def _file(connection: sqlite3.Connection, quote: sqlite3.Row, filing: Filing) -> None:
    """What the owner has filed it under stays."""
    connection.execute(
        """UPDATE quotes SET category = coalesce(category, ?), subcategory = coalesce(subcategory, ?)
        WHERE id = ?""",
        (filing.category, filing.subject, quote["id"]),
    )
    entities.link(connection, quote["id"], quote["text"][:READ_CHARACTERS], filing.names)
