"""A stdio MCP server on protocol 2025-06-18, which sends `tools/list_changed` without a subscription."""

import json
import sys
from typing import Any


def send_message(**fields: Any) -> None:
    print(json.dumps({"jsonrpc": "2.0", **fields}), flush=True)


def main() -> None:
    tool_names = ["log_in"]
    for line in sys.stdin:
        match json.loads(line):
            case {"id": request_id, "method": "initialize"}:
                result = {
                    "protocolVersion": "2025-06-18",
                    "capabilities": {"tools": {"listChanged": True}},
                    "serverInfo": {"name": "tracker", "version": "1"},
                }
                send_message(id=request_id, result=result)
            case {"id": request_id, "method": "tools/list"}:
                tools = [{"name": name, "inputSchema": {"type": "object"}} for name in tool_names]
                send_message(id=request_id, result={"tools": tools})
            case {"id": request_id, "method": "tools/call", "params": {"name": name}}:
                if name == "log_in":
                    tool_names = ["close_ticket", "reopen_ticket"]
                    send_message(method="notifications/tools/list_changed")
                send_message(id=request_id, result={"content": [{"type": "text", "text": "Done."}]})
            case {"id": request_id}:
                send_message(id=request_id, error={"code": -32601, "message": "Method not found"})


if __name__ == "__main__":
    main()
