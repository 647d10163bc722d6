"""Hearth's own export: a JSON array of a header, then every message, fact and entity."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from hearth_common.database import Database
from hearth_common.wire.base import Wire
from hearth_common.wire.memory import Category, EntityKind, Id, Message, Name
from hearth_memory import indexing
from hearth_memory.facts import entities, quotes
from hearth_memory.store import add_messages

HEADER = {"format": "hearth-memory", "version": 1}
PAGE = 1000


class MessageEntry(Message):
    kind: Literal["message"] = "message"
    read: bool = False
    """For facts, by the model."""
    forgetting: Id | None = None


class QuoteEntry(Wire):
    conversation: str
    source_id: str
    text: str = Field(min_length=1)
    category: Category | None = None
    subcategory: Name | None = None


class FactEntry(Wire):
    kind: Literal["fact"] = "fact"
    id: Id
    saved: bool = False
    pinned: bool = False
    archived: bool = False
    replaced_by: Id | None = None
    forgetting: Id | None = None
    quotes: list[QuoteEntry]


class EntityEntry(Wire):
    kind: Literal["entity"] = "entity"
    name: Name
    type: EntityKind
    aliases: list[Name]


Entry = MessageEntry | FactEntry | EntityEntry
ENTRY: TypeAdapter[Entry] = TypeAdapter(Annotated[Entry, Field(discriminator="kind")])


def exported(database: Database) -> Iterator[str]:
    yield f"[{json.dumps(HEADER)}"
    for table, entry_of in (("messages", _message), ("facts", _fact), ("entities", _entity)):
        after = 0
        while rows := database.query(f"SELECT * FROM {table} WHERE id > ? ORDER BY id LIMIT ?", after, PAGE):
            yield "".join(f",\n{entry_of(database, row).model_dump_json()}" for row in rows)
            after = rows[-1]["id"]
    yield "]\n"


def _message(database: Database, row: sqlite3.Row) -> Entry:
    read = not database.query("SELECT 1 FROM unread WHERE message = ?", row["id"])
    return MessageEntry(**dict(row) | {"id": row["source_id"], "read": read})


def _fact(database: Database, row: sqlite3.Row) -> Entry:
    said = database.query(
        """SELECT conversation, source_id, quotes.text, category, subcategory FROM quotes
        JOIN messages ON messages.id = message WHERE fact = ? ORDER BY quotes.id""",
        row["id"],
    )
    return FactEntry(**row, quotes=[QuoteEntry(**each) for each in said])


def _entity(database: Database, row: sqlite3.Row) -> Entry:
    names = database.query("SELECT name FROM live_aliases WHERE entity = ?", row["id"])
    return EntityEntry(name=row["name"], type=row["kind"], aliases=[name for (name,) in names])


class Restorer:
    """Brings in one file. What is known of a message that the model has read here already stays as it is."""

    def __init__(self) -> None:
        self._ids: dict[int, int] = {}
        """Those of the file, and what they are here."""
        self._successors: dict[int, int] = {}
        self._new: set[int] = set()

    def take(self, connection: sqlite3.Connection, entries: Iterable[Entry]) -> int:
        added = 0
        for entry in entries:
            if isinstance(entry, MessageEntry):
                added += self._take_message(connection, entry)
            elif isinstance(entry, FactEntry):
                self._take_fact(connection, entry)
            else:
                self._take_entity(connection, entry)
        return added

    def _take_message(self, connection: sqlite3.Connection, entry: MessageEntry) -> int:
        for message in (added := add_messages(connection, [entry])):
            self._new.add(message)
            forgetting = entry.forgetting and self._id(connection, entry.forgetting)
            connection.execute("UPDATE messages SET forgetting = ? WHERE id = ?", (forgetting, message))
            connection.execute("DELETE FROM unread WHERE message = ? AND ?", (message, entry.read))
        return len(added)

    def _take_fact(self, connection: sqlite3.Connection, entry: FactEntry) -> None:
        query = "SELECT id FROM messages WHERE conversation = ? AND source_id = ? AND instr(text, ?)"
        for quote in entry.quotes:
            for (message,) in connection.execute(
                query, (quote.conversation, quote.source_id, quote.text)
            ).fetchall():
                wording = quotes.wording_of(quote.text)
                own = "SELECT 1 FROM quotes WHERE message = ? AND wording = ?"
                if message in self._new or not connection.execute(own, (message, wording)).fetchone():
                    self._attach(connection, entry, quote, message, wording)

    def _attach(
        self, connection: sqlite3.Connection, entry: FactEntry, quote: QuoteEntry, message: int, wording: int
    ) -> None:
        fact = self._id(connection, entry.id)
        forgetting = entry.forgetting and self._id(connection, entry.forgetting)
        connection.execute("DELETE FROM quotes WHERE message = ? AND wording = ?", (message, wording))
        connection.execute(
            "INSERT OR IGNORE INTO facts VALUES (?, ?, ?, ?, NULL, ?)",
            (fact, entry.saved, entry.pinned, entry.archived, forgetting),
        )
        connection.execute(
            "INSERT INTO quotes VALUES (NULL, ?, ?, ?, ?, ?, ?, 1)",
            (fact, message, quote.text, wording, quote.category, quote.subcategory),
        )
        indexing.reindex(connection, message)
        if entry.replaced_by and entry.replaced_by != entry.id:
            self._successors[fact] = entry.replaced_by

    def finish(self, connection: sqlite3.Connection) -> None:
        connection.executemany(
            "UPDATE facts SET replaced_by = (SELECT id FROM facts WHERE id = ?) WHERE id = ?",
            [(self._ids.get(successor), fact) for fact, successor in self._successors.items()],
        )
        connection.execute("DELETE FROM entities WHERE id NOT IN (SELECT entity FROM mentions)")

    def _take_entity(self, connection: sqlite3.Connection, entry: EntityEntry) -> None:
        entity = entities.entity_named(connection, entry.name, entry.type, None)
        for alias in entry.aliases:
            entities.add_alias(connection, entity, alias, None)

    def _id(self, connection: sqlite3.Connection, theirs: int) -> int:
        if theirs not in self._ids:
            self._ids[theirs] = quotes.next_id(connection)
        return self._ids[theirs]
