"""The runs, from being queued to being read. An answer's words stay in its session, where erasures reach."""

import sqlite3
from collections.abc import Callable
from datetime import UTC, datetime

from hearth_common.database import Database
from hearth_common.errors import InvalidError, NotFoundError
from hearth_common.wire.schedules import UNDER_WAY, InboxChange, InboxItem, RunKind, RunStatus

TEXT_CHARACTERS = 1500
MAX_RESEARCH = 10

_UNDER_WAY = f"status IN {UNDER_WAY}"
_IS_NEWS = "status IN ('waiting', 'done', 'failed')"
_OF_RUN = "FROM events WHERE events.session_id = runs.session_id AND events.id <= runs.last_event"
_ITEMS = f"""SELECT runs.*, coalesce(name, nullif(sessions.title, ''), prompt) AS title,
    coalesce(problem, substr((
        SELECT group_concat(nullif(json_extract(data, '$.content'), ''), char(10, 10))
        {_OF_RUN} AND type = 'assistant_message'
    ), 1, {TEXT_CHARACTERS}), '') AS text,
    (SELECT json_extract(data, '$.receipt.path') AS path
        {_OF_RUN} AND kind = 'research' AND path NOTNULL) AS note
    FROM runs LEFT JOIN sessions USING (session_id)"""


class Inbox:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.listeners: list[Callable[[], None]] = []
        """Each is told of every change."""

    def add(
        self,
        connection: sqlite3.Connection,
        kind: RunKind,
        prompt: str,
        due: datetime,
        schedule_id: str | None = None,
        working_dir: str | None = None,
    ) -> int:
        """Within the transaction of its cause."""
        status = "done" if kind == "reminder" else "queued"
        added = connection.execute(
            """INSERT INTO runs (kind, prompt, due_at, schedule_id, working_dir, status)
            VALUES (?, ?, ?, ?, ?, ?)""",
            (kind, prompt, due.isoformat(), schedule_id, working_dir, status),
        )
        self._tell()
        return added.lastrowid or 0

    def add_research(self, question: str) -> InboxItem:
        if len(self._select(f"kind = 'research' AND {_UNDER_WAY}")) >= MAX_RESEARCH:
            raise InvalidError(
                f"{MAX_RESEARCH} pieces of research are under way. Wait for one, or cancel it."
            )
        with self._database.transaction() as connection:
            run = self.add(connection, "research", " ".join(question.split()), datetime.now(UTC))
        return self.one(run)

    def one(self, run: int) -> InboxItem:
        for item in self._select("runs.id = ?", run):
            return item
        raise NotFoundError(f"There is no item {run} in the inbox. `hearth inbox` lists them.")

    def recent(self, kind: RunKind | None, before: int | None, limit: int) -> list[InboxItem]:
        condition = "kind = coalesce(?, kind) AND runs.id < coalesce(?, 9e18) ORDER BY runs.id DESC LIMIT ?"
        return self._select(condition, kind, before, limit)

    def unread(self) -> int:
        return int(self._database.query(f"SELECT count(*) FROM runs WHERE NOT read AND {_IS_NEWS}")[0][0])

    def unannounced(self, limit: int) -> list[InboxItem]:
        return self._select(f"NOT read AND NOT announced AND {_IS_NEWS} ORDER BY runs.id DESC LIMIT ?", limit)

    def under_way(self, schedule_id: str) -> InboxItem | None:
        return next(iter(self._select(f"schedule_id = ? AND {_UNDER_WAY}", schedule_id)), None)

    def unfinished(self) -> list[sqlite3.Row]:
        return self._database.query(f"SELECT * FROM runs WHERE {_UNDER_WAY} ORDER BY id")

    def begin(self, run: int, session_id: str) -> None:
        self._write("UPDATE runs SET session_id = ?, status = 'running' WHERE id = ?", session_id, run)

    def advance(self, run: int, status: RunStatus, last_event: int = 0, problem: str | None = None) -> None:
        """Each new status is news. One that has ended stays as it is."""
        self._write(
            f"""UPDATE runs SET status = ?, last_event = ?, problem = ?, read = 0, announced = 0,
            prompt = iif(?2, '', prompt) WHERE id = ? AND {_UNDER_WAY}""",
            *(status, last_event, problem, run),
        )

    def mark(self, change: InboxChange, run: int | None = None) -> None:
        """Without a `run`, all of them."""
        self._write(
            """UPDATE runs SET read = coalesce(?, read), announced = coalesce(?, announced)
            WHERE id = ?3 OR (?3 IS NULL AND NOT read)""",
            *(change.read, change.announced, run),
        )

    def delete(self, run: int) -> None:
        self._write("DELETE FROM runs WHERE id = ?", run)

    def _select(self, condition: str, *parameters: object) -> list[InboxItem]:
        return [InboxItem(**row) for row in self._database.query(f"{_ITEMS} WHERE {condition}", *parameters)]

    def _write(self, statement: str, *parameters: object) -> None:
        with self._database.transaction() as connection:
            connection.execute(statement, parameters)
        self._tell()

    def _tell(self) -> None:
        for listener in self.listeners:
            listener()
