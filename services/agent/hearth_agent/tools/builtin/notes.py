"""Changing the vault. Each change leaves a receipt, and can be undone."""

import re

from hearth_agent.prompts import PROMPTS
from hearth_agent.tools.base import ToolContext, ToolReturn
from hearth_agent.tools.builtin.knowledge import NoteName
from hearth_agent.workspace import edits
from hearth_common.errors import InvalidError
from hearth_common.wire import kb
from hearth_common.wire.events import NoteSource
from hearth_common.wire.jobs import RefineRequest

_LATER = "It will be refined once the chat is quiet."


async def create_note(context: ToolContext, note: NoteName, content: str) -> ToolReturn:
    """Write a new note. note is a short title for it."""
    return done(await context.kb_to_write(content).create(_new_path(note), content))


async def append_to_note(
    context: ToolContext, note: NoteName, content: str, *, section: str | None = None
) -> ToolReturn:
    """Add text to the end of a note."""
    return done(
        await context.kb_to_write(content).append(kb.Addition(path=note, content=content, section=section))
    )


async def edit_note(context: ToolContext, note: NoteName, old: str, new: str) -> ToolReturn:
    """Replace the text old with new in a note, to correct, remove or tick off a line."""
    current = await context.kb.get_note(await context.kb.find(note))
    try:
        content = edits.replace(current.content, edits.extend_deletion(current.content, old, new), new)
    except InvalidError as error:  # its message may quote a comment, which the model must not see
        message = "Nothing was changed. old must match exactly one passage of the note. Copy a whole line."
        raise InvalidError(message) from error
    if content == current.content:
        raise InvalidError("Nothing was changed, because new is the same as old.")
    return done(await context.kb_to_write(new).replace_note(current.path, content, current.version))


async def replace_section(context: ToolContext, note: NoteName, section: str, content: str) -> ToolReturn:
    """Replace one section of a note."""
    found = await context.kb.section(await context.kb.find(note), section, reading=True)
    read = [
        source.version
        for source in context.transcript.shown
        if isinstance(source, NoteSource) and (source.path, source.section_id) == (found.path, found.id)
    ]
    read = [*filter(None, read)] or (
        [found.version] if context.dictated_share(f"{section} {content}") == 1 else []
    )
    if not read:
        raise InvalidError(PROMPTS.read_before_replacing.format(path=found.path, section=found.id))
    new = kb.NewContent(content=content, version=read[-1])
    return done(await context.kb_to_write(content).replace_section(found.path, found.id, new))


async def tag_note(context: ToolContext, note: NoteName, tag: str, *, remove: bool = False) -> ToolReturn:
    """Tag a note. To take the tag off, add remove=true."""
    tags = tag.replace(",", " ").split()
    request = kb.Retagging(path=note, remove=tags) if remove else kb.Retagging(path=note, add=tags)
    return done(await context.kb_to_write(tag).retag(request))


async def move_note(context: ToolContext, note: NoteName, to: NoteName) -> ToolReturn:
    """Move or rename a note. End a directory with /."""
    path = await context.kb.find(note)
    folder = path.rpartition("/")[0]
    if not to.endswith(("/", ".md")) and (await context.kb.notes(0, "", to)).items:
        to += "/"
    elif folder and "/" not in to:
        to = f"{folder}/{to}"
    return done(await context.kb.move(kb.Move(source=path, to=to)))


async def delete_note(context: ToolContext, note: NoteName) -> ToolReturn:
    """Delete a note."""
    return done(await context.kb.delete(await context.kb.find(note), None))


async def undo_note_change(context: ToolContext) -> ToolReturn:
    """Undo your last change to a note."""
    if not context.transcript.undoable:
        raise InvalidError("This chat has made no change that could be undone.")
    return done(await context.kb.undo(kb.Undo(id=context.transcript.undoable[-1])))


async def draft_knowledge(context: ToolContext, note: NoteName, draft: str, instructions: str) -> ToolReturn:
    """Save a rough draft as a new note. A larger model then improves it as the instructions say."""
    request = RefineRequest(path=_new_path(note), draft=draft, instructions=instructions)
    started = await context.kb_to_write(f"{draft} {instructions}").refine(request)
    return ToolReturn(
        f"Saved the draft {started.path}. {_LATER}",
        receipt=started.receipt,
        job=started.job_id,
        has_changed=True,
    )


async def refine_note(context: ToolContext, note: NoteName, instructions: str) -> ToolReturn:
    """Have a larger model improve a note as the instructions say."""
    started = await context.kb_to_write(instructions).refine(
        RefineRequest(path=note, instructions=instructions)
    )
    return ToolReturn(f"Queued {started.path}. {_LATER}", job=started.job_id, has_changed=True)


def _new_path(title: str) -> str:
    """A model gives a title as readily as a path, and Obsidian allows no colon."""
    path = re.sub(r"\s*:\s+|:", " - ", title.strip()) if not title.startswith(kb.CANON) else title
    return path if path.lower().endswith(".md") else f"{path}.md"


def done(receipt: kb.Receipt) -> ToolReturn:
    has_changed = receipt.change is not None
    return ToolReturn(
        f"{receipt.summary}.", receipt=receipt if has_changed else None, has_changed=has_changed
    )
