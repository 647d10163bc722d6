"""What a session keeps beside its log: long outputs, attachments, and how to undo its changes to files."""

import json
import sqlite3
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field

from hearth_agent.workspace.snapshots import Version
from hearth_agent.workspace.undo import Change
from hearth_common.database import Database
from hearth_common.errors import NotFoundError
from hearth_common.wire.base import MAX_SQLITE_INTEGER, Wire

Kind = Literal["text", "image"]


class Item(Wire):
    number: int = Field(ge=1, lt=MAX_SQLITE_INTEGER)
    kind: Kind
    content: str


class Belongings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def keep(self, session_id: str, kind: Kind, content: str) -> int:
        with self._database.transaction(durable=False) as connection:
            query = "SELECT coalesce(max(number), 0) + 1 FROM stored WHERE session_id = ?"
            number: int = connection.execute(query, (session_id,)).fetchone()[0]
            insert_item(connection, session_id, Item(number=number, kind=kind, content=content))
        return number

    def item(self, session_id: str, number: int, kind: Kind) -> str:
        query = "SELECT content FROM stored WHERE session_id = ? AND number = ? AND kind = ?"
        for (content,) in self._database.query(query, session_id, number, kind):
            return str(content)
        raise NotFoundError(f"This chat has stored no {kind} with the id {number}.")

    def items(self, session_id: str) -> list[Item]:
        return [
            Item(**row)
            for row in self._database.query("SELECT * FROM stored WHERE session_id = ?", session_id)
        ]

    def begin_changes(self, session_id: str, turn: int) -> int:
        with self._database.transaction(durable=False) as connection:
            row = (session_id, turn, datetime.now(UTC).isoformat())
            return (
                connection.execute("INSERT INTO file_changes VALUES (NULL, ?, ?, ?, NULL)", row).lastrowid
                or 0
            )

    def finish_changes(self, number: int, changes: list[Change]) -> None:
        with self._database.transaction(durable=bool(changes)) as connection:
            connection.execute(
                "UPDATE file_changes SET changes = ? WHERE id = ?", (json.dumps(changes), number)
            )

    def unfinished_changes(self, session_id: str) -> list[int]:
        query = "SELECT id FROM file_changes WHERE session_id = ? AND changes IS NULL"
        return [row[0] for row in self._database.query(query, session_id)]

    def changes(self, session_id: str, turn: int) -> list[Change]:
        query = "SELECT changes FROM file_changes WHERE session_id = ? AND turn = ? ORDER BY id"
        return _parse(self._database.query(query, session_id, turn))

    def changes_since(self, oldest: datetime) -> list[Change]:
        """Of all sessions. It drops the earlier ones."""
        with self._database.transaction(durable=False) as connection:
            connection.execute("DELETE FROM file_changes WHERE at < ?", (oldest.isoformat(),))
        return _parse(self._database.query("SELECT changes FROM file_changes"))


def insert_item(connection: sqlite3.Connection, session_id: str, item: Item) -> None:
    connection.execute(
        "INSERT INTO stored VALUES (?, ?, ?, ?)", (session_id, item.number, item.kind, item.content)
    )


def _parse(rows: list[sqlite3.Row]) -> list[Change]:
    return [
        Change(path, before and Version(*before), after and Version(*after))
        for (changes,) in rows
        for path, before, after in json.loads(changes or "[]")
    ]
