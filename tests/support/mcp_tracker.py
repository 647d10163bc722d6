"""A stdio MCP server with nested schemas, structured results and a changing tool list."""

from typing import Any, Literal

from mcp import types
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from pydantic import BaseModel

server = MCPServer("tracker", log_level="ERROR")


class Ticket(BaseModel):
    title: str
    priority: Literal["low", "high"] = "low"


@server.tool()
def create_ticket(ticket: Ticket, assignee: str | None, label: str = "new") -> dict[str, Any]:
    return {"title": ticket.title, "assignee": assignee, "label": label}


@server.tool()
def find_tickets() -> types.CallToolResult:
    summary = types.TextContent(type="text", text="Found 1 ticket.")
    return types.CallToolResult(content=[summary], structured_content={"titles": ["Tür"]})


@server.tool()
def list_labels() -> list[str]:
    return ["bug", "new"]


@server.tool()
async def log_in(context: Context) -> str:
    server.remove_tool("log_in")
    server.add_tool(lambda: "Done.", name="close_ticket")
    server.add_tool(lambda: "Done.", name="reopen_ticket")
    await context.notify_tools_changed()
    return "Done."


if __name__ == "__main__":
    server.run("stdio")
