"""Reading and changing files. Each change is shown before it is made, and can be undone."""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Annotated

from pydantic import Field
from rapidfuzz import fuzz, process

from hearth_agent.attachments import content_of
from hearth_agent.paging import LONGEST_TOKEN, NOTICE_TOKENS, fits
from hearth_agent.prompts import PROMPTS
from hearth_agent.tools.base import ToolContext, ToolReturn
from hearth_agent.workspace import edits, patches
from hearth_agent.workspace.diffs import abridged, unified_diff
from hearth_agent.workspace.text_files import (
    BOM,
    TextFile,
    decode,
    read_bytes,
    with_newlines,
)
from hearth_agent.workspace.walking import searchable_files
from hearth_common.disk import write_whole
from hearth_common.errors import ConflictError, InvalidError, NotFoundError
from hearth_common.tasks import in_thread
from hearth_common.text import count_tokens

OUTSIDE = "It is outside the working directory."
NAMES_SEARCHED = 5000
NEAR_NAME_SCORE = 70

Count = Annotated[int, Field(ge=0)]


async def read(context: ToolContext, path: str, *, offset: Count = 1, limit: Count = 0) -> ToolReturn:
    """Read a file."""
    file = await readable(context, path)
    name = context.workspace.name_of(file)
    data = await in_thread(_existing, context, file)
    kind, content = await content_of(
        name, data, context.transcript.role, context.dependencies.models, context.kb
    )
    if kind == "image":
        number = context.session.store.belongings.keep(context.session.id, kind, content)
        return ToolReturn(f"{name} is an image. It follows.", image=number)
    lines, first = content.removesuffix("\n").split("\n"), max(1, offset)
    if not content or first > len(lines):
        return ToolReturn(
            f"{name} has only {len(lines)} lines." if content else f"{name} is empty.", success=not content
        )
    room, page = context.page - NOTICE_TOKENS, list[str]()
    for number, line in islice(enumerate(lines, start=1), first - 1, first - 1 + limit if limit else None):
        if not fits(numbered := f"{number}| {line}", room) and page:
            break
        page.append(numbered)
        room -= count_tokens(numbered[: LONGEST_TOKEN * context.page]) + 1
    if (last := first + len(page) - 1) < len(lines):
        page.append(PROMPTS.more_lines.format(first=first, last=last, total=len(lines), next=last + 1))
    return ToolReturn("\n".join(page))


async def write(context: ToolContext, path: str, content: str) -> ToolReturn:
    """Create a file, or replace all of it."""

    def whole(old: TextFile) -> str:
        text = content.removeprefix(BOM) if old.bom else content
        return text if old.newline == "\n" else with_newlines(text, old.newline)

    return await _change(context, path, content, whole, creates=True)


async def append(context: ToolContext, path: str, content: str, *, at_start: bool = False) -> ToolReturn:
    """Add lines to the end of a file."""

    def longer(old: TextFile) -> str:
        lines = with_newlines(content.removeprefix("\n").removesuffix("\n") + "\n", old.newline)
        gap = old.newline if old.text and not old.text.endswith(("\n", "\r")) else ""
        return lines + old.text if at_start else old.text + gap + lines

    return await _change(context, path, content, longer, creates=True)


async def edit(context: ToolContext, path: str, old: str, new: str, *, all: bool = False) -> ToolReturn:
    """Replace the text old with new in a file."""
    asked = f"Replace:\n{old}\nWith:\n{new}"
    return await _change(
        context, path, asked, lambda file: edits.replace(file.text, old, new, everywhere=all)
    )


async def apply_diff(context: ToolContext, path: str, diff: str) -> ToolReturn:
    """Apply a unified diff to a file."""
    return await _change(
        context, path, diff, lambda file: patches.apply(file.text, diff), creates="/dev/null" in diff
    )


async def undo_file_changes(context: ToolContext) -> ToolReturn:
    """Undo your last changes to files."""
    await context.permit("Undo the last turn's changes to files.", str(context.workspace.root))
    event = await context.dependencies.history.undo(context.session, context.workspace, None)
    return ToolReturn(event.summary, success=bool(event.restored))


async def readable(context: ToolContext, name: str) -> Path:
    """A skill's files count as inside."""
    path = context.workspace.locate(name)
    if not context.workspace.holds(path):
        skills, _ = context.dependencies.skills_of(context.session)
        if not any(path.is_relative_to(skill.folder) for skill in skills.values()):
            await context.permit(str(path), str(path), warnings=(OUTSIDE,), unusual=True)
    return path


async def _change(
    context: ToolContext, path: str, asked: str, change: Callable[[TextFile], str], *, creates: bool = False
) -> ToolReturn:
    """Outside the working directory, it asks before it even reads."""
    workspace = context.workspace
    name = workspace.name_of(file := workspace.locate(path, writing=True))
    if path.endswith("/"):
        raise InvalidError(f"{path} names a folder. Writing a file in it makes the folder too.")
    if not workspace.holds(file):
        await context.permit(f"{file}\n{asked}", str(file), warnings=(OUTSIDE,), unusual=True)

    def current() -> bytes | None:
        return None if creates and not file.exists() else _existing(context, file)

    def prepare() -> tuple[bytes | None, bytes, str]:
        old = decode((before := current()) or b"", name)
        return before, old.encode(text := change(old), name), unified_diff(name, old.text, text)

    def commit() -> None:
        if current() != before:
            raise ConflictError(f"{name} was changed meanwhile, so it was left alone. Read it again.")
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, after)

    before, after, diff = await in_thread(prepare)
    if before == after:
        return ToolReturn(f"{name} is like that already, so nothing was changed.", success=creates)
    if workspace.holds(file):
        await context.permit(abridged(diff), str(workspace.root))
    new_folders = [str(each) for each in file.parents if each != workspace.root and not each.exists()]
    async with context.dependencies.history.watching_paths(
        context.session, workspace, [str(file), *new_folders]
    ):
        await in_thread(commit)
    added, removed = (diff.count(f"\n{mark}", diff.find("\n@@")) for mark in "+-")
    return ToolReturn(
        f"Created {name}." if before is None else f"Changed {name} (lines: +{added} -{removed}).",
        diff=abridged(diff),
    )


def _existing(context: ToolContext, file: Path) -> bytes:
    workspace = context.workspace
    name = workspace.name_of(file)
    with suppress(FileNotFoundError, NotADirectoryError):
        return read_bytes(file, name)
    names = {
        entry.path: entry.name
        for entry in islice(searchable_files(workspace, workspace.root), NAMES_SEARCHED)
    }
    near = process.extract(
        file.name, names, scorer=fuzz.ratio, processor=str.casefold, score_cutoff=NEAR_NAME_SCORE, limit=3
    )
    similar = ", ".join(workspace.name_of(path) for _, _, path in near)
    raise NotFoundError(f"There is no file {name}." + (f" Similar: {similar}." if similar else ""))
