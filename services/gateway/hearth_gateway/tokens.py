"""Client tokens. Only a token's hash is stored."""

import json
import secrets
from datetime import UTC, datetime

from hearth_common.callers import Grant
from hearth_common.database import Database
from hearth_common.errors import NotFoundError
from hearth_common.wire.gateway import NewToken, TokenCreated
from hearth_gateway.schema import hash_of


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, request: NewToken) -> TokenCreated:
        created = TokenCreated(
            id=secrets.token_hex(4),
            name=request.name,
            scopes=list(dict.fromkeys(["notes:read", *request.scopes])),
            token=f"hearth_{secrets.token_urlsafe(32)}",
        )
        row = (created.id, hash_of(created.token), created.name, json.dumps(created.scopes))
        with self._database.transaction() as connection:
            connection.execute(
                "INSERT INTO tokens VALUES (?, ?, ?, ?, ?)", (*row, datetime.now(UTC).isoformat())
            )
        return created

    def grant_of(self, token: str) -> Grant | None:
        return next(iter(self._grants("token_hash = ?", hash_of(token))), None)

    def all(self) -> list[Grant]:
        return self._grants("TRUE")

    def revoke(self, token_id: str) -> None:
        with self._database.transaction() as connection:
            if not connection.execute("DELETE FROM tokens WHERE id = ?", (token_id,)).rowcount:
                raise NotFoundError(f"There is no token {token_id}. `hearth token list` shows their ids.")

    def _grants(self, where: str, *values: str) -> list[Grant]:
        rows = self._database.query(
            f"SELECT id, name, scopes FROM tokens WHERE {where} ORDER BY created_at", *values
        )
        return [Grant(id=id, name=name, scopes=json.loads(scopes)) for id, name, scopes in rows]
