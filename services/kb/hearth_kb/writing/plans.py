"""Works out the bytes that a request to change one note comes to. Nothing here writes."""

import json
from dataclasses import replace

from hearth_common.errors import ConflictError, ForbiddenError, InvalidError
from hearth_common.text import clip
from hearth_common.wire.kb import Addition, NewContent, Retagging, Undo
from hearth_kb.linking import link_name
from hearth_kb.markdown.edits import in_style_of, with_addition, with_section
from hearth_kb.markdown.note import Note
from hearth_kb.markdown.properties import with_properties, with_tags
from hearth_kb.markdown.tags import folded
from hearth_kb.reading.sections import find_section
from hearth_kb.reading.view import View
from hearth_kb.vault import GENERATED, check_new_name, check_size
from hearth_kb.writing.history import FileChange, History, Plan

HEADING_TOKENS = 20


def put(view: View, path: str, new: NewContent) -> Plan:
    view.vault.writable(path)
    if not view.sees(path):
        if new.version:
            raise ConflictError(f"{path} is not there any more. Leave out `version` to create it.")
        return create(view, path, new.content)
    note = to_change(view, path, new.version, required=True)
    # A browser's text box hands back every line with `\n`.
    plain = "\r" not in new.content and note.text.count("\n") == note.text.count("\r\n")
    return edit(view, note, in_style_of(note.text, new.content) if plain else new.content, f"Rewrote {path}")


def create(view: View, path: str, content: str) -> Plan:
    check_free(view, path)
    note = Note.decode(path, _encoded(path, content))
    if view.caller.from_private and not note.private:
        note = replace(note, text=with_properties(note, {"private": True}))
    return Plan(f"Created {path}", path, [FileChange(path, None, note.encode())], note.private)


def append(view: View, addition: Addition) -> Plan:
    note = to_change(view, addition.path, addition.version)
    section = find_section(note, addition.section, typos=False) if addition.section else None
    return edit(view, note, with_addition(note, section, addition.content), f"Added to {note.path}")


def replace_section(view: View, path: str, wanted: str, new: NewContent) -> Plan:
    """The model never saw the section's comments, so it cannot have meant to drop them."""
    note = to_change(view, path, new.version, required=True)
    section = find_section(note, wanted, typos=False)
    text = with_section(note, section, new.content, keep_comments=view.caller.assistant)
    return edit(view, note, text, f"Replaced “{clip(section.heading, HEADING_TOKENS)}” in {note.path}")


def retag(view: View, request: Retagging) -> Plan:
    note = to_change(view, request.path, request.version)
    return edit(view, note, with_tags(note, request.add, request.remove), f"Changed the tags of {note.path}")


def delete(view: View, path: str, version: str | None) -> Plan:
    view.vault.writable(path)
    note = to_change(view, view.read(path).path, version)
    return Plan(f"Deleted {path}", path, [FileChange(path, note.encode(), None)], note.private)


def undo(view: View, history: History, request: Undo) -> Plan:
    caller = view.caller
    change = history.get(caller, request.id) if request.id else history.latest_undoable(caller, request.path)
    if change["undone"]:
        raise ConflictError(f"Change {change['id']} has been undone already.")
    files = [file.reversed() for file in history.files(change["id"])]
    for file in files:
        if file.before is not None and view.vault.content(file.path) != file.before:
            name = file.path if caller.is_owner or file is files[0] else "A linking note"
            raise ConflictError(
                f"{name} has changed since, so nothing was undone. "
                f"GET /v1/kb/history/{change['id']} has the earlier text."
            )
    if change["moved_from"]:
        files[:2] = files[1], files[0]
    return Plan(
        f"Undid: {change['summary']}",
        files[0].path,
        files,
        bool(change["private"]),
        moved_from=files[1].path if change["moved_from"] else None,
        undoes=change["id"],
        spare_folders=json.loads(change["new_folders"]),
    )


def to_change(view: View, name: str, version: str | None, *, required: bool = False) -> Note:
    note = view.find(name, typos=False)
    view.vault.writable(note.path)
    _check_not_generated(note.path)
    if version is None and required:
        raise ConflictError(
            f"{note.path} exists. To replace it, read it and send its `version`.", code="exists"
        )
    if version not in (None, note.version):
        raise ConflictError(f"{note.path} has changed since it was read. Nothing was written; read it again.")
    return note


def is_taken(view: View, path: str, except_by: str | None = None) -> bool:
    """Names that differ only in letter case or in how an accent is encoded are one file on other systems."""
    twins = [other for other in view.namesakes(link_name(path)) if folded(other) == folded(path)]
    if view.vault.writable(path).exists() and folded(path) != folded(except_by or ""):
        return True
    return any(twin != except_by and view.sees(twin) for twin in twins)


def check_free(view: View, path: str, except_by: str | None = None) -> None:
    view.vault.writable(path)
    check_new_name(path)
    _check_not_generated(path)
    if is_taken(view, path, except_by):
        raise ConflictError(f"The name {path} is taken. Choose another.", code="exists")


def _check_not_generated(path: str) -> None:
    if folded(path) in map(folded, GENERATED):
        raise ForbiddenError(f"Hearth generates {path} itself.", code="read_only")


def edit(view: View, note: Note, text: str, summary: str) -> Plan:
    _encoded(note.path, text)
    result = replace(note, text=text.removeprefix("\ufeff"), bom=note.bom or text.startswith("\ufeff"))
    if view.caller.assistant and note.private and not result.private:
        raise ForbiddenError(f"That would make {note.path} public, which only the user can do.")
    if view.caller.from_private and not result.private:
        raise ForbiddenError(
            f"This chat has read a private note, and {note.path} is not private. "
            "Tell the user to give the exact words, or to ask in a new chat."
        )
    files = [FileChange(note.path, note.encode(), result.encode())]
    return Plan(summary, note.path, files, note.private or result.private)


def _encoded(path: str, text: str) -> bytes:
    try:
        content = text.encode()
    except UnicodeEncodeError as error:
        raise InvalidError("The text holds half of a surrogate pair, which no file can.") from error
    check_size(path, len(content))
    return content
