"""The answers that hold for a session, or for always."""

import secrets

from hearth_common.database import Database
from hearth_common.wire.agent import Rule

ALL_TOOLS = "*"


class Rules:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, session_id: str | None, tool: str, subject: str | None, *, allow: bool) -> None:
        key = (session_id, tool, subject)
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM rules WHERE (session_id, tool, subject) IS (?, ?, ?)", key)
            connection.execute(
                "INSERT INTO rules VALUES (?, ?, ?, ?, ?)", (secrets.token_hex(4), *key, allow)
            )

    def of(self, session_id: str | None) -> list[Rule]:
        """None gives those for always."""
        return [
            Rule(**row)
            for row in self._database.query("SELECT * FROM rules WHERE session_id IS ?", session_id)
        ]

    def all(self) -> list[Rule]:
        return [Rule(**row) for row in self._database.query("SELECT * FROM rules ORDER BY rowid")]

    def revoke(self, rule_id: str) -> bool:
        with self._database.transaction() as connection:
            return bool(connection.execute("DELETE FROM rules WHERE id = ?", (rule_id,)).rowcount)
