"""The agent's database. Unsaved sessions have one of the same shape, in memory."""

import sqlite3

from hearth_common.salvage import Mending

MIGRATIONS = [
    """
    CREATE TABLE sessions (
        session_id TEXT PRIMARY KEY,
        title TEXT NOT NULL DEFAULT '',
        created_at TEXT NOT NULL,
        updated_at TEXT NOT NULL,
        in_turn INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX sessions_by_update ON sessions (updated_at);
    CREATE TABLE events (
        session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
        id INTEGER NOT NULL,
        at TEXT NOT NULL,
        type TEXT NOT NULL,
        data TEXT NOT NULL,
        PRIMARY KEY (session_id, id)
    ) WITHOUT ROWID;
    -- What memory has yet to hear of: a message, or with no event, that the session was deleted.
    CREATE TABLE outbox (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL, event_id INTEGER)
    """,
    """
    ALTER TABLE sessions ADD COLUMN client TEXT;
    ALTER TABLE outbox ADD COLUMN private INTEGER NOT NULL DEFAULT 0;
    UPDATE outbox SET private = 1
    """,
    """CREATE TABLE awaited_jobs (
        job TEXT PRIMARY KEY,
        session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE
    )""",
    """
    ALTER TABLE sessions ADD COLUMN working_dir TEXT;
    -- Long outputs and attachments. An image is in Base64.
    CREATE TABLE stored (
        session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
        number INTEGER NOT NULL,
        kind TEXT NOT NULL,
        content TEXT NOT NULL,
        PRIMARY KEY (session_id, number)
    );
    -- What one call did to files. `changes` is NULL while a command runs.
    CREATE TABLE file_changes (
        id INTEGER PRIMARY KEY,
        session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
        turn INTEGER NOT NULL,
        at TEXT NOT NULL,
        changes TEXT
    );
    CREATE INDEX file_changes_by_turn ON file_changes (session_id, turn);
    CREATE TABLE rules (
        id TEXT PRIMARY KEY,
        session_id TEXT REFERENCES sessions ON DELETE CASCADE,
        tool TEXT NOT NULL,
        subject TEXT,
        allow INTEGER NOT NULL
    );
    CREATE TABLE trusted_files (path TEXT PRIMARY KEY, digest TEXT NOT NULL)
    """,
    """
    ALTER TABLE sessions ADD COLUMN erasures INTEGER NOT NULL DEFAULT 0;
    -- Which logs hold words of which message in memory, so that an erasure finds them.
    CREATE TABLE shown_memories (
        message INTEGER NOT NULL,
        session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
        PRIMARY KEY (message, session_id)
    ) WITHOUT ROWID;
    CREATE INDEX shown_memories_by_session ON shown_memories (session_id);
    INSERT OR IGNORE INTO shown_memories
    SELECT json_extract(value, '$.memory_id'), session_id FROM events, json_each(data, '$.sources')
    WHERE events.type IN ('context', 'tool_result')
    """,
    """
    ALTER TABLE sessions ADD COLUMN name TEXT;
    ALTER TABLE sessions ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX events_said ON events (session_id, id) WHERE type IN ('user_message', 'assistant_message')
    """,
    """
    -- `due` is in seconds since 1970, and NULL for one that is paused or has ended.
    CREATE TABLE schedules (id TEXT PRIMARY KEY, due REAL, data TEXT NOT NULL);
    -- `prompt` is emptied once a session has it. The answer is in that session, up to `last_event`.
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL,
        prompt TEXT NOT NULL,
        due_at TEXT NOT NULL,
        schedule_id TEXT,
        working_dir TEXT,
        status TEXT NOT NULL,
        session_id TEXT UNIQUE REFERENCES sessions ON DELETE CASCADE,
        last_event INTEGER NOT NULL DEFAULT 0,
        problem TEXT,
        read INTEGER NOT NULL DEFAULT 0,
        announced INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX runs_by_status ON runs (status, read, announced);
    CREATE TABLE experience (
        session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
        kind TEXT NOT NULL,
        text TEXT NOT NULL,
        way TEXT NOT NULL,
        worked INTEGER NOT NULL,
        details TEXT NOT NULL
    );
    CREATE INDEX experience_by_session ON experience (session_id);
    -- Where a session stood when a client's own history had this digest.
    CREATE TABLE histories (
        digest TEXT PRIMARY KEY,
        session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
        last_event INTEGER NOT NULL
    );
    CREATE INDEX histories_by_session ON histories (session_id)
    """,
    "CREATE INDEX events_rated ON events (session_id) WHERE type = 'rated'",
]


def _mend(connection: sqlite3.Connection) -> None:
    """A session that has lost its first event goes. One that has lost a turn's end has that turn closed."""
    for statement in (
        "DELETE FROM sessions WHERE session_id NOT IN (SELECT session_id FROM events WHERE id = 1)",
        """DELETE FROM outbox WHERE event_id NOT NULL
        AND (session_id, event_id) NOT IN (SELECT session_id, id FROM events)""",
        """UPDATE sessions SET in_turn = 'user_message' IS (
            SELECT type FROM events WHERE session_id = sessions.session_id
            AND type IN ('user_message', 'completed', 'error') ORDER BY id DESC LIMIT 1
        )""",
    ):
        connection.execute(statement)


MENDING = Mending(mend=_mend)
