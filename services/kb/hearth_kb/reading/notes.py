"""Lists of notes and tags, and one note with its links."""

import json
from collections import Counter
from datetime import UTC, datetime
from unicodedata import normalize

from hearth_common.wire.kb import NoteDetail, NoteLink, NoteSummary, TagCount
from hearth_kb.linking import link_name
from hearth_kb.markdown.note import Note
from hearth_kb.markdown.tags import distinct, tag_key
from hearth_kb.reading.view import Filter, View


def list_notes(view: View, only: Filter, limit: int, offset: int) -> list[NoteSummary]:
    return [
        NoteSummary(
            path=row["path"],
            tags=json.loads(row["tags"]),
            aliases=json.loads(row["aliases"]),
            private=row["private"],
            modified=datetime.fromtimestamp(max(0, row["modified"]), UTC),
        )
        for row in view.files("note", only, limit, offset)
    ]


def list_tags(view: View) -> list[TagCount]:
    used = [tag for row in view.files() for tag in json.loads(row["tags"])]
    counts = Counter(map(tag_key, used))
    return [TagCount(tag=tag, notes=counts[tag_key(tag)]) for tag in sorted(distinct(used), key=tag_key)]


def backlinks(view: View, note: Note) -> list[str]:
    rows = view.linking_to(map(link_name, [note.path, *note.aliases]))
    sources = (row["path"] for row in rows if view.resolve(row["target"], row["path"]) == note.path)
    return [path for path in dict.fromkeys(sources) if path != note.path]


def detail(view: View, path: str) -> NoteDetail:
    twins = (
        each for each in view.namesakes(link_name(path)) if normalize("NFC", each) == normalize("NFC", path)
    )
    note = view.read(path if view.sees(path) else next(twins, path))
    links = dict.fromkeys((link.target, link.anchor, link.embed) for link in note.links)
    return NoteDetail(
        path=note.path,
        content=note.text,
        version=note.version,
        tags=note.tags,
        aliases=note.aliases,
        properties=note.front_matter.properties,
        problem=note.front_matter.problem,
        private=note.private,
        url=view.vault.obsidian_url(note.path),
        links=[
            NoteLink(target=target, anchor=anchor, embed=embed, path=view.resolve(target, note.path))
            for target, anchor, embed in links
            if target is not None
        ],
        backlinks=backlinks(view, note),
    )
