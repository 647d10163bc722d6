"""Reading the vault: search, a note or its outline, one section, and the open tasks."""

import json
import re
from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter
from typing import Annotated

from pydantic import AfterValidator

from hearth_agent.note_excerpts import build_source, read_excerpts
from hearth_agent.prompts import PROMPTS
from hearth_agent.tools.base import ToolContext, ToolReturn
from hearth_common.text import clip, count_tokens, page_of_text, split_by_tokens
from hearth_common.wire.kb import OutlineSection

SEARCH_RESULTS = 3
SEARCH_TOKENS = 400
SUMMARY_TOKENS = 25
WHOLE_NOTE_TOKENS = 400
MAX_TASKS = 500
PAGE_TOKENS = 1000
OUTLINE_TOKENS = 400


def _without_invented_folders(name: str) -> str:
    """A small model turns a name into `/home/user/notes/name.txt`."""
    return re.sub(r"^[/~].*/|\.txt$", "", name).removeprefix("/")


NoteName = Annotated[str, AfterValidator(_without_invented_folders)]


async def search_knowledge(
    context: ToolContext, query: str, *, tag: str = "", folder: str = ""
) -> ToolReturn:
    """Search the user's notes."""
    hits = await context.kb.search(query, SEARCH_RESULTS, tag, folder)
    excerpts = await read_excerpts(context.kb, hits, query, min(SEARCH_TOKENS, context.budget // 2))
    entries = [
        _line(path=hit.path, section=hit.section_id)
        + "\n"
        + (excerpts[index].text if index in excerpts else clip(hit.summary, SUMMARY_TOKENS))
        for index, hit in enumerate(hits)
    ]
    return ToolReturn(
        "\n\n".join(entries) or PROMPTS.nothing_found,
        [excerpt.source for excerpt in excerpts.values()],
        private=any(hit.private for hit in hits) or any(excerpt.private for excerpt in excerpts.values()),
    )


async def read_knowledge(context: ToolContext, path: NoteName, *, page: int = 1) -> ToolReturn:
    """Read a note, or list the sections of a long one."""
    outline = await context.kb.outline(path)
    if outline.tokens <= min(WHOLE_NOTE_TOKENS, context.budget // 2):
        top_level = [
            await context.kb.section(outline.path, part.id, reading=True) for part in outline.sections
        ]
        text = "\n\n".join(section.content.strip() for section in top_level)
        return ToolReturn(
            PROMPTS.from_note.format(name=outline.path, text=text),
            [build_source(section, is_whole=True) for section in top_level],
            private=outline.private or any(section.private for section in top_level),
        )
    costs = page_of_text(_costs(outline.walk()), OUTLINE_TOKENS, page)
    text = f"Sections of {outline.path}:\n{costs}\n{_left(context.budget)}"
    return ToolReturn(text, private=outline.private)


async def read_knowledge_section(
    context: ToolContext, path: NoteName, section: str, *, page: int | None = None
) -> ToolReturn:
    """Read one section of a note."""
    found = await context.kb.section(path, section, reading=True)
    content = found.content.strip()
    if (cost := count_tokens(content)) > context.budget and page is None:
        outline = await context.kb.outline(found.path)
        if parts := [part for each in outline.walk() if each.id == found.id for part in each.walk()][1:]:
            refusal = PROMPTS.read_a_part.format(cost=cost, budget=max(0, context.budget))
            costs = next(split_by_tokens(_costs(parts), OUTLINE_TOKENS)).rstrip()
            return ToolReturn(f"{refusal}\n{costs}", private=found.private, success=False)
    text = page_of_text(content, PAGE_TOKENS, page or 1)
    return ToolReturn(
        PROMPTS.from_note.format(name=found.path, text=text),
        [build_source(found, is_whole=text == content)],
        private=found.private,
    )


async def list_tasks(context: ToolContext) -> ToolReturn:
    """List the open to-do items in all notes."""
    tasks = await context.kb.list_tasks(done=False, limit=MAX_TASKS)
    lines = [
        line
        for path, group in groupby(tasks, attrgetter("path"))
        for line in (f"{path}:", *(f"- [ ] {task.text}" for task in group))
    ]
    if lines:
        lines.insert(0, PROMPTS.open_tasks)
    if len(tasks) == MAX_TASKS:
        lines.insert(0, f"[These are the first {MAX_TASKS}.]")
    return ToolReturn(
        "\n".join(lines) or "No note has an open task.", private=any(task.private for task in tasks)
    )


def _costs(sections: Iterable[OutlineSection]) -> str:
    return "\n".join(f"{'  ' * max(0, part.level - 1)}{part.id} ({part.tokens} tokens)" for part in sections)


def _left(budget: int) -> str:
    return PROMPTS.budget.format(tokens=max(0, budget))


def _line(**fields: object) -> str:
    return json.dumps(fields, ensure_ascii=False)
