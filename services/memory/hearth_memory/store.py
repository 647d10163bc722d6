"""Takes messages in, and lists them beside the facts."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import tzinfo

from hearth_common.callers import Caller
from hearth_common.database import Database
from hearth_common.errors import NotFoundError
from hearth_common.search import passages
from hearth_common.wire.base import MAX_SQLITE_INTEGER
from hearth_common.wire.memory import OWNER, Category, Kind, Memory, Message, State, Withdrawal
from hearth_memory import indexing
from hearth_memory.facts.quotes import add_quote
from hearth_memory.indexing import SAVED, STATEMENT, WITHDRAWN
from hearth_memory.statements import to_keep

IMPORTED = "imported"
SAID_HERE = ("typed", "spoken", "client", SAVED)
SHORT_QUEUE = 64  # passages; a longer one is an import, which no turn waits for


@dataclass(frozen=True)
class Listing:
    """Any of the last three narrows it to facts."""

    kind: Kind | None = None
    state: State | None = None
    conversation: str | None = None
    category: Category | None = None
    entity: int | None = None
    pinned: bool | None = None


class MessageStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        with database.transaction() as connection, passages.adding(connection):
            query = "SELECT * FROM messages WHERE id > (SELECT coalesce(max(message), 0) FROM places)"
            for message in connection.execute(query):  # those of an earlier format
                _take_in(connection, message)

    def add(self, messages: Sequence[Message]) -> list[int]:
        """Stores all or none, and returns the ids of those that were not there yet."""
        with self._database.transaction() as connection:
            return add_messages(connection, messages)

    def withdraw(self, withdrawal: Withdrawal) -> None:
        """Their facts go, but for those whose words the successor repeats."""
        with self._database.transaction() as connection:
            for (message,) in connection.execute(
                """UPDATE messages SET origin = ? WHERE conversation = ?
                AND source_id IN (SELECT value FROM json_each(?)) RETURNING id""",
                (WITHDRAWN, withdrawal.conversation, json.dumps(withdrawal.source_ids)),
            ).fetchall():
                connection.execute(
                    """UPDATE OR IGNORE quotes SET message = messages.id FROM messages
                    WHERE message = ? AND conversation = ? AND source_id = ?
                    AND instr(messages.text, quotes.text)""",
                    (message, withdrawal.conversation, withdrawal.successor),
                )
                connection.execute("DELETE FROM quotes WHERE message = ?", (message,))
                connection.execute("DELETE FROM unread WHERE message = ?", (message,))

    def by_id(self, kind: Kind, ids: Iterable[int]) -> dict[int, Memory]:
        query = f"SELECT * FROM {kind}_rows WHERE id IN (SELECT value FROM json_each(?))"
        return {row["id"]: Memory(**row) for row in self._database.query(query, json.dumps(list(ids)))}

    def one(self, memory_id: int) -> Memory:
        """A saved fact has the id of the message that holds its words, and comes first."""
        if found := self.by_id("fact", [memory_id]) or self.by_id("message", [memory_id]):
            return found[memory_id]
        raise NotFoundError(f"There is no memory {memory_id}. `hearth memory list` shows them.")

    def last(self) -> Memory:
        """The owner's latest message, or the fact if it was saved as one."""
        query = f"""SELECT iif(origin = '{SAVED}', (SELECT fact FROM quotes WHERE message = messages.id), id)
            FROM messages WHERE lower(speaker) = ? ORDER BY id DESC LIMIT 1"""
        for (memory_id,) in self._database.query(query, OWNER):
            return self.one(memory_id)
        raise NotFoundError("Nothing of yours is remembered.")

    def newest(self, only: Listing, limit: int, before: int | None, caller: Caller) -> list[Memory]:
        common = f"""id < ?1 AND (?3 IS NULL OR state = ?3) AND {_seen_by(caller)}
            AND {"?4 IS NULL" if only.conversation is None else "conversation = ?4"}"""
        values = (before or MAX_SQLITE_INTEGER, limit, only.state, only.conversation)
        rows = []
        if only.kind != "message":
            rows += self._database.query(
                f"""SELECT * FROM fact_rows WHERE {common} AND (?5 IS NULL OR category = ?5)
                AND (?6 IS NULL OR
                    id IN (SELECT fact FROM mentions JOIN quotes ON quotes.id = quote WHERE entity = ?6)
                ) AND {({None: "1", True: "pinned", False: "NOT pinned"})[only.pinned]}
                ORDER BY id DESC LIMIT ?2""",
                *values,
                only.category,
                only.entity,
            )
        if only.kind != "fact" and (only.category, only.entity, only.pinned) == (None, None, None):
            query = (
                f"SELECT * FROM message_rows WHERE {common} AND origin != '{SAVED}' ORDER BY id DESC LIMIT ?2"
            )
            rows += self._database.query(query, *values)
        return [Memory(**row) for row in sorted(rows, key=lambda row: -row["id"])[:limit]]

    def just_told(self, except_conversation: str | None) -> bool:
        """Whether a statement from another conversation is in a short queue for its vector."""
        ((waiting,),) = self._database.query(
            """SELECT NOT EXISTS (SELECT 1 FROM vector_work LIMIT 1 OFFSET ?) AND EXISTS (
                SELECT 1 FROM vector_work CROSS JOIN passages USING (digest)
                CROSS JOIN messages ON messages.id = document WHERE instr(label, ?) AND conversation IS NOT ?
            )""",
            SHORT_QUEUE,
            STATEMENT,
            except_conversation,
        )
        return bool(waiting)

    def ever_stored(self) -> int:
        """An upper bound on the number of messages that takes no counting."""
        return int(self._database.query("SELECT coalesce(max(id), 0) FROM messages")[0][0])

    def counts(self, caller: Caller) -> tuple[int, int]:
        """All messages and facts, and the messages that await a vector."""
        seen = _seen_by(caller)
        ((total, pending),) = self._database.query(
            f"""SELECT (SELECT count(*) FROM message_rows WHERE {seen} AND origin != '{SAVED}')
                + (SELECT count(*) FROM fact_rows WHERE {seen}), count(*)
            FROM message_rows WHERE {seen} AND id IN (SELECT document FROM unembedded_documents)"""
        )
        return total, pending


def add_messages(connection: sqlite3.Connection, messages: Sequence[Message]) -> list[int]:
    added = []
    with passages.adding(connection):
        for message in messages:
            for row in connection.execute(
                """INSERT INTO messages (conversation, source_id, speaker, origin, text, at, private)
                VALUES (:conversation, :id, :speaker, :origin, :text, :at, :private)
                ON CONFLICT DO NOTHING RETURNING *""",
                message.model_dump(mode="json"),
            ).fetchall():
                _take_in(connection, row)
                added.append(row["id"])
    return added


def in_zone(messages: Sequence[Message], timezone: tzinfo | None) -> Sequence[Message]:
    """Gives the owner's offset to each time that has none."""
    for message in messages:
        if message.at.tzinfo is None:
            message.at = message.at.replace(tzinfo=timezone).astimezone(timezone)
    return messages


def _seen_by(caller: Caller) -> str:
    return "1" if caller.is_owner else f"NOT private AND state != 'forgotten' AND origin != '{WITHDRAWN}'"


def _take_in(connection: sqlite3.Connection, message: sqlite3.Row) -> None:
    """What the owner asks to have kept is a fact at once, with no model."""
    statements, origin = indexing.statements_of(message), message["origin"]
    indexing.place(connection, message)
    indexing.add_passages(connection, message, statements)
    is_owners = message["speaker"].lower() == OWNER
    if origin == SAVED:
        add_quote(connection, message["id"], statements[0], saved=True, fact_id=message["id"])
    elif is_owners and origin in SAID_HERE:
        for words in filter(None, map(to_keep, statements)):
            add_quote(connection, message["id"], words, saved=True)
    if statements and is_owners and origin in (*SAID_HERE, IMPORTED):
        connection.execute("INSERT INTO unread VALUES (?, ?)", (message["id"], origin != IMPORTED or None))
