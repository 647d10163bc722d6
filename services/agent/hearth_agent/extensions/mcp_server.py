"""The connection to one MCP server. It is made in the background, so that no turn waits for it."""

import asyncio
import os
import tempfile
from contextlib import AsyncExitStack
from importlib import import_module
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TextIO, cast

from hearth_agent.extensions.mcp_config import ServerConfig, expanded
from hearth_agent.extensions.mcp_tool_list import ToolList
from hearth_common.errors import UnavailableError
from hearth_common.tasks import in_thread, now, running, stop

if TYPE_CHECKING:
    from mcp import Client, types

RETRY_SECONDS = 30
MIN_START_SECONDS = 60  # npx and uvx may have to download it first
PROBLEM_CHARACTERS = 400
LAST_WORDS_BYTES = 4000


class Server:
    def __init__(self, name: str, config: ServerConfig, folder: Path) -> None:
        self.name = name
        self.config = config
        self.folder = folder
        self._client: Client | None = None
        self._task: asyncio.Task[None] | None = None
        self._lost = asyncio.Event()
        self._retry_at = 0.0
        self.settled = asyncio.Event()
        """It is ready, or has failed."""
        self._tool_list = ToolList()
        self.problem: str | None = None

    @property
    def tools(self) -> list[types.Tool]:
        """The list is replaced, never mutated, when the server's tools change."""
        return self._tool_list.tools

    def start(self) -> None:
        """Unless it runs, or has only just failed to start."""
        if (self._task is None or self._task.done()) and now() >= self._retry_at:
            self.settled.clear()
            self._lost.clear()
            self._task = asyncio.create_task(self._run())

    async def close(self) -> None:
        if self._task:
            await stop(self._task)

    async def call(self, tool: str, arguments: dict[str, Any]) -> types.CallToolResult:
        from mcp import MCPError, types

        seconds = self.config.timeout / 1000
        try:
            async with asyncio.timeout(seconds):
                await self._check_alive()
                if self._lost.is_set() and self._task:
                    await asyncio.wait([self._task])
                self.start()
                await self.settled.wait()
                if self._client is None:
                    raise UnavailableError(f"The MCP server {self.name} is not running. {self.problem}")
                return await self._client.call_tool(tool, arguments)
        except TimeoutError:
            raise UnavailableError(f"The MCP server {self.name} did not answer in {seconds:g} s.") from None
        except UnavailableError:
            raise
        except Exception as error:  # the SDK passes on whatever its transports raise
            if not isinstance(error, MCPError) or error.code == types.CONNECTION_CLOSED:
                self._lost.set()
            raise UnavailableError(
                f"The MCP server {self.name} failed: {self.config.redacted(_cause(error))}"
            ) from error

    async def _check_alive(self) -> None:
        """Beforehand, since a call that fails may have been carried out, and cannot be made again."""
        from mcp import MCPError, types

        try:
            if self._client:
                await self._client.session.send_ping()
        except MCPError as error:
            if error.code == types.CONNECTION_CLOSED:
                self._lost.set()

    async def _run(self) -> None:
        with tempfile.TemporaryFile("a+", encoding="utf-8", errors="replace") as errors:
            try:
                async with asyncio.timeout(None) as limit, AsyncExitStack() as stack:
                    limit.reschedule(now() + max(MIN_START_SECONDS, self.config.timeout / 1000))
                    client = await self._connect(stack, errors)
                    await self._tool_list.fetch_tools(client)
                    limit.reschedule(None)
                    self._client, self.problem = client, None
                    self.settled.set()
                    async with running(
                        self._tool_list.subscribe_to_changes(client),
                        self._tool_list.refresh_on_change(client, self.config.timeout / 1000),
                    ):
                        await self._lost.wait()
            except Exception as error:
                errors.seek(max(0, os.fstat(errors.fileno()).st_size - LAST_WORDS_BYTES))
                self.problem = " ".join(self.config.redacted(f"{_cause(error)} {errors.read()}").split())[
                    -PROBLEM_CHARACTERS:
                ]
                self._retry_at = 0 if self._client else now() + RETRY_SECONDS
            finally:
                self._client = None
                self.settled.set()

    async def _connect(self, stack: AsyncExitStack, errors: IO[str]) -> Client:
        await in_thread(import_module, "mcp")  # it takes most of a second
        import httpx2
        from mcp import Client, StdioServerParameters
        from mcp.client.stdio import stdio_client
        from mcp.client.streamable_http import streamable_http_client

        config = self.config
        if config.url:
            headers = {name: expanded(value) for name, value in config.headers.items()}
            http = await stack.enter_async_context(
                httpx2.AsyncClient(headers=headers, timeout=None, trust_env=False)
            )
            transport = streamable_http_client(expanded(config.url), http_client=http)
        else:
            command, *words = map(expanded, [config.command or "", *config.args])
            variables = {name: expanded(value) for name, value in config.env.items()}
            transport = stdio_client(
                StdioServerParameters(
                    command=command, args=words, env=variables, cwd=self.folder / expanded(config.cwd)
                ),
                cast("TextIO", errors),
            )
        client = Client(
            transport, validate_tool_results=False, message_handler=self._tool_list.handle_message
        )
        return await stack.enter_async_context(client)


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return "It did not answer." if isinstance(error, TimeoutError) else str(error) or type(error).__name__
