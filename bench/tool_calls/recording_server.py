"""A stdio MCP server that lists the functions in one file and appends each call to another.

It starts once per sample, so it uses only the standard library: importing the SDK takes about a second.
"""

import json
import sys
from pathlib import Path
from typing import Any

CALL_OUTPUT = "The call succeeded."


def handle_request(method: str, params: dict[str, Any], functions_path: Path, calls_path: Path) -> Any:
    """Return the JSON-RPC result, or None if `method` is not supported."""
    match method:
        case "initialize":
            server_info = {"name": "recorder", "version": "1"}
            return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": server_info}
        case "ping":
            return {}
        case "tools/list":
            tools = [
                {"name": item["name"], "description": item["description"], "inputSchema": item["parameters"]}
                for item in json.loads(functions_path.read_bytes())
            ]
            return {"tools": tools}
        case "tools/call":
            with calls_path.open("a", encoding="utf-8") as calls:
                print(
                    json.dumps({"name": params["name"], "arguments": params.get("arguments") or {}}),
                    file=calls,
                )
            return {"content": [{"type": "text", "text": CALL_OUTPUT}]}
    return None


def main() -> None:
    functions_path, calls_path = map(Path, sys.argv[1:])
    for request in map(json.loads, sys.stdin.buffer):
        if "id" in request:
            result = handle_request(
                request["method"], request.get("params") or {}, functions_path, calls_path
            )
            error = {"code": -32601, "message": "Method not found"}
            body = {"error": error} if result is None else {"result": result}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **body}), flush=True)


if __name__ == "__main__":
    main()
