"""Notes and memory as MCP tools. Each calls the gateway with its caller's token, so the same rules hold."""

import inspect
from collections.abc import Awaitable, Callable
from functools import wraps
from importlib.metadata import version as package_version
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, ValidationError

from hearth_common.clients import KbClient
from hearth_common.errors import HearthError
from hearth_common.text import page_of_text
from hearth_common.wire import kb
from hearth_common.wire.base import Page
from hearth_common.wire.memory import Memory, NewMemory, Saved

PAGE_TOKENS = 8000
INSTRUCTIONS = (
    "The owner's Obsidian vault and memory. Search, then read an outline, then only the sections you need."
)

type Tool = Callable[..., Awaitable[BaseModel]]


async def search_notes(
    hearth: KbClient, query: str, limit: int = 8, tag: str = "", folder: str = ""
) -> Page[kb.SectionHit]:
    """Find sections of notes by keywords and by meaning."""
    return Page(items=await hearth.search(query, limit, tag, folder))


async def list_notes(
    hearth: KbClient, tag: str = "", folder: str = "", cursor: int = 0
) -> Page[kb.NoteSummary]:
    """List notes with their tags, a hundred at a time."""
    return await hearth.notes(cursor, tag, folder)


async def read_outline(hearth: KbClient, path: str) -> kb.Outline:
    """A note's sections, with what each costs to read in tokens."""
    return await hearth.outline(path)


async def read_section(
    hearth: KbClient, path: str, section: str, page: int = 1, source: bool = False
) -> kb.Section:
    """One section with its subsections. To replace it, read it with source=true, which keeps comments."""
    found = await hearth.section(path, section, reading=not source)
    return found.model_copy(update={"content": page_of_text(found.content, PAGE_TOKENS, page)})


async def project_notes(hearth: KbClient, project: str, max_lines: int = 200) -> kb.BridgeReply:
    """A project's most recent notes as one text, as for CLAUDE.md."""
    return await hearth.bridge(kb.BridgeRequest(project=project, max_lines=max_lines))


async def search_memory(hearth: KbClient, query: str, limit: int = 8) -> Page[Memory]:
    """Find what the owner has said or saved. Needs the scope memory."""
    return await hearth.fetch(Page[Memory], "GET", "/v1/memory/search", q=query, limit=limit)


async def remember(hearth: KbClient, text: str) -> Saved:
    """Save something to the owner's memory. Needs the scope memory."""
    return await hearth.fetch(Saved, "POST", "/v1/memory", NewMemory(text=text))


async def create_note(hearth: KbClient, path: str, content: str) -> kb.Receipt:
    """Create a note, with a path that ends in .md. This and the other changes need the scope notes:write."""
    return await hearth.create(path, content)


async def append_to_note(hearth: KbClient, path: str, content: str, section: str = "") -> kb.Receipt:
    """Add text at the end of a note, or of one of its sections."""
    return await hearth.append(kb.Addition(path=path, content=content, section=section))


async def replace_section(
    hearth: KbClient, path: str, section: str, content: str, version: str
) -> kb.Receipt:
    """Replace a section and its subsections. version is the one that read_section gave."""
    return await hearth.replace_section(path, section, kb.NewContent(content=content, version=version))


async def tag_note(
    hearth: KbClient, path: str, add: tuple[str, ...] = (), remove: tuple[str, ...] = ()
) -> kb.Receipt:
    """Add and remove tags."""
    return await hearth.retag(kb.Retagging(path=path, add=list(add), remove=list(remove)))


async def move_note(hearth: KbClient, path: str, to: str) -> kb.Receipt:
    """Move or rename a note. Links to it follow."""
    return await hearth.move(kb.Move(source=path, to=to))


async def delete_note(hearth: KbClient, path: str, version: str) -> kb.Receipt:
    """Delete a note. version is the one that read_outline gave."""
    return await hearth.delete(path, version)


async def undo_change(hearth: KbClient, change: int) -> kb.Receipt:
    """Undo a change, by the number in its receipt."""
    return await hearth.undo(kb.Undo(id=change))


READING: list[Tool] = [search_notes, list_notes, read_outline, read_section, project_notes, search_memory]
ADDING: list[Tool] = [remember, create_note, append_to_note]
CHANGING: list[Tool] = [replace_section, tag_note, move_note, delete_note, undo_change]


def build_server(connect: Callable[[Context], KbClient]) -> MCPServer:
    """`connect` makes a client of the gateway for one call."""
    server = MCPServer(
        "hearth",
        instructions=INSTRUCTIONS,
        version=package_version("hearth-assistant"),
        log_level=None,
        subscriptions=False,
    )
    for tool in (*READING, *ADDING, *CHANGING):
        hints = ToolAnnotations(
            read_only_hint=tool in READING, destructive_hint=tool in CHANGING, open_world_hint=False
        )
        server.add_tool(_connected(tool, connect), annotations=hints)
    return server


def _connected(tool: Tool, connect: Callable[[Context], KbClient]) -> Tool:
    """The SDK hands a tool its context, so that takes the place of the first parameter."""

    @wraps(tool)
    async def call(hearth: Context, **arguments: Any) -> BaseModel:
        try:
            async with connect(hearth) as client:
                return await tool(client, **arguments)
        except (HearthError, ValidationError) as error:  # the SDK masks all others
            raise ToolError(str(error)) from error

    signature = inspect.signature(tool)
    first, *others = signature.parameters.values()
    call.__signature__ = signature.replace(parameters=[first.replace(annotation=Context), *others])  # type: ignore[attr-defined]
    call.__annotations__ = tool.__annotations__ | {"hearth": Context}
    return call
