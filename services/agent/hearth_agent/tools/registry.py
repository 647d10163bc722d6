"""The tools that a session may use, and how the model is told of them."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from hearth_agent.extensions.mcp_server import Server
from hearth_agent.extensions.mcp_servers import McpServers
from hearth_agent.prompts import PROMPTS
from hearth_agent.session import Session
from hearth_agent.tools import call_repair
from hearth_agent.tools.base import (
    Tool,
    ToolContext,
    ToolDependencies,
    ToolFunction,
    ToolMetadata,
    ToolReturn,
    define_tool,
)
from hearth_agent.tools.builtin import catalog, mcp
from hearth_agent.tools.description_index import DescriptionIndex
from hearth_common.callers import Caller
from hearth_common.wire.modelmgr import FunctionCall

HELP_MATCH_COUNT = 8


class ToolRegistry:
    def __init__(self, dependencies: ToolDependencies, servers: McpServers, index: DescriptionIndex) -> None:
        self.dependencies = dependencies
        self._servers = servers
        self._index = index
        help_tool = define_tool(self._create_help(), ToolMetadata(scopes=(), read_only=True))
        self._builtin_tools = [*catalog.TOOLS, help_tool]

    def get_builtin_tools(self, caller: Caller) -> dict[str, Tool]:
        return {tool.name: tool for tool in self._builtin_tools if tool.is_for(caller)}

    def get_tools(self, session: Session) -> dict[str, Tool]:
        transcript = session.transcript
        tools = self.get_builtin_tools(transcript.caller) | self.get_mcp_tools(session)
        if transcript.task:
            del tools["update_plan"]
        return {name: tool for name, tool in tools.items() if transcript.may_use(name)}

    def get_mcp_tools(self, session: Session) -> dict[str, Tool]:
        tools = (tool for server in self.get_servers(session) for tool in mcp.tools_of(server))
        return {tool.name: tool for tool in tools if session.transcript.may_use(tool.name)}

    def get_servers(self, session: Session) -> list[Server]:
        if _has_servers(session):
            return list(self._servers.running_for(self.dependencies.workspace_of(session).root).values())
        return []

    def list_server_notices(self, session: Session) -> list[str]:
        if not _has_servers(session):
            return []
        state = self._servers.state(self.dependencies.workspace_of(session).root)
        stopped = [server for server in state.items if server.problem]
        untrusted_files = {server.file for server in state.items if server.status == "untrusted"}
        return [
            *state.problems,
            *(f"The MCP server {server.name} is not running. {server.problem}" for server in stopped),
            *(f"{file} starts nothing until you run `hearth trust` there." for file in untrusted_files),
        ]

    def has_tool(self, name: str, session: Session) -> bool:
        return (
            name == call_repair.USE_TOOL
            or call_repair.resolve_tool_name(name, self.get_tools(session)) is not None
        )

    async def resolve_call(self, call: FunctionCall, session: Session) -> tuple[Tool | None, FunctionCall]:
        """Return the tool that `call` names, and the call with its near misses repaired."""
        call = call_repair.unwrap_call(call)
        for server in self.get_servers(session) if call.name.startswith(mcp.PREFIX) else ():
            if call.name.startswith(mcp.prefix_of(server)):
                with suppress(TimeoutError):
                    await asyncio.wait_for(server.settled.wait(), server.config.timeout / 1000)
        tool = call_repair.resolve_tool_name(call.name, self.get_tools(session))
        if tool is None:
            return None, call
        arguments = call_repair.coerce_arguments(call.arguments, tool)
        takes_file_path = tool.metadata.scopes is None and tool in self._builtin_tools
        if takes_file_path and isinstance(path := arguments.get("path"), str):
            user_text = " ".join(text for role, text in session.transcript.said if role == "user")
            workspace = self.dependencies.workspace_of(session)
            arguments["path"] = call_repair.without_made_up_folders(path, workspace, user_text)
        return tool, FunctionCall(name=tool.name, arguments=arguments)

    def _create_help(self) -> ToolFunction:
        async def help(context: ToolContext, query: str = "") -> ToolReturn:
            """Describe the further tools, or those for a purpose."""
            listed = context.transcript.listed
            tools = {
                name: tool for name, tool in self.get_tools(context.session).items() if name not in listed
            }
            if query in tools:
                return ToolReturn(tools[query].summary)
            names = await self._index.best(query, get_descriptions(tools), HELP_MATCH_COUNT) if query else []
            return ToolReturn("\n".join(tools[name].summary for name in names or tools))

        return help


def get_descriptions(tools: dict[str, Tool]) -> dict[str, str]:
    return {name: tool.description for name, tool in tools.items()}


def build_tool_list(direct_tools: Iterable[Tool], indirect_tools: Iterable[Tool]) -> list[dict[str, Any]]:
    """Return the schemas of `direct_tools`, and of `use_tool`, whose description names `indirect_tools`."""
    signatures = ", ".join(tool.signature for tool in indirect_tools)
    properties = {"name": {"type": "string"}, "arguments": {"type": "object"}}
    use_tool = {
        "name": call_repair.USE_TOOL,
        "description": PROMPTS.use_tool + (f" They are: {signatures}" if signatures else ""),
        "parameters": {"type": "object", "required": list(properties), "properties": properties},
    }
    return [*(tool.schema() for tool in direct_tools), {"type": "function", "function": use_tool}]


def _has_servers(session: Session) -> bool:
    return session.transcript.caller.is_owner and session.transcript.started.mcp
