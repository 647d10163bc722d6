"""Lists and searches the sessions of one database."""

import re
import sqlite3
from dataclasses import dataclass

from hearth_common.callers import Caller
from hearth_common.database import Database
from hearth_common.errors import NotFoundError
from hearth_common.wire.agent import SessionMatch, SessionSummary

MAX_WORDS = 8
LEAD_CHARACTERS = 24
EXCERPT_CHARACTERS = 120

_SEEN = "SELECT * FROM sessions WHERE (?1 IS NULL OR client = ?1)"  # a client has only its own
_TITLE = "coalesce(name, title)"
_WORDS = "json_extract(data, '$.content')"
_IS_RUN = """(session_id IN (SELECT session_id FROM runs WHERE session_id NOTNULL) AND NOT EXISTS (
    SELECT 1 FROM events WHERE session_id = sessions.session_id AND type = 'user_message'
    AND json_extract(data, '$.origin') != 'scheduled'
))"""


@dataclass(frozen=True)
class Selection:
    empty: bool = True
    folder: str | None = None
    """A working directory, or empty for the sessions that were given none."""
    pinned: bool | None = None
    words: str = ""
    """All must be in the title, or all in one message."""
    runs: bool = True
    """Also those in the inbox, in which the owner has said nothing."""


class Listing:
    def __init__(self, database: Database) -> None:
        self._database = database

    def one(self, session_id: str, caller: Caller) -> SessionSummary:
        for row in self._database.query(f"{_SEEN} AND session_id = ?2", caller.client_id, session_id):
            return _summary(row)
        raise NotFoundError(f"There is no session {session_id}. GET /v1/agent/sessions lists them.")

    def recent(self, caller: Caller, only: Selection, limit: int, offset: int = 0) -> list[SessionSummary]:
        words = only.words.split()[:MAX_WORDS]
        patterns = [_in_any_case(word) for word in words]

        def holds_words(text: str, first: int) -> str:
            return " AND ".join(f"{text} GLOB ?{first + place}" for place in range(len(words))) or "TRUE"

        def said(session: str, first: int) -> str:
            return f"""SELECT id, {_WORDS} FROM events INDEXED BY events_said WHERE session_id = {session}
                AND type IN ('user_message', 'assistant_message') AND {holds_words(_WORDS, first)}"""

        rows = self._database.query(
            f"""{_SEEN} AND (?2 OR {_TITLE} != '') AND (?3 IS NULL OR coalesce(working_dir, '') = ?3)
            AND (?4 IS NULL OR pinned = ?4) AND ({only.runs} OR pinned OR NOT {_IS_RUN})
            AND ({holds_words(_TITLE, 7)} OR EXISTS ({said("sessions.session_id", 7)}))
            ORDER BY updated_at DESC LIMIT ?5 OFFSET ?6""",
            *(caller.client_id, only.empty, only.folder, only.pinned, limit, offset, *patterns),
        )
        found = list(map(_summary, rows))
        for summary in found if words else ():
            query = f"{said('?1', 2)} ORDER BY id LIMIT 1"
            for event_id, text in self._database.query(query, summary.session_id, *patterns):
                summary.match = SessionMatch(event_id=event_id, excerpt=_around(words[0], text))
        return found


def _summary(row: sqlite3.Row) -> SessionSummary:
    return SessionSummary(**dict(row) | {"title": row["name"] or row["title"]})


def _in_any_case(word: str) -> str:
    """A GLOB pattern, since LIKE ignores the case of ASCII letters only."""
    spellings = ({letter} | {e for e in (letter.lower(), letter.upper()) if len(e) == 1} for letter in word)
    parts = ("".join(each) for each in spellings)
    return f"*{''.join(f'[{part}]' if len(part) > 1 or part in '*?[' else part for part in parts)}*"


def _around(word: str, text: str) -> str:
    found = re.search(re.escape(word), text, re.I)
    start = max(0, found.start() - LEAD_CHARACTERS) if found else 0
    return "…" * (start > 0) + " ".join(text[start : start + EXCERPT_CHARACTERS].split())
