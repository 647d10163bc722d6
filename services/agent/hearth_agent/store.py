"""The sessions' logs. Rows are only ever added, until a session is deleted or words are erased."""

import json
import sqlite3
import uuid
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime

from hearth_agent.belongings import Belongings, Item, insert_item
from hearth_agent.listing import Listing
from hearth_agent.permissions.rules import Rules
from hearth_agent.redaction import memories_shown_by
from hearth_agent.schemas import LoggedEvent
from hearth_agent.transcript import Transcript
from hearth_common.database import Database
from hearth_common.echoes import ERASED
from hearth_common.text import clip
from hearth_common.wire.agent import SessionChange
from hearth_common.wire.events import (
    EVENT,
    AssistantMessage,
    Completed,
    Event,
    Failed,
    JobFinished,
    Rated,
    SessionStarted,
    ToolResult,
    UserMessage,
)

TITLE_TOKENS = 18

_DELTAS = "'text_delta', 'reasoning_delta', 'tool_output'"


class SessionStore:
    def __init__(self, database: Database, *, saved: bool = True) -> None:
        self._database = database
        self.saved = saved
        self.belongings = Belongings(database)
        self.listing = Listing(database)
        self.rules = Rules(database)
        self.on_job: Callable[[], None] = lambda: None

    def create(
        self, started: SessionStarted, log: Sequence[LoggedEvent] = (), items: Sequence[Item] = ()
    ) -> str:
        """`log` and `items` are what an imported session already has."""
        session_id, now = uuid.uuid4().hex, datetime.now(UTC)
        client = started.client and started.client.id
        with self._database.transaction(durable=bool(log)) as connection:
            connection.execute(
                "INSERT INTO sessions VALUES (?1, ?2, ?3, ?3, 0, ?4, ?5, 0, NULL, 0)",
                (session_id, _title_of(log), now.isoformat(), client, started.working_dir),
            )
            for logged in (LoggedEvent(id=1, at=now, event=started), *log):
                _insert(connection, session_id, logged)
            for item in items:
                insert_item(connection, session_id, item)
        return session_id

    def has(self, session_id: str) -> bool:
        return bool(self._database.query("SELECT 1 FROM sessions WHERE session_id = ?", session_id))

    def append(self, session_id: str, logged: LoggedEvent, transcript: Transcript) -> None:
        """Waits for the disk at the two ends of a turn, which takes everything in between along."""
        event = logged.event
        bounds_turn = isinstance(event, UserMessage | Completed | Failed)
        with self._database.transaction(durable=bounds_turn or isinstance(event, Rated)) as connection:
            _insert(connection, session_id, logged)
            if isinstance(event, ToolResult) and event.job:
                connection.execute("INSERT INTO awaited_jobs VALUES (?, ?)", (event.job, session_id))
                self.on_job()
            if isinstance(event, JobFinished):
                connection.execute("DELETE FROM awaited_jobs WHERE job = ?", (event.job.id,))
            if bounds_turn:
                title = clip(event.content, TITLE_TOKENS) if isinstance(event, UserMessage) else ""
                connection.execute(
                    """UPDATE sessions SET updated_at = ?, in_turn = ?, title = coalesce(nullif(title, ''), ?)
                    WHERE session_id = ?""",
                    (logged.at.isoformat(), isinstance(event, UserMessage), title, session_id),
                )
            if (
                isinstance(event, UserMessage | AssistantMessage)
                and event.content.strip()
                and transcript.caller.may("memory")
                and self.saved
                and (event.is_remembered if isinstance(event, UserMessage) else transcript.is_remembered)
                and not (transcript.just_forgot and isinstance(event, AssistantMessage))  # it would repeat it
            ):
                # Any reply may draw on a note that is private, or that will be. So no client gets one.
                private = isinstance(event, AssistantMessage) or transcript.saw_private
                connection.execute(
                    "INSERT INTO outbox VALUES (NULL, ?, ?, ?)", (session_id, logged.id, private)
                )

    def delete(self, session_id: str) -> None:
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM sessions WHERE session_id = ?", (session_id,))
            connection.execute("DELETE FROM outbox WHERE session_id = ?", (session_id,))
            connection.execute("INSERT INTO outbox VALUES (NULL, ?, NULL, 0)", (session_id,))

    def rewrite(
        self, session_id: str, log: list[LoggedEvent], changed: list[LoggedEvent], items: list[Item]
    ) -> None:
        """For an erasure. Deltas cannot be reworded, and the whole replies stand for them, so they go."""
        with self._database.transaction() as connection:
            connection.execute(
                f"DELETE FROM events WHERE session_id = ? AND type IN ({_DELTAS})", (session_id,)
            )
            connection.executemany(
                "UPDATE events SET data = ? WHERE session_id = ? AND id = ?",
                [(each.event.model_dump_json(), session_id, each.id) for each in changed],
            )
            for table in ("stored", "experience"):
                connection.execute(f"DELETE FROM {table} WHERE session_id = ?", (session_id,))
            for item in items:
                insert_item(connection, session_id, item)
            connection.execute(
                "UPDATE sessions SET title = ?, erasures = erasures + 1 WHERE session_id = ?",
                (_title_of(log), session_id),
            )

    def scrub(self) -> None:
        self._database.scrub()

    def erasures(self, session_id: str) -> int:
        return int(
            self._database.query("SELECT erasures FROM sessions WHERE session_id = ?", session_id)[0][0]
        )

    def were_shown(self, message_ids: Iterable[int]) -> list[str]:
        query = "SELECT DISTINCT session_id FROM json_each(?) CROSS JOIN shown_memories ON message = value"
        return [row[0] for row in self._database.query(query, json.dumps(list(message_ids)))]

    def started_before(self, moment: datetime) -> list[str]:
        query = "SELECT session_id FROM sessions WHERE created_at <= ?"
        return [row[0] for row in self._database.query(query, moment.astimezone(UTC).isoformat())]

    def change(self, session_id: str, change: SessionChange) -> None:
        name = change.title and " ".join(change.title.split())
        with self._database.transaction() as connection:
            connection.execute(
                """UPDATE sessions SET name = nullif(coalesce(?, name), ''), pinned = coalesce(?, pinned)
                WHERE session_id = ?""",
                (name, change.pinned, session_id),
            )

    def note_reached(self, digest: str, session_id: str, last_event: int) -> None:
        with self._database.transaction(durable=False) as connection:
            connection.execute(
                "REPLACE INTO histories SELECT ?, session_id, ? FROM sessions WHERE session_id = ?",
                (digest, last_event, session_id),
            )

    def reached_by(self, digest: str) -> tuple[str, int] | None:
        rows = self._database.query("SELECT session_id, last_event FROM histories WHERE digest = ?", digest)
        return (rows[0][0], rows[0][1]) if rows else None

    def awaited_jobs(self) -> list[tuple[str, str]]:
        """Each with the session that started it."""
        return [(job, session_id) for job, session_id in self._database.query("SELECT * FROM awaited_jobs")]

    def forget_job(self, job: str) -> None:
        with self._database.transaction(durable=False) as connection:
            connection.execute("DELETE FROM awaited_jobs WHERE job = ?", (job,))

    def rated(self) -> list[str]:
        """The oldest first."""
        query = """SELECT session_id FROM sessions WHERE session_id IN (
            SELECT session_id FROM events INDEXED BY events_rated WHERE type = 'rated'
        ) ORDER BY created_at"""
        return [row[0] for row in self._database.query(query)]

    def in_turn(self) -> list[str]:
        return [row[0] for row in self._database.query("SELECT session_id FROM sessions WHERE in_turn")]

    def events(self, session_id: str, after: int, limit: int) -> list[LoggedEvent]:
        query = "SELECT * FROM events WHERE session_id = ? AND id > ? ORDER BY id LIMIT ?"
        return _parse(self._database.query(query, session_id, after, limit))

    def condensed(self, session_id: str) -> list[LoggedEvent]:
        """The log without the deltas of replies and commands that have ended."""
        return _parse(
            self._database.query(
                f"""SELECT * FROM events WHERE session_id = ?1 AND (
                    type NOT IN ({_DELTAS}) OR id > (
                        SELECT id FROM events WHERE session_id = ?1
                        AND type NOT IN ({_DELTAS}, 'status')
                        ORDER BY id DESC LIMIT 1
                    )
                ) ORDER BY id""",
                session_id,
            )
        )

    def next_for_memory(self) -> tuple[int, str, LoggedEvent | None, bool] | None:
        """The oldest outbox entry: its number, session, message unless that is gone, and privacy."""
        for number, session_id, event_id, private in self._database.query(
            "SELECT * FROM outbox ORDER BY id LIMIT 1"
        ):
            return (
                number,
                session_id,
                self.events(session_id, event_id - 1, 1)[0] if event_id else None,
                bool(private),
            )
        return None

    def replies_between(self, session_id: str, first: int, last: int) -> list[int]:
        query = """SELECT id FROM events WHERE session_id = ? AND id BETWEEN ? AND ?
            AND type = 'assistant_message'"""
        return [row[0] for row in self._database.query(query, session_id, first, last)]

    def owes_memory(self, except_session: str) -> bool:
        return bool(
            self._database.query("SELECT 1 FROM outbox WHERE session_id != ? LIMIT 1", except_session)
        )

    def delivered(self, number: int) -> None:
        with self._database.transaction(durable=False) as connection:
            connection.execute("DELETE FROM outbox WHERE id = ?", (number,))


def _insert(connection: sqlite3.Connection, session_id: str, logged: LoggedEvent) -> None:
    event: Event = logged.event
    row = (session_id, logged.id, logged.at.isoformat(), event.type, event.model_dump_json())
    connection.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?)", row)
    for source in memories_shown_by(event):
        connection.execute(
            "INSERT OR IGNORE INTO shown_memories VALUES (?, ?)", (source.memory_id, session_id)
        )


def _title_of(log: Sequence[LoggedEvent]) -> str:
    said = [each.event.content for each in log if isinstance(each.event, UserMessage)]
    return clip(min(said, key=lambda words: words == ERASED, default=""), TITLE_TOKENS)


def _parse(rows: Iterable[sqlite3.Row]) -> list[LoggedEvent]:
    return [LoggedEvent(id=row["id"], at=row["at"], event=EVENT.validate_json(row["data"])) for row in rows]
