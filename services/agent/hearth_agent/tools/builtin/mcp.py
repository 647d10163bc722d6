"""An MCP server's tools, as tools of Hearth's."""

import json
import re
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from hearth_agent.extensions.mcp_server import Server
from hearth_agent.tools.base import Tool, ToolContext, ToolMetadata, ToolReturn
from hearth_agent.tools.schemas import Schema, inline_references
from hearth_common.text import clip

if TYPE_CHECKING:
    from mcp import types

PREFIX = "mcp__"
DESCRIPTION_TOKENS = 60
MAX_OUTPUT_CHARACTERS = 2**20

# For each server: a tool list and its inlined input schemas. `tools_of` runs several times per turn.
_SCHEMA_CACHE: WeakKeyDictionary[Server, tuple[list[types.Tool], list[Schema]]] = WeakKeyDictionary()


def prefix_of(server: Server) -> str:
    return f"{PREFIX}{re.sub(r'[^A-Za-z0-9_-]', '_', server.name)}__"


def tools_of(server: Server) -> list[Tool]:
    if server not in _SCHEMA_CACHE or _SCHEMA_CACHE[server][0] is not server.tools:
        _SCHEMA_CACHE[server] = server.tools, [inline_references(tool.input_schema) for tool in server.tools]
    return [
        _tool(server, described, schema) for described, schema in zip(*_SCHEMA_CACHE[server], strict=True)
    ]


def _tool(server: Server, described: types.Tool, input_schema: Schema) -> Tool:
    async def call(context: ToolContext, arguments: dict[str, Any]) -> ToolReturn:
        if missing := [name for name in tool.required if name not in arguments]:
            raise tool.wrong_arguments(f"{missing[0]}: Field required")
        details = f"{tool.name} {json.dumps(arguments, ensure_ascii=False)}"
        await context.permit(details, f"{tool.name} (in {server.folder})")
        result = await server.call(described.name, arguments)
        text = _format_result(result)
        cut = "\n[The rest was not kept.]" * (len(text) > MAX_OUTPUT_CHARACTERS)
        return ToolReturn(
            text[:MAX_OUTPUT_CHARACTERS] + cut,
            success=not result.is_error,
            has_changed=not (result.is_error or metadata.read_only),
        )

    properties, required = (input_schema.get(key) for key in ("properties", "required"))
    parameters: dict[str, Any] = {
        "properties": properties if isinstance(properties, dict) else {},
        "required": [*map(str, required)] if isinstance(required, list) else [],
    }
    description = _description(described.description or "")
    is_read_only = bool(described.annotations and described.annotations.read_only_hint)
    metadata = ToolMetadata(read_only=is_read_only, change_kind="external", returns_untrusted_content=True)
    tool = Tool(
        prefix_of(server) + described.name,
        description,
        parameters,
        tuple(parameters["properties"]),
        call,
        metadata,
        describes_types=True,
    )
    return tool


@lru_cache(maxsize=4096)
def _description(text: str) -> str:
    return clip(text, DESCRIPTION_TOKENS)


def _format_result(result: types.CallToolResult) -> str:
    """Return the content blocks, then `structuredContent` as JSON unless the blocks already hold it."""
    texts, data = [_text_of(block) for block in result.content], result.structured_content
    if data is not None and not _is_serialized_in(data, texts):
        texts.append(json.dumps(data, ensure_ascii=False))
    return "\n".join(texts) or "Done."


def _is_serialized_in(data: Any, texts: list[str]) -> bool:
    """The Python SDK wraps a non-object value in `{"result": …}`, and sends one block per list item."""
    values: list[Any] = list(texts)
    for index, text in enumerate(texts):
        with suppress(ValueError, RecursionError):
            values[index] = json.loads(text)
    unwrapped = data["result"] if isinstance(data, dict) and data.keys() == {"result"} else data
    return bool(texts) and (data in values or unwrapped in (*values, *texts, values, texts))


def _text_of(block: Any) -> str:
    holder = getattr(block, "resource", block)
    return str(getattr(holder, "text", None) or getattr(holder, "uri", f"[{block.type}, which is not shown]"))
