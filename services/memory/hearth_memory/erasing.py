"""The owner's erasures. They cannot be undone, and they reach the indexes and the files on disk."""

import sqlite3
from datetime import UTC, datetime
from pathlib import Path

from hearth_common.backups import backups_since
from hearth_common.database import Database
from hearth_common.echoes import ERASED, Echoes
from hearth_common.search.indexer import Indexer
from hearth_common.search.keywords import phrase_of, terms_of
from hearth_common.tasks import Worker, in_thread
from hearth_common.text import sentences_of
from hearth_common.wire.memory import ASSISTANT, OWNER, Erased, EraseRequest, Erasure, Rewording
from hearth_memory import indexing
from hearth_memory.facts.quotes import wording_of
from hearth_memory.store import MessageStore

SCRUB_PATIENCE_SECONDS = 300


class Eraser:
    def __init__(self, home: Path, database: Database, messages: MessageStore, indexer: Indexer) -> None:
        self._home = home
        self._database = database
        self._messages = messages
        self._indexer = indexer
        self.worker = Worker(self._scrub)

    async def erase(self, request: EraseRequest) -> Erased:
        """A conversation need not be in memory: its chat may hold what was never delivered."""
        times = await in_thread(self._erase, request)
        await self._scrubbed()
        backups = backups_since(self._home, min(map(datetime.fromisoformat, times))) if times else []
        return Erased(erased=len(times), backups=list(map(str, backups)))

    async def reword(self, rewordings: list[Rewording]) -> None:
        await in_thread(self._reword, rewordings)
        await self._scrubbed()

    def for_the_agent(self) -> list[Erasure]:
        return [
            Erasure.model_validate_json(erasure).model_copy(update={"number": number})
            for number, erasure in self._database.query("SELECT * FROM erasures ORDER BY number")
        ]

    def done_by_the_agent(self, last: int) -> None:
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM erasures WHERE number <= ?", (last,))
        self._database.scrub()

    def _erase(self, request: EraseRequest) -> list[str]:
        """When each message that it touched was said."""
        with self._database.transaction() as connection:
            if request.all:
                _note(connection, Erasure(all_before=datetime.now(UTC)))
                connection.execute("DELETE FROM entities")
                return [at for (at,) in connection.execute("DELETE FROM messages RETURNING at")]
            if request.conversation:
                query = "DELETE FROM messages WHERE conversation = ? RETURNING id, at"
                gone = connection.execute(query, (request.conversation,)).fetchall()
                _note(
                    connection,
                    Erasure(conversation=request.conversation, message_ids=[row[0] for row in gone]),
                )
                return [row["at"] for row in gone]
            memory = self._messages.last() if request.id is None else self._messages.one(request.id)
            if memory.kind == "message":
                return [_take_out(connection, memory.id, [])]
            return [_take_out(connection, *each) for each in _sayings_of(connection, memory.id).items()]

    def _reword(self, rewordings: list[Rewording]) -> None:
        with self._database.transaction() as connection:
            for each in rewordings:
                query = "SELECT * FROM messages WHERE conversation = ? AND source_id = ?"
                for message in connection.execute(query, (each.conversation, each.source_id)).fetchall():
                    _rewrite(connection, message, each.text)

    async def _scrubbed(self) -> None:
        """Without the embedder the vectors cannot be opened. They go when it is back; the rest goes now."""
        if self._database.query("SELECT 1 FROM scrubs LIMIT 1"):
            await in_thread(self._scrub_text)
            self.worker.wake()
            await self.worker.finish(SCRUB_PATIENCE_SECONDS)

    def _scrub_text(self) -> None:
        with self._database.transaction() as connection:  # until then, FTS5 only notes that words are deleted
            connection.execute("INSERT INTO passage_words (passage_words) VALUES ('optimize')")
        self._database.scrub()

    async def _scrub(self) -> None:
        if last := self._database.query("SELECT max(number) FROM scrubs")[0][0]:
            await self._indexer.drop_unused()
            await in_thread(self._scrub_text)
            await in_thread(self._finish_scrub, last)
            self._indexer.worker.wake()

    def _finish_scrub(self, last: int) -> None:
        with self._database.transaction(durable=False) as connection:
            connection.execute("DELETE FROM scrubs WHERE number <= ?", (last,))


def _sayings_of(connection: sqlite3.Connection, fact: int) -> dict[int, list[str]]:
    """By message, the sentences that state it: its quotes, and the same words where no fact was drawn yet."""
    found: dict[int, list[str]] = {}
    for message, text, wording in connection.execute(
        "SELECT message, text, wording FROM quotes WHERE fact = ?", (fact,)
    ).fetchall():
        found.setdefault(message, []).append(text)
        for document, said in connection.execute(
            """SELECT document, text FROM passage_words CROSS JOIN passages ON id = passage_words.rowid
            WHERE passage_words MATCH ? AND label = ?""",
            (
                " ".join(map(phrase_of, terms_of(text)[-8:])) or '""',
                f"{indexing.said_by(OWNER)} {indexing.STATEMENT}",
            ),
        ).fetchall():
            if wording_of(said) == wording:
                found.setdefault(document, []).append(said)
    return found


def _take_out(connection: sqlite3.Connection, message_id: int, quotes: list[str]) -> str:
    """The sentences that hold these quotes, or with none, all.

    Later replies, and earlier versions of edited messages, lose their echoes of them.
    """
    message = connection.execute("SELECT * FROM messages WHERE id = ?", (message_id,)).fetchone()
    sentences, text = sentences_of(message["text"]), ""
    if quotes and message["origin"] != indexing.SAVED:
        sentences, text = [each for each in sentences if any(q in each for q in quotes)], message["text"]
        for sentence in sentences:
            text = text.replace(sentence, ERASED)
    _rewrite(connection, message, text)
    chat = connection.execute("SELECT * FROM messages WHERE conversation = ?", (message["conversation"],))
    replies, known = [], []
    for row in chat if message["conversation"] else ():
        if row["origin"] == indexing.WITHDRAWN:
            replies.append(row)
        elif row["speaker"].lower() != ASSISTANT:
            known.append(row["text"])
        elif row["id"] > message_id and message["speaker"].lower() != ASSISTANT:
            replies.append(row)
    echoes = Echoes(sentences, known=" ".join(known))
    for reply in replies:
        _rewrite(connection, reply, echoes.taken_from(reply["text"]))
    return str(message["at"])


def _rewrite(connection: sqlite3.Connection, message: sqlite3.Row, text: str) -> None:
    """`text` is the message's own, with sentences taken out."""
    if text == message["text"]:
        return
    lost = [sentence for sentence in sentences_of(message["text"]) if sentence not in text]
    if text.replace(ERASED, "").strip():
        connection.execute("UPDATE messages SET text = ? WHERE id = ?", (text, message["id"]))
        connection.execute(
            "DELETE FROM quotes WHERE message = ? AND NOT instr(?, text)", (message["id"], text)
        )
        indexing.reindex(connection, message["id"])
    else:
        connection.execute("DELETE FROM messages WHERE id = ?", (message["id"],))
        lost = []
    conversation, source_id = message["conversation"], message["source_id"]
    _note(
        connection,
        Erasure(conversation=conversation, source_id=source_id, message_ids=[message["id"]], words=lost),
    )


def _note(connection: sqlite3.Connection, erasure: Erasure) -> None:
    connection.execute("INSERT INTO erasures VALUES (NULL, ?)", (erasure.model_dump_json(),))
    if erasure.message_ids or erasure.all_before:
        connection.execute("INSERT INTO scrubs VALUES (NULL)")
