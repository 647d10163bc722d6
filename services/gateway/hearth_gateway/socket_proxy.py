"""Joins a client's WebSocket to the same path of a service, until either side closes."""

import asyncio
from contextlib import suppress

from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect
from websockets import ClientConnection, ConnectionClosed

from hearth_common.clients import Client
from hearth_common.errors import UnavailableError
from hearth_common.tasks import stop

GONE = 1011  # the WebSocket's close code


class SocketProxy:
    def __init__(self, service: Client) -> None:
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        outer = WebSocket(scope, receive, send)
        await outer.accept()  # a browser would not show its page why a handshake failed
        with suppress(WebSocketDisconnect, RuntimeError):  # the client has gone
            try:
                async with self._service.acting_for(scope["caller"]).socket(scope["path"]) as inner:
                    inward = asyncio.create_task(_inward(outer, inner))
                    try:
                        await _outward(inner, outer)
                    finally:
                        await stop(inward)
            except UnavailableError as error:
                await outer.send_json({"type": "error", "code": error.code, "message": error.message})
                await outer.close(GONE)


async def _inward(outer: WebSocket, inner: ClientConnection) -> None:
    with suppress(ConnectionClosed):
        while (message := await outer.receive())["type"] == "websocket.receive":
            await inner.send(message.get("text") or message.get("bytes") or b"")
        await inner.close()


async def _outward(inner: ClientConnection, outer: WebSocket) -> None:
    with suppress(ConnectionClosed):
        async for message in inner:
            await (outer.send_bytes(message) if isinstance(message, bytes) else outer.send_text(message))
    await outer.close(inner.protocol.close_rcvd.code if inner.protocol.close_rcvd else GONE)
