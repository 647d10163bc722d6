"""On whose behalf a call is made. The gateway decides that, and services pass it on in a header."""

import json
from typing import Literal

from hearth_common.wire.base import Wire

HEADER = "hearth-caller"
SCOPES_HEADER = "hearth-scopes"
"""With this header, the owner's token counts as a client's with those scopes."""

Scope = Literal["notes:read", "notes:write", "memory", "chat"]


class Grant(Wire):
    """What a client token stands for."""

    id: str
    name: str
    scopes: list[Scope]


class Caller(Wire):
    client: Grant | None = None
    """None for the owner."""
    assistant: bool = False
    """The model makes this call, in a chat."""
    from_private: bool = False
    """What is being written may derive from a private note."""

    @property
    def is_owner(self) -> bool:
        return self.client is None

    @property
    def client_id(self) -> str | None:
        return self.client.id if self.client else None

    def may(self, scope: Scope) -> bool:
        return self.client is None or scope in self.client.scopes

    def headers(self) -> dict[str, str]:
        return {HEADER: json.dumps(self.model_dump())}
