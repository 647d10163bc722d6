"""Refuses a request that is too large or too deeply nested, before any route reads it."""

from contextlib import suppress

from pydantic_core import from_json
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hearth_common.errors import InvalidError
from hearth_common.service import error_response

MAX_BODY_BYTES = 32 * 1024 * 1024
MAX_JSON_DEPTH = 200  # where pydantic's parser stops
STREAMED = ("POST", "/v1/memory/import-file")
"""Passed on as it arrives. Memory has a limit of its own."""


class BodyLimits:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or (scope["method"], scope["path"]) == STREAMED:
            return await self._app(scope, receive, send)

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        with suppress(ClientDisconnect):
            try:
                unread = [{"type": "http.request", "body": await _checked_body(Request(scope, receive))}]
            except InvalidError as refusal:
                return await error_response(refusal)(scope, receive, send)
            await self._app(scope, receive_again, send)
        return None


async def _checked_body(request: Request) -> bytes:
    body = bytearray()
    _check_size(int(request.headers.get("content-length", 0)))
    async for chunk in request.stream():
        body += chunk
        _check_size(len(body))
    if "json" in request.headers.get("content-type", "") and _is_too_deep(body):
        raise InvalidError(f"JSON may be nested at most {MAX_JSON_DEPTH} deep.", code="too_deep")
    return bytes(body)


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        message = f"A request may hold at most {MAX_BODY_BYTES >> 20} MB. Send it in parts."
        raise InvalidError(message, code="too_large", status=413)


def _is_too_deep(body: bytearray) -> bool:
    if body.count(b"[") + body.count(b"{") > MAX_JSON_DEPTH:
        try:
            from_json(body)
        except ValueError as error:  # the route names any other fault
            return "recursion limit" in str(error)
    return False
