"""Signed-in browsers, and the one-time codes that sign them in. Only a cookie's hash is stored."""

import secrets
import time
from datetime import UTC, datetime

from hearth_common.database import Database
from hearth_gateway.schema import hash_of

CODE_SECONDS = 600


class Browsers:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._code_deadlines: dict[str, float] = {}

    def new_code(self) -> str:
        now, code = time.time(), secrets.token_urlsafe(24)
        self._code_deadlines = {each: end for each, end in self._code_deadlines.items() if end > now}
        self._code_deadlines[hash_of(code)] = now + CODE_SECONDS
        return code

    def sign_in(self, code: str) -> str | None:
        """Uses up the code, and returns the cookie if the code was good."""
        if self._code_deadlines.pop(hash_of(code), 0) < time.time():
            return None
        cookie = secrets.token_urlsafe(32)
        with self._database.transaction() as connection:
            connection.execute(
                "INSERT INTO browsers VALUES (?, ?)", (hash_of(cookie), datetime.now(UTC).isoformat())
            )
        return cookie

    def knows(self, cookie: str) -> bool:
        return bool(self._database.query("SELECT 1 FROM browsers WHERE cookie_hash = ?", hash_of(cookie)))

    def sign_out_all(self) -> None:
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM browsers")
