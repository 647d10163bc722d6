"""Notes and files that code writes out, because a small model would lose or invent parts of them."""

import re
from datetime import datetime
from pathlib import Path
from typing import Literal

from hearth_agent.tools.base import ToolContext, ToolReturn
from hearth_agent.tools.builtin.notes import done
from hearth_common.errors import HearthError, InvalidError
from hearth_common.wire.kb import BridgeRequest, Receipt, note_name
from hearth_common.wire.memory import OWNER, RecallRequest, Statement

MAX_MEMORIES = 40
MAX_NAMESAKES = 50

# Obsidian would fetch these when the note is opened, telling a server whatever the model put in the address.
_LOADS = re.compile(
    r"!(?=\[[^\]]*\][(\[])|<(?=(?:img|iframe|video|audio|source|embed|object|link|style)\b)", re.I
)


async def save_conversation(context: ToolContext, title: str) -> ToolReturn:
    """Save this chat as a note."""
    said = context.transcript.said
    earlier = said[: max(place for place, (role, _) in enumerate(said) if role == "user")]
    if not earlier:
        raise InvalidError("Nothing has been said in this chat yet.")
    turns = [
        f"**You:** {text}" if role == "user" else "**Hearth:** " + _LOADS.sub(r"\\\g<0>", text)
        for role, text in earlier
    ]
    return done(
        await _create(context, "Chats", title, "\n\n".join(turns), private=context.transcript.saw_private)
    )


async def save_memories(context: ToolContext, topic: str) -> ToolReturn:
    """Write what you remember about a topic as a note."""
    statements = await context.memory.recall(RecallRequest(text=topic, limit=MAX_MEMORIES, on_topic=True))
    statements = [each for each in statements if each.text not in context.transcript.last_words]
    if not statements:
        raise InvalidError(f"Nothing is remembered about {topic}, so no note was written.")
    lines = [_dated(context, each) for each in sorted(statements, key=lambda each: each.at)]
    private = any(each.private for each in statements)
    return done(await _create(context, "Memories", topic, "\n".join(lines), private=private))


async def write_claude_md(
    context: ToolContext, project: str, directory: str, file: Literal["CLAUDE.md", "AGENTS.md"] = "CLAUDE.md"
) -> ToolReturn:
    """Write CLAUDE.md or AGENTS.md for a project from its notes."""
    # A note could tell the model to write anywhere, so the directory has to come from the user.
    registered = [str(Path(each.file).parent) for each in await context.kb.projects()]
    named = [
        word.strip("\"'`,.;:?!()")
        for role, text in context.transcript.said
        if role == "user"
        for word in _words(text)
    ]
    if Path(directory) not in map(Path, [*registered, *filter(None, named)]):
        raise InvalidError("Nothing was written. The user has to give the full path of the directory.")
    reply = await context.kb.bridge(
        BridgeRequest.model_validate({"project": project, "directory": directory, "file": file})
    )
    return ToolReturn(f"Wrote {reply.written}. Notes in it: {len(reply.notes)}.", has_changed=True)


def _dated(context: ToolContext, statement: Statement) -> str:
    speaker = "" if statement.speaker == OWNER else f", {statement.speaker}"
    day = statement.at.astimezone(context.dependencies.timezone)
    return f"- {day:%Y-%m-%d}{speaker}: {' '.join(statement.text.split())}"


def _words(text: str) -> list[str]:
    """A quoted path is one word."""
    return re.findall(r"\"[^\"]+\"|`[^`]+`|\S+", text)


async def _create(context: ToolContext, folder: str, title: str, body: str, *, private: bool) -> Receipt:
    name = note_name(title.removesuffix(".md")) or folder
    properties = f"date: {datetime.now(context.dependencies.timezone):%Y-%m-%d}\n" + (
        "private: true\n" if private else ""
    )
    for number in range(1, MAX_NAMESAKES):
        path = f"{folder}/{name[0].upper()}{name[1:]}{f' {number}' if number > 1 else ''}.md"
        try:
            return await context.kb.create(path, f"---\n{properties}---\n{body}\n")
        except HearthError as error:
            if error.code != "exists":
                raise
    raise InvalidError(f"There are too many notes called {name}. Choose another title.")
