"""One SQLite database for a service: WAL, numbered migrations, a connection for each thread."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from hearth_common.backups import back_up
from hearth_common.errors import HearthError, StorageError
from hearth_common.salvage import DAMAGED, SUSPECT, Mending, condemn, kind_of, salvage
from hearth_common.search.keywords import indexed_words

BUSY_TIMEOUT_SECONDS = 30

_UNUSABLE = (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_BUSY)


class Database:
    def __init__(self, path: Path | None, migrations: Sequence[str], mending: Mending | None = None) -> None:
        """`migrations[n]` takes the schema from version n to n + 1. A released one never changes.

        Without a path it is held in memory, and is for one thread alone.
        """
        self._path = path
        self._migrations = migrations
        self._local = threading.local()
        self._connections: list[sqlite3.Connection] = []
        try:
            if path is None:
                self._migrate(self._connection())
            else:
                self._open(path, mending or Mending())
        except (sqlite3.DatabaseError, OSError, HearthError) as error:
            self.close()
            raise HearthError(f"Cannot open {path}: {error}. The file was left as it is.") from error

    def query(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        try:
            return self._connection().execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            self._explain(error)
            raise

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """Every commit survives a killed process. A durable one also waits for the disk."""
        try:
            connection = self._connection()
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield connection
        except sqlite3.DatabaseError as error:
            self._explain(error)
            raise

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """This thread's queries all see the same state."""
        with self._connection() as connection:
            connection.execute("BEGIN")
            yield

    def scrub(self) -> None:
        """Deleted rows are overwritten in the database, but their old pages stay in its log until this."""
        self.query("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        while self._connections:
            self._connections.pop().close()

    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            connection = self._local.connection = _connect(self._path)
            self._connections.append(connection)
        return connection

    def _open(self, path: Path, mending: Mending) -> None:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)  # SQLite gives its side files the same mode
        if not path.with_suffix(SUSPECT).exists():
            try:
                return self._bring_up_to_date(path)
            except sqlite3.DatabaseError as error:
                if kind_of(error) not in DAMAGED:
                    raise
                self.close()
                self._local = threading.local()
        salvage(path, self._migrate, _connect, mending)
        return self._bring_up_to_date(path)

    def _bring_up_to_date(self, path: Path) -> None:
        connection = self._connection()
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if 0 < version < len(self._migrations):
            back_up(connection, path, version)
        if version <= len(self._migrations):
            connection.execute("PRAGMA journal_mode = WAL")
        self._migrate(connection)

    def _migrate(self, connection: sqlite3.Connection, up_to: int | None = None) -> None:
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if max(version, up_to or 0) > len(self._migrations):
            raise HearthError("a newer Hearth wrote it, so upgrade this one")
        for number, script in enumerate(self._migrations[version:up_to], start=version + 1):
            connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT;")

    def _explain(self, error: sqlite3.DatabaseError) -> None:
        """Raises for a fault of the disk or the file, and leaves one of the code."""
        kind, path = kind_of(error), self._path
        if path and kind == sqlite3.SQLITE_FULL:
            message = f"The disk that holds {path.parent} is full, so this was not saved. Make room there."
            raise StorageError(message, code="disk_full") from error
        if path and kind in _UNUSABLE:
            message = f"{path} cannot be used: {error}. Check that its disk is connected and has room."
            raise StorageError(message) from error
        if path and kind in DAMAGED:
            raise StorageError(condemn(path), code="damaged") from error


def _connect(path: Path | None) -> sqlite3.Connection:
    connection = sqlite3.connect(
        path or ":memory:", timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
    )
    connection.row_factory = sqlite3.Row
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")
    connection.create_function("indexed_words", 1, indexed_words, deterministic=True)
    return connection
