"""Moving a note so that every link still leads where it did."""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote

from hearth_common.callers import Caller
from hearth_common.errors import ConflictError, InvalidError, NotFoundError
from hearth_common.wire.kb import CANON, Move
from hearth_kb.linking import folder_of, is_full_path, is_relative_path, link_name, resolve
from hearth_kb.markdown.links import Link
from hearth_kb.markdown.markup import edited
from hearth_kb.markdown.note import Note
from hearth_kb.reading.view import View
from hearth_kb.vault import is_note
from hearth_kb.writing.history import FileChange, Plan
from hearth_kb.writing.plans import check_free, to_change

_ENDS_A_WIKILINK = re.compile(r"[#^\[\]|]")
_ENDS_A_DESTINATION = re.compile(r"[\s%#()<>?]")


def move(view: View, request: Move) -> Plan:
    """`to` may leave out `.md`, or be a folder that ends in a slash. The index must be up to date."""
    note = to_change(view, request.source, request.version)
    to = request.to + posixpath.basename(note.path) if request.to.endswith("/") else request.to
    to = to.removeprefix("/") if request.to == "/" else to if is_note(to) else f"{to}.md"
    if to == note.path:
        raise ConflictError(f"The note is at {to} already.")
    check_free(view, to, except_by=note.path)
    # Links in private notes follow too, whoever moves the note.
    everything = View(view.vault, view.database, Caller())
    if set(everything.namesakes(link_name(to))) - set(view.namesakes(link_name(to))):
        # Links to its private namesake would have to spell out where that is.
        raise ConflictError(f"The name {to} is taken. Choose another.", code="exists")
    mover = _Mover(everything, note.path, to)
    files = [FileChange(to, None, mover.relinked(note)), FileChange(note.path, note.encode(), None)]
    files += [*mover.linking_notes(), *mover.canvases()]
    return Plan(f"Moved {note.path} to {to}", to, files, note.private, moved_from=note.path)


class _Mover:
    def __init__(self, view: View, old: str, new: str) -> None:
        self._view = view
        self._old = old
        self._new = new

    def linking_notes(self) -> Iterator[FileChange]:
        """Also those whose links the note would capture under its new name."""
        rows = self._view.linking_to([link_name(self._old), link_name(self._new)])
        for path in dict.fromkeys(row["path"] for row in rows):
            if path != self._old and not path.startswith(CANON) and self._view.sees(path):
                note = self._view.read(path)
                yield FileChange(path, note.encode(), self.relinked(note))

    def canvases(self) -> Iterator[FileChange]:
        old, new = (json.dumps(path, ensure_ascii=False).encode() for path in (self._old, self._new))
        card = re.compile(rb'("file"\s*:\s*)' + re.escape(old))
        for path in (row["path"] for row in self._view.files("attachment")):
            with suppress(InvalidError, NotFoundError):
                if (
                    path.endswith(".canvas")
                    and not path.startswith(CANON)
                    and (before := self._view.vault.content(path))
                ):
                    yield FileChange(path, before, card.sub(lambda found: found[1] + new, before))

    def relinked(self, note: Note) -> bytes:
        targets = ((link, self._target_for(link, note.path)) for link in note.links)
        edits = [(*link.target_span, _spelled(target, link, note)) for link, target in targets if target]
        result = replace(note, text=edited(note.text, edits))
        if result.front_matter.problem and not note.front_matter.problem:
            raise InvalidError(
                f"The name {self._new} would break a link in a note's properties. Choose a simpler one."
            )
        return result.encode()

    def _target_for(self, link: Link, old_source: str) -> str | None:
        """In the link's own style, or None if it can stay."""
        target = link.target
        old_goal = target and resolve(target, old_source, self._view.namesakes(link_name(target)))
        if not target or not old_goal:
            return None
        source, goal = self._moved(old_source), self._moved(old_goal)
        full = goal.removeprefix(CANON)
        # Programs other than Obsidian read a Markdown link as a path from the note.
        if is_relative_path(target, old_source, old_goal) and (target[0] == "." or not link.wiki):
            relative = posixpath.relpath(f"/{full}", f"/{folder_of(source)}")
            choices = [target] if is_relative_path(target, source, goal) else []
            choices += [] if target.startswith("./") else [relative]
            choices += [relative if relative.startswith("../") else f"./{relative}"]
        elif "/" in target and is_full_path(target, old_goal):
            choices = [target, "/" * target.startswith("/") + full]
        else:
            name = posixpath.basename(full)
            choices = [target, name if len(self._namesakes_after(name)) == 1 else full]
        chosen = next(
            (each for each in choices if resolve(each, source, self._namesakes_after(each)) == goal), full
        )
        if chosen == target:
            return None
        return chosen[:-3] if is_note(chosen) and not is_note(target) else chosen

    def _namesakes_after(self, target: str) -> list[str]:
        name = link_name(target)
        others = [path for path in self._view.namesakes(name) if path != self._old]
        return [*others, self._new] if name == link_name(self._new) else others

    def _moved(self, path: str) -> str:
        return self._new if path == self._old else path


def _spelled(target: str, link: Link, note: Note) -> str:
    if not link.wiki:
        return _ENDS_A_DESTINATION.sub(lambda found: quote(found[0]), target)
    if found := _ENDS_A_WIKILINK.search(target):
        raise InvalidError(f"Links cannot lead to a name with {found[0]} in it. Choose another.")
    in_single_quotes = link.start < note.front_matter.end and note.text[link.start - 1] == "'"
    return target.replace("'", "''") if in_single_quotes else target
