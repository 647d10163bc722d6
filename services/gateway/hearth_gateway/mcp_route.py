"""`/mcp`. The SDK takes a third of a second and 30 MB to import, so the first request starts it."""

import asyncio
import importlib
from typing import Any

import httpx
from starlette.types import ASGIApp, Receive, Scope, Send

from hearth_common.callers import SCOPES_HEADER
from hearth_common.clients import KbClient
from hearth_common.tasks import in_thread
from hearth_gateway.body_limits import MAX_BODY_BYTES

_CREDENTIALS = ("authorization", "cookie", SCOPES_HEADER)


class McpRoute:
    def __init__(self, gateway: ASGIApp) -> None:
        self._gateway = gateway
        self._wanted = asyncio.Event()
        self._started = asyncio.Event()
        self._app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._wanted.set()
        await self._started.wait()
        await self._app(scope, receive, send)

    async def run(self) -> None:
        await self._wanted.wait()
        tools = await in_thread(importlib.import_module, "hearth_gateway.mcp_tools")
        from mcp.server.transport_security import TransportSecuritySettings

        server = tools.build_server(self._connect)
        self._app = server.streamable_http_app(
            json_response=True,
            stateless_http=True,
            max_request_body_size=MAX_BODY_BYTES,
            # The guard has checked Host and Origin, and it knows the owner's own names.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        async with server.session_manager.run():
            self._started.set()
            await asyncio.Future()

    def _connect(self, context: Any) -> KbClient:
        client = KbClient("Hearth", "http://localhost", "none", httpx.ASGITransport(self._gateway))
        return client.with_headers(
            {name: context.headers[name] for name in _CREDENTIALS if name in context.headers}
        )
