"""Keeps an MCP server's tool list current when the server sends `notifications/tools/list_changed`."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mcp import Client, types

MAX_TOOLS = 1000
MIN_REFRESH_INTERVAL_SECONDS = 0.25
RETRY_SECONDS = 5


class ToolList:
    def __init__(self) -> None:
        self.tools: list[types.Tool] = []
        self._is_stale = asyncio.Event()

    async def handle_message(self, message: object) -> None:
        """The client's `message_handler`. It receives notifications under every protocol version."""
        from mcp import types

        if isinstance(message, types.ToolListChangedNotification):
            self._is_stale.set()

    async def fetch_tools(self, client: Client) -> None:
        self._is_stale.clear()
        tools = (page := await client.list_tools(cache_mode="bypass")).tools
        while page.next_cursor and len(tools) < MAX_TOOLS:
            page = await client.list_tools(cursor=page.next_cursor, cache_mode="bypass")
            tools = tools + page.tools
        self.tools = tools[:MAX_TOOLS]

    async def refresh_on_change(self, client: Client, timeout_seconds: float) -> None:
        """Run until cancelled. After a failed fetch, `tools` is unchanged and the fetch is retried."""
        while True:
            await self._is_stale.wait()
            try:
                await asyncio.wait_for(self.fetch_tools(client), timeout_seconds)
            except Exception:  # The SDK propagates its transports' exceptions.
                self._is_stale.set()
                await asyncio.sleep(RETRY_SECONDS)
            await asyncio.sleep(MIN_REFRESH_INTERVAL_SECONDS)

    async def subscribe_to_changes(self, client: Client) -> None:
        """Hold a subscription open until cancelled. From protocol 2026-07-28, notifications require one."""
        from mcp.client.subscriptions import ListenNotSupportedError

        capability = client.server_capabilities.tools
        while capability and capability.list_changed:
            with suppress(Exception):  # The SDK propagates its transports' exceptions.
                try:
                    async with client.listen(tools_list_changed=True) as subscription:
                        self._is_stale.set()  # Changes from before the subscription are not replayed.
                        async for _ in subscription:
                            self._is_stale.set()
                except ListenNotSupportedError:
                    return
            await asyncio.sleep(RETRY_SECONDS)
