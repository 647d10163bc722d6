"""Which scope opens which route to a client token. A route that is not listed is the owner's alone."""

import re

from hearth_common.callers import Caller, Scope
from hearth_common.errors import ForbiddenError

_ROUTES: dict[Scope, list[str]] = {
    "notes:read": [
        r"GET /v1/kb/(search|outline|section|backlinks|tags|tasks|status)",
        r"GET /v1/kb/(notes|attachments)(/.+)?",
        r"POST /v1/kb/claude-md",
        r"GET /openapi\.json",
        r"\w+ /mcp",  # its tools come back through here
    ],
    "notes:write": [
        r"(PUT|DELETE) /v1/kb/notes/.+",
        r"PUT /v1/kb/section",
        r"POST /v1/kb/(append|tags|move|upload|undo|refine)",
        r"GET /v1/jobs(/\w+(/events)?)?",
        r"POST /v1/jobs/\w+/(cancel|retry|accept)",
        r"GET /v1/kb/history(/\d+)?",
    ],
    "memory": [r"GET /v1/memory(/search|/status)?", r"POST /v1/memory(/import)?"],
    "chat": [
        r"POST /v1/agent/session(/\w+/(chat|draft|cancel|compact))?",
        r"GET /v1/agent/(sessions|tools|session/\w+(/(events|messages|stats))?)",
        r"(DELETE|PATCH) /v1/agent/session/\w+",
        r"GET /v1/models|POST /v1/chat/completions",
    ],
}
_PATTERNS = {scope: re.compile("|".join(routes)) for scope, routes in _ROUTES.items()}


def refusal_for(caller: Caller, method: str, path: str) -> ForbiddenError | None:
    if caller.is_owner:
        return None
    for scope, pattern in _PATTERNS.items():
        if pattern.fullmatch(f"{method} {path}"):
            advice = f"This token lacks the scope {scope}. The owner can make one with `hearth token create`."
            return None if caller.may(scope) else ForbiddenError(advice)
    return ForbiddenError("Only the owner's token can do this.")
