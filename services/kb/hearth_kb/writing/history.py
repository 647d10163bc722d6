"""Every change that Hearth has made to the vault, with each file's bytes before and after."""

import json
import sqlite3
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from hearth_common.callers import Caller
from hearth_common.database import Database
from hearth_common.errors import NotFoundError
from hearth_common.wire.base import MAX_SQLITE_INTEGER
from hearth_common.wire.kb import Change, ChangeDetail, ChangedFile
from hearth_kb.markdown.note import version_of


@dataclass(frozen=True)
class FileChange:
    path: str
    before: bytes | None
    after: bytes | None
    """None for no file."""

    def reversed(self) -> FileChange:
        return FileChange(self.path, self.after, self.before)


@dataclass(frozen=True)
class Plan:
    summary: str
    path: str
    """The note that it is about."""
    files: list[FileChange]
    """That note first. For a move, its old place follows, and then the files that link to it."""
    private: bool
    moved_from: str | None = None
    undoes: int | None = None
    spare_folders: list[str] = field(default_factory=list)
    """To be removed if they end up empty."""
    also: Callable[[sqlite3.Connection, int | None], None] = lambda *_: None
    """Runs in the transaction that finishes the change, and gets its id. If it raises, nothing changes."""


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self, plan: Plan, caller: Caller, new_folders: list[str]) -> int:
        """On disk before any file is touched."""
        by = f"client {caller.client.name}" if caller.client else "assistant" if caller.assistant else "owner"
        row = (datetime.now(UTC).isoformat(), by, caller.client_id, plan.summary, plan.path)
        with self._database.transaction() as connection:
            (change,) = connection.execute(
                """INSERT INTO changes
                (at, by, client, summary, path, moved_from, new_folders, private, undoes)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
                (*row, plan.moved_from, json.dumps(new_folders), plan.private, plan.undoes),
            ).fetchone()
            for file in plan.files:
                versions = (_keep(connection, file.before), _keep(connection, file.after))
                connection.execute(
                    "INSERT INTO changed_files VALUES (?, ?, ?, ?)", (change, file.path, *versions)
                )
        return int(change)

    def finish(self, change: int | None, plan: Plan) -> None:
        with self._database.transaction() as connection:
            plan.also(connection, change)
            connection.execute("UPDATE changes SET finished = 1 WHERE id = ?", (change,))
            connection.execute("UPDATE changes SET path = ? WHERE path = ?", (plan.path, plan.moved_from))
            undone, target = True, plan.undoes
            while target is not None:  # undoing an undo brings the change before it back
                query = "UPDATE changes SET undone = ? WHERE id = ? RETURNING undoes"
                (target,), undone = connection.execute(query, (undone, target)).fetchone(), not undone

    def abandon(self, change: int) -> None:
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM changes WHERE id = ?", (change,))

    def unfinished(self) -> list[int]:
        return [
            row[0] for row in self._database.query("SELECT id FROM changes WHERE NOT finished ORDER BY -id")
        ]

    def newest(self, caller: Caller, path: str | None, limit: int, before: int | None = None) -> list[Change]:
        rows = self._select(
            caller, "(?2 IS NULL OR path = ?2) AND id < ?3", path, before or MAX_SQLITE_INTEGER, limit=limit
        )
        return [Change(**row) for row in rows]

    def public(self, limit: int) -> list[Change]:
        query = "SELECT * FROM changes WHERE finished AND NOT private ORDER BY id DESC LIMIT ?"
        return [Change(**row) for row in self._database.query(query, limit)]

    def get(self, caller: Caller, change: int) -> sqlite3.Row:
        for row in self._select(caller, "id = ?2", change):
            return row
        raise NotFoundError(f"There is no change {change}. GET /v1/kb/history lists them.")

    def detail(self, caller: Caller, change: int) -> ChangeDetail:
        """A client gets the note itself, without those that link to it."""
        row, files = self.get(caller, change), self.files(change)
        shown = files if caller.is_owner else files[: 2 if row["moved_from"] else 1]
        texts = [
            ChangedFile(path=file.path, before=_text(file.before), after=_text(file.after)) for file in shown
        ]
        return ChangeDetail(files=texts, **row)

    def latest_undoable(self, caller: Caller, path: str | None) -> sqlite3.Row:
        for row in self._select(caller, "(?2 IS NULL OR path = ?2) AND NOT undone AND undoes IS NULL", path):
            return row
        raise NotFoundError(f"There is no change to undo{f' in {path}' if path else ''}.")

    def files(self, change: int) -> list[FileChange]:
        rows = self._database.query(
            """SELECT path, (SELECT deflated FROM versions WHERE version = before),
            (SELECT deflated FROM versions WHERE version = after)
            FROM changed_files WHERE change = ? ORDER BY rowid""",
            change,
        )
        return [
            FileChange(path, old and zlib.decompress(old), new and zlib.decompress(new))
            for path, old, new in rows
        ]

    def _select(self, caller: Caller, where: str, *values: object, limit: int = 1) -> list[sqlite3.Row]:
        """A client has only its own changes, and not those to a note that has since been private."""
        return self._database.query(
            f"""SELECT * FROM changes WHERE finished AND (?1 IS NULL OR (client = ?1 AND NOT private))
            AND {where} ORDER BY id DESC LIMIT {limit:d}""",
            caller.client_id,
            *values,
        )


def _text(content: bytes | None) -> str | None:
    return None if content is None else content.decode("utf-8-sig", errors="replace")


def _keep(connection: sqlite3.Connection, content: bytes | None) -> str | None:
    if content is None:
        return None
    version = version_of(content)
    if not connection.execute("SELECT 1 FROM versions WHERE version = ?", (version,)).fetchone():
        connection.execute("INSERT INTO versions VALUES (?, ?)", (version, zlib.compress(content, 3)))
    return version
