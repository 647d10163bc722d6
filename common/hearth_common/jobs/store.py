"""The jobs table. Only the holder of a job's lease can move it on, so a job sent twice runs once."""

import secrets
import sqlite3
import time
from datetime import UTC, datetime

from hearth_common.database import Database
from hearth_common.errors import ConflictError
from hearth_common.wire.jobs import JobStatus, Lease, Release

LEASE_SECONDS = 12
MAX_ATTEMPTS = 10
MAX_RETRY_SECONDS = 20

SCHEMA_1 = """
CREATE TABLE jobs (
    place INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL, -- jobs on one subject run in order
    client TEXT,
    status TEXT NOT NULL DEFAULT 'queued',
    created_at TEXT NOT NULL,
    done INTEGER NOT NULL DEFAULT 0,
    total INTEGER NOT NULL DEFAULT 0,
    message TEXT NOT NULL DEFAULT '',
    attempts INTEGER NOT NULL DEFAULT 0, -- since it last made progress
    lease TEXT,
    due REAL NOT NULL DEFAULT 0 -- when it may next be tried, or when its lease lapses
);
CREATE INDEX unfinished_jobs ON jobs (subject) WHERE status IN ('queued', 'running');
"""
_READY = """status IN ('queued', 'running') AND due <= ?1 AND NOT EXISTS (
    SELECT 1 FROM jobs AS other WHERE other.status IN ('queued', 'running') AND other.subject = jobs.subject
    AND other.place < jobs.place
)"""


def new_job_id() -> str:
    return secrets.token_hex(5)


def add_job(connection: sqlite3.Connection, job: str, kind: str, subject: str, client: str | None) -> None:
    connection.execute(
        "INSERT INTO jobs (id, kind, subject, client, created_at) VALUES (?, ?, ?, ?, ?)",
        (job, kind, subject, client, datetime.now(UTC).isoformat()),
    )


def note_progress(connection: sqlite3.Connection, lease: Lease, done: int, total: int) -> None:
    """Raises if the lease is lost, which rolls back whatever else the transaction did."""
    _as_holder(
        connection,
        lease,
        "done = ?1, total = ?2, message = '', attempts = attempts * (done = ?1)",
        done,
        total,
    )


def finish_job(connection: sqlite3.Connection, lease: Lease, status: JobStatus, message: str) -> None:
    _as_holder(connection, lease, "status = ?, message = ?, lease = NULL", status, message)


class JobStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def any_unfinished(self) -> bool:
        return bool(self._database.query("SELECT 1 FROM jobs WHERE status IN ('queued', 'running') LIMIT 1"))

    def ready(self) -> list[str]:
        """Those that wait for a worker, or whose worker has died."""
        return [
            row[0]
            for row in self._database.query(f"SELECT id FROM jobs WHERE {_READY} ORDER BY place", time.time())
        ]

    def claim(self, job: str) -> Lease:
        lease, now = Lease(job=job, token=secrets.token_hex(8)), time.time()
        with self._database.transaction(durable=False) as connection:
            connection.execute(
                f"""UPDATE jobs SET status = 'failed', lease = NULL,
                message = 'Tried ' || attempts || ' times. '
                    || coalesce(nullif(message, ''), 'Its worker kept dying.')
                WHERE {_READY} AND attempts >= {MAX_ATTEMPTS}""",
                (now,),
            )
            claimed = connection.execute(
                f"""UPDATE jobs SET status = 'running', lease = ?3, due = ?1 + {LEASE_SECONDS},
                attempts = attempts + 1 WHERE {_READY} AND id = ?2""",
                (now, job, lease.token),
            ).rowcount
        if not claimed:
            raise _not_yours(job)
        return lease

    def renew(self, lease: Lease) -> None:
        with self._database.transaction(durable=False) as connection:
            _as_holder(connection, lease, "due = ?", time.time() + LEASE_SECONDS)

    def release(self, release: Release) -> None:
        with self._database.transaction() as connection:
            change = (
                f"status = ?, message = ?, lease = NULL, due = ? + min(1 << attempts, {MAX_RETRY_SECONDS})"
            )
            _as_holder(
                connection,
                release,
                change,
                "queued" if release.retry else "failed",
                release.error,
                time.time(),
            )

    def cancel(self, job: str) -> None:
        self._move(
            job, "status IN ('queued', 'running')", "cancelled", "Only an unfinished job can be cancelled."
        )

    def retry(self, job: str) -> None:
        self._move(
            job,
            "status IN ('failed', 'cancelled')",
            "queued",
            "Only a failed or cancelled job can be retried.",
        )

    def _move(self, job: str, where: str, status: JobStatus, otherwise: str) -> None:
        change = f"""UPDATE jobs SET status = ?, message = '', lease = NULL, attempts = 0, due = 0
            WHERE id = ? AND {where}"""
        with self._database.transaction() as connection:
            if not connection.execute(change, (status, job)).rowcount:
                raise ConflictError(otherwise)


def _as_holder(connection: sqlite3.Connection, lease: Lease, change: str, *values: object) -> None:
    query = f"UPDATE jobs SET {change} WHERE id = ? AND lease = ?"
    if not connection.execute(query, (*values, lease.job, lease.token)).rowcount:
        raise _not_yours(lease.job)


def _not_yours(job: str) -> ConflictError:
    return ConflictError(f"Job {job} is finished, cancelled or with another worker.", code="lease_lost")
