"""A note's outline, and one section: as it is stored, or as it reads."""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from weakref import WeakKeyDictionary

from hearth_common.errors import InvalidError, NotFoundError
from hearth_common.text import count_tokens
from hearth_common.wire import kb
from hearth_kb.markdown.links import Link
from hearth_kb.markdown.note import Note
from hearth_kb.markdown.sections import Section, cumulative, section_id
from hearth_kb.reading.names import MAX_NAMED, Names, listed
from hearth_kb.reading.view import View
from hearth_kb.vault import is_note

EMBED_CHARACTERS = 1200  # a longer embed stays a link, to be read on purpose

_SECTION_NAMES: WeakKeyDictionary[Note, tuple[dict[str, Section], Names]] = WeakKeyDictionary()


def find_section(note: Note, wanted: str, *, typos: bool = True) -> Section:
    """`wanted` is a section's id, its heading, a path of headings, or `^` and a block's id."""
    if block := wanted.lstrip("#").startswith("^") and note.block(wanted.lstrip("#")):
        return block
    by_id, names = _section_names(note)
    if wanted in by_id:
        return by_id[wanted]
    *above, last = re.split(r"(?<=\S)#(?=\S)| > ", wanted)
    found = names.named(wanted) or [
        id
        for id in names.named(last)
        if {*map(section_id, above)} <= {*map(section_id, [note.title, *by_id[id].trail()])}
    ]
    if len(found) > 1 and not typos:
        raise InvalidError(f"{note.path} has several sections called {wanted}. Use one of: {listed(found)}.")
    if not found and typos:
        whole = section_id(wanted) in (section_id(note.title), "intro") or len(by_id) == 1
        found = names.mistyped(last) or (list(by_id)[:1] if whole and "^" not in wanted else [])
        found = found if len(found) == 1 else []
    if not found:
        likely = [*(names.similar(last) if typos else []), *islice(by_id, MAX_NAMED + 1)]
        raise NotFoundError(
            f"{note.path} has no section {wanted}. Its sections: {listed(list(dict.fromkeys(likely)))}."
        )
    return by_id[found[0]]


def _section_names(note: Note) -> tuple[dict[str, Section], Names]:
    """Kept with the note, which may embed a thousand of its own sections."""
    if note not in _SECTION_NAMES:
        pairs = [(name, section.id) for section in note.sections for name in (section.heading, section.id)]
        _SECTION_NAMES[note] = {section.id: section for section in note.sections}, Names(pairs)
    return _SECTION_NAMES[note]


class Rendering:
    """Text as its reader sees it: without comments, and with short embeds in place."""

    def __init__(self, view: View, show_link: Callable[[Note, Link], str | None] = lambda *_: None) -> None:
        self._view = view
        self._show_link = show_link
        self.shows_private = False

    def of(self, note: Note, start: int, end: int) -> str:
        self.shows_private |= note.private
        return note.shown(start, end, lambda link: self._embedded(note, link) or self._show_link(note, link))

    def _embedded(self, host: Note, link: Link) -> str | None:
        """One level deep, so a note that embeds itself ends."""
        path = link.embed and link.target is not None and self._view.resolve(link.target, host.path)
        with suppress(NotFoundError, InvalidError):
            if path and is_note(path):
                note = self._view.read(path)
                part = find_section(note, link.anchor, typos=False) if link.anchor else None
                start, end = (part.start, part.end) if part else (note.front_matter.end, len(note.text))
                if end - start <= EMBED_CHARACTERS:
                    self.shows_private |= note.private
                    return note.shown(start, end, lambda inner: self._show_link(note, inner)).strip()
        return None


def outline(view: View, path: str) -> kb.Outline:
    note, rendering = view.find(path), Rendering(view)
    costs = cumulative(note.sections, lambda part: count_tokens(rendering.of(note, part.start, part.own_end)))
    entries: dict[str, kb.OutlineSection] = {}
    top: list[kb.OutlineSection] = []
    for section in note.sections:
        entry = entries[section.id] = kb.OutlineSection(
            id=section.id, heading=section.heading, level=section.level, tokens=costs[section.id], children=[]
        )
        (entries[section.parent.id].children if section.parent else top).append(entry)
    tokens = sum(entry.tokens for entry in top)
    return kb.Outline(path=note.path, version=note.version, private=note.private, tokens=tokens, sections=top)


def read_section(view: View, path: str, wanted: str, *, reading: bool) -> kb.Section:
    note, rendering = view.find(path), Rendering(view)
    section = find_section(note, wanted)
    content = (
        rendering.of(note, section.start, section.end) if reading else note.text[section.start : section.end]
    )
    return kb.Section(
        path=note.path,
        id=section.id,
        heading=section.heading,
        content=content,
        version=note.version,
        url=view.vault.obsidian_url(note.path, section.heading if section.level or "^" in section.id else ""),
        private=note.private or rendering.shows_private,
    )
