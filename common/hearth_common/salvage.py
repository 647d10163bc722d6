"""A damaged database is set aside, and a new one is made from the rows that can still be read."""

import logging
import shutil
import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from hearth_common import backups
from hearth_common.disk import sync_folder

DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
SUSPECT = ".suspect"
"""The ending of an empty file beside a database, which has the next start salvage it."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Mending:
    derived: Collection[str] = ()
    """Tables that are not copied, because the service fills them again."""
    mend: Callable[[sqlite3.Connection], object] = lambda _: None
    """Makes the rows that were copied agree with each other."""


def salvage(
    path: Path,
    migrate: Callable[[sqlite3.Connection, int | None], None],
    connect: Callable[[Path], sqlite3.Connection],
    mending: Mending,
) -> None:
    """`migrate` takes a database up to that version, or to the latest. A crash here loses nothing."""
    kept, draft = _set_aside(path), path.with_suffix(".draft")
    for leftover in path.parent.glob(f"{draft.name}*"):
        leftover.unlink()
    draft.touch(mode=0o600)
    with (
        closing(connect(draft)) as new,
        closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as old,
    ):
        try:
            old.execute("PRAGMA writable_schema = ON")  # so that a file that was cut short is read too
            version = old.execute("PRAGMA user_version").fetchone()[0]
        except sqlite3.DatabaseError:
            version = 0
        migrate(new, version)
        lacking = _copy_tables(old, new, mending.derived) if version else ["all that it held"]
        migrate(new, None)
        with new:
            new.execute("BEGIN")
            mending.mend(new)
    if lacking:
        kept.with_suffix(".txt").write_text(_report(path, kept, lacking), encoding="utf-8")
    for side_file in _side_files(path):
        side_file.unlink(missing_ok=True)
    draft.replace(path)
    sync_folder(path.parent)
    path.with_suffix(SUSPECT).unlink(missing_ok=True)
    whole = f"{path} was damaged, and has been rebuilt with nothing lost. The damaged file is {kept}."
    log.warning(_report(path, kept, lacking) if lacking else whole)


def kind_of(error: sqlite3.DatabaseError) -> int:
    """The primary result code. An error that Python's module raises itself has none."""
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def is_sound(path: Path) -> bool:
    """Reads every page."""
    try:
        with closing(sqlite3.connect(path)) as database:
            return bool(database.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")
    except sqlite3.DatabaseError as error:
        return kind_of(error) not in DAMAGED


def condemn(path: Path) -> str:
    """Has the next start salvage it, and returns what to tell the owner."""
    with suppress(OSError):
        path.with_suffix(SUSPECT).touch()
    return f"{path} is damaged. Restart Hearth, which sets it aside and rebuilds it."


def losses(home: Path) -> list[str]:
    """What the owner has yet to acknowledge."""
    return [
        file.read_text(encoding="utf-8") for file in sorted(home.glob(f"{backups.FOLDER}/*-damaged-*.txt"))
    ]


def _report(path: Path, kept: Path, lacking: Sequence[str]) -> str:
    return (
        f"{path.name} was damaged. Hearth goes on with what it could read, and has lost part or all of: "
        f"{', '.join(lacking)}. The damaged file is {kept}. To go back to a backup, use `hearth restore`. "
        f"To end this notice, delete {kept.with_suffix('.txt').name} beside that file."
    )


def _side_files(path: Path) -> list[Path]:
    return [path.with_name(f"{path.name}-{ending}") for ending in ("wal", "shm")]


def _set_aside(path: Path) -> Path:
    moment = f"{datetime.now().astimezone():%Y-%m-%d-%H%M%S-%f}"
    kept = path.parent / backups.FOLDER / f"{path.stem}-damaged-{moment}.db"
    kept.parent.mkdir(mode=0o700, exist_ok=True)
    shutil.copy(path, kept)
    with suppress(FileNotFoundError):
        shutil.copy(_side_files(path)[0], _side_files(kept)[0])
    return kept


def _copy_tables(old: sqlite3.Connection, new: sqlite3.Connection, derived: Collection[str]) -> list[str]:
    """Returns the tables that have lost rows. They go in the order of their making, so parents come first."""
    tables = new.execute(
        """SELECT made.name, wr FROM sqlite_schema AS made JOIN pragma_table_list AS listed USING (name)
        WHERE listed.type = 'table' AND made.name NOT LIKE 'sqlite%' ORDER BY made.rowid"""
    ).fetchall()
    with new:
        new.execute("BEGIN")
        lacking = [
            table
            for table, without_rowid in tables
            if table not in derived and not _copy(old, new, table, without_rowid=without_rowid)
        ]
        with suppress(sqlite3.DatabaseError):  # no id is given out twice
            for table, last in old.execute("SELECT name, seq FROM sqlite_sequence").fetchall():
                new.execute("DELETE FROM sqlite_sequence WHERE name = ?", (table,))
                new.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, last))
    return lacking


def _copy(old: sqlite3.Connection, new: sqlite3.Connection, table: str, *, without_rowid: bool) -> bool:
    """Reads up to the damage from both ends. Returns whether that was every row."""
    info = new.execute("SELECT name, pk FROM pragma_table_info(?) ORDER BY pk", (table,)).fetchall()
    keys = [f'"{name}"' for name, place in info if place] if without_rowid else ["rowid"]
    columns = [*(f'"{name}"' for name, _ in info), *([] if without_rowid else keys)]
    insert = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
    is_whole = True
    new.execute(f"DELETE FROM {table}")  # a migration may have put rows there
    for direction in ("ASC", "DESC"):
        order = ", ".join(f"{key} {direction}" for key in keys)
        for row in _readable(old, f"SELECT {', '.join(columns)} FROM {table} NOT INDEXED ORDER BY {order}"):
            if row is None:
                is_whole = False
                continue
            try:
                new.execute(insert, row)
            except sqlite3.IntegrityError:  # its parent is lost
                is_whole = False
        if is_whole:
            break
    return is_whole


def _readable(database: sqlite3.Connection, query: str) -> Iterator[tuple[object, ...] | None]:
    """Ends with None where it meets damage."""
    try:
        yield from database.execute(query)
    except sqlite3.DatabaseError:
        yield None
