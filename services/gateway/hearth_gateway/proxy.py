"""Passes a request to the service that owns its path, and the reply back as it arrives."""

import re
from collections.abc import AsyncIterator
from contextlib import suppress
from string import punctuation
from urllib.parse import quote

import httpx
from starlette.requests import ClientDisconnect, Request
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from hearth_common.clients import Client
from hearth_common.errors import HearthError, InvalidError, UnavailableError
from hearth_gateway.body_limits import STREAMED

_ERASES = re.compile(r"DELETE /v1/memory/(?!drawing)|POST /v1/memory/erase")
_REQUEST_HEADERS = ("accept", "content-type", "last-event-id")
_RESPONSE_HEADERS = ("content-type", "content-length", "content-disposition", "x-accel-buffering")


class Proxy:
    def __init__(self, service: Client, agent: Client) -> None:
        self._service = service
        self._agent = agent

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        if {".", ".."} & set(scope["path"].split("/")):  # it would be resolved on the way, to another route
            raise InvalidError("A path may not contain `.` or `..`.")
        target = quote(scope["raw_path"] + b"?" + scope["query_string"], safe=punctuation.replace("#", ""))
        headers = {
            name: value
            for name, value in request.headers.items()
            if name in _REQUEST_HEADERS and value.isascii()
        }
        headers |= scope["caller"].headers()
        route = f"{request.method} {scope['path']}"
        with suppress(ClientDisconnect):
            body = request.stream() if (request.method, scope["path"]) == STREAMED else await request.body()
            async with self._service.relay(request.method, target, headers, content=body) as reply:
                if reply.is_success and _ERASES.match(route):
                    await self._erase_from_chats()
                await _response(reply)(scope, receive, send)

    async def _erase_from_chats(self) -> None:
        """Memory never calls the agent. The agent fetches its erasures when told to, and at its start."""
        try:
            await self._agent.call("POST", "/internal/erasures")
        except HearthError as error:
            message = (
                f"It is erased from memory, and will be from the chats as soon as that works. {error.message}"
            )
            raise UnavailableError(message) from error


def _response(reply: httpx.Response) -> StreamingResponse:
    passed = {name: reply.headers[name] for name in _RESPONSE_HEADERS if name in reply.headers}
    return StreamingResponse(_chunks(reply), reply.status_code, passed | {"cache-control": "no-store"})


async def _chunks(reply: httpx.Response) -> AsyncIterator[bytes]:
    # The status has gone out, so all that can be done for a service that stops is to stop too.
    with suppress(httpx.TransportError):
        async for chunk in reply.aiter_raw():
            yield chunk
