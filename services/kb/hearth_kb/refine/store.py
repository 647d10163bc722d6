"""Refine jobs' rows: the note as it was, its pieces, and the result."""

import difflib
import sqlite3

from hearth_common.callers import Caller
from hearth_common.database import Database
from hearth_common.errors import NotFoundError
from hearth_common.jobs import store as jobs
from hearth_common.wire.base import MAX_SQLITE_INTEGER
from hearth_common.wire.jobs import Lease
from hearth_kb.markdown.note import Note

KIND = "refine"
_ROWS = "SELECT *, subject AS path FROM jobs JOIN refinements ON job = id"


def add(connection: sqlite3.Connection, job: str, note: Note, instructions: str, caller: Caller) -> None:
    jobs.add_job(connection, job, KIND, note.path, caller.client_id)
    connection.execute(
        "INSERT INTO refinements (job, instructions, base, private) VALUES (?, ?, ?, ?)",
        (job, instructions, note.encode(), note.private),
    )


def note_result(
    connection: sqlite3.Connection, job: str, base: Note, result: Note, change: int | None
) -> None:
    """With a change, later jobs on the note start from this result. Without one, it is only offered."""
    old, new = [note.text.replace("\r\n", "\n").removesuffix("\n").split("\n") for note in (base, result)]
    diff = "\n".join(difflib.unified_diff(old, new, base.path, base.path, lineterm=""))
    connection.execute(
        "UPDATE refinements SET result = ?, diff = ?, change = ? WHERE job = ?",
        (result.encode(), diff, change, job),
    )
    connection.execute("DELETE FROM pieces WHERE job = ?", (job,))
    if change:
        connection.execute(
            """UPDATE refinements SET base = ? WHERE base = ?
            AND job IN (SELECT id FROM jobs WHERE subject = ? AND status = 'queued' AND total = 0)""",
            (result.encode(), base.encode(), base.path),
        )


class RefineStore:
    def __init__(self, database: Database) -> None:
        self.database = database

    def get(self, job: str, caller: Caller) -> sqlite3.Row:
        for row in self._seen_by(caller, "id = ?2", job):
            return row
        raise NotFoundError(f"There is no job {job}. `hearth jobs` lists them.")

    def newest(self, caller: Caller, limit: int, before: int | None) -> list[sqlite3.Row]:
        return self._seen_by(
            caller, "place < ?2 ORDER BY place DESC LIMIT ?3", before or MAX_SQLITE_INTEGER, limit
        )

    def pieces(self, job: str) -> list[sqlite3.Row]:
        return self.database.query("SELECT * FROM pieces WHERE job = ? ORDER BY number", job)

    def begin(self, lease: Lease, pieces: list[tuple[str, bool]]) -> None:
        """Each piece, and whether it is to be rewritten."""
        with self.database.transaction() as connection:
            jobs.note_progress(connection, lease, 0, len(pieces))
            connection.executemany(
                "INSERT INTO pieces (job, number, original, result) VALUES (?, ?, ?, ?)",
                (
                    (lease.job, number, text, None if wanted else text)
                    for number, (text, wanted) in enumerate(pieces)
                ),
            )

    def note_attempt(self, lease: Lease, number: int, result: str | None, objection: str | None) -> None:
        with self.database.transaction() as connection:
            connection.execute(
                "UPDATE pieces SET result = ?, objection = ? WHERE job = ? AND number = ? AND result IS NULL",
                (result, objection, lease.job, number),
            )
            counts = connection.execute(
                "SELECT count(result), count(*) FROM pieces WHERE job = ?", (lease.job,)
            )
            jobs.note_progress(connection, lease, *counts.fetchone())

    def start_over(self, job: str, note: Note) -> None:
        with self.database.transaction() as connection:
            connection.execute("DELETE FROM pieces WHERE job = ?", (job,))
            connection.execute("UPDATE refinements SET base = ? WHERE job = ?", (note.encode(), job))

    def _seen_by(self, caller: Caller, where: str, *values: object) -> list[sqlite3.Row]:
        """A client has only its own jobs, and not those on a note that has since been private."""
        query = f"{_ROWS} WHERE (?1 IS NULL OR (client = ?1 AND NOT private)) AND {where}"
        return self.database.query(query, caller.client_id, *values)
