"""The one check in front of everything: Host, Origin, who is calling, and whether they may."""

from typing import get_args

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hearth_common import callers
from hearth_common.errors import HearthError
from hearth_common.place import CHALLENGE_HEADER, PROOF_HEADER, proof_of
from hearth_common.service import bearer_token, bears, error_response
from hearth_common.settings import Settings
from hearth_gateway import pages
from hearth_gateway.attempts import Attempts
from hearth_gateway.browsers import Browsers
from hearth_gateway.scopes import refusal_for
from hearth_gateway.tokens import Tokens

LOOPBACK_NAMES = {"localhost", "127.0.0.1", "::1"}
OPEN_PATHS = {"/health", "/signin"}

SECURITY_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
}


def cookie_name(settings: Settings) -> str:
    """Browsers share cookies between ports, so two Hearths on one machine need two names."""
    return f"hearth_{settings.port}"


class Guard:
    def __init__(
        self,
        app: ASGIApp,
        settings: Settings,
        token: str,
        browsers: Browsers,
        tokens: Tokens,
        attempts: Attempts,
    ) -> None:
        self._app = app
        self._token = token
        self._browsers = browsers
        self._tokens = tokens
        self._attempts = attempts
        self._cookie = cookie_name(settings)
        named = [settings.host, *settings.allowed_hosts.replace(",", " ").split()]
        self._hosts = LOOPBACK_NAMES | {name.lower() for name in named} - {"0.0.0.0", "::"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SECURITY_HEADERS)
                if challenge := Headers(scope=scope).get(CHALLENGE_HEADER):
                    MutableHeaders(scope=message)[PROOF_HEADER] = proof_of(self._token, challenge)
            await send(message)

        app = self._app
        if scope["type"] != "lifespan" and (refusal := self._refusal(HTTPConnection(scope))):
            app = error_response(refusal)
        await app(scope, receive, send_with_headers)

    def _refusal(self, connection: HTTPConnection) -> HearthError | None:
        headers, path = connection.headers, connection.scope["path"]
        host = headers.get("host", "").lower()
        if _name_in(host) not in self._hosts:
            message = (
                f"Hearth does not answer to the name {host}. If it should, add it to HEARTH_ALLOWED_HOSTS."
            )
            return HearthError(message, code="foreign_host", status=403)
        if "origin" in headers and headers["origin"].lower() not in (f"http://{host}", f"https://{host}"):
            return HearthError("Only Hearth's own pages may call it.", code="foreign_origin", status=403)
        if path in OPEN_PATHS or pages.PATHS.fullmatch(path):
            return None
        secrets = f"{bearer_token(headers)} {connection.cookies.get(self._cookie, '')}".strip()
        caller = None
        if secrets:
            if refusal := self._attempts.refusal(connection, secrets):
                return refusal
            caller = connection.scope["caller"] = self._caller(connection)
            self._attempts.note(connection, secrets, worked=caller is not None)
        if caller is None:
            message = "Run `hearth open` to sign in, or send a token as `Authorization: Bearer TOKEN`."
            return HearthError(message, code="unauthorized", status=401)
        return refusal_for(caller, connection.scope.get("method", "WS"), path)

    def _caller(self, connection: HTTPConnection) -> callers.Caller | None:
        headers, cookie = connection.headers, connection.cookies.get(self._cookie)
        by_owners_token = bears(headers, self._token)
        if not by_owners_token and (grant := self._tokens.grant_of(bearer_token(headers))):
            return callers.Caller(client=grant)
        if not (by_owners_token or (cookie and self._browsers.knows(cookie))):
            return None
        if callers.SCOPES_HEADER not in headers:
            return callers.Caller()
        asked = ["notes:read", *headers[callers.SCOPES_HEADER].split()]
        scopes = [scope for scope in get_args(callers.Scope) if scope in asked]
        return callers.Caller(client=callers.Grant(id="mcp", name="hearth mcp", scopes=scopes))


def _name_in(host: str) -> str:
    name, _, port = host.rpartition(":")
    return (name if name and port.isdecimal() else host).removeprefix("[").removesuffix("]")
