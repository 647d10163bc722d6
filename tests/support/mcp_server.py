"""An MCP server with over a hundred tools. Given a port it serves HTTP, and otherwise stdio."""

import os
import sys
import time
from pathlib import Path

from mcp.server import MCPServer

server = MCPServer("workshop", log_level="ERROR")


@server.tool()
def oil_chain(drops: int) -> str:
    """Oil a bicycle chain."""
    return f"{drops + 1} drops of {os.environ.get('OIL')}, {os.environ.get('HEARTH_HOME')}"


@server.tool()
def hang() -> None:
    time.sleep(6)


@server.tool()
def crash() -> None:
    os._exit(1)


for number in range(100):
    server.tool(f"gadget_{number}", description=f"Turn gadget {number} on. " + "It has a long manual. " * 20)(
        hang
    )

if __name__ == "__main__":
    Path("started").touch()
    server.run("streamable-http", port=int(sys.argv[1])) if sys.argv[1:] else server.run("stdio")
