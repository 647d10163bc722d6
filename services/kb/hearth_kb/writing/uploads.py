"""A converted document as a new note that names its source."""

from itertools import count
from pathlib import PureWindowsPath

from hearth_common.wire.kb import note_name
from hearth_kb.documents import Document
from hearth_kb.markdown.note import Note
from hearth_kb.markdown.properties import with_properties
from hearth_kb.reading.view import View
from hearth_kb.writing import plans
from hearth_kb.writing.history import Plan

FOLDER = "Imports"


def add(view: View, file_name: str, document: Document, folder: str) -> Plan:
    """Never replaces a note: a second of the same name gets a number."""
    source = PureWindowsPath(file_name)  # it knows both kinds of slash
    name = note_name(source.stem) or "Document"
    stem = f"{folder.strip('/')}/{name}".lstrip("/")
    names = (f"{stem}.md" if number == 1 else f"{stem} {number}.md" for number in count(1))
    note = Note(next(path for path in names if not plans.is_taken(view, path)), document.markdown, "")
    facts = {"source": source.name, "title": document.title, "pages": document.pages}
    new = {name: value for name, value in facts.items() if value and not note.front_matter.values(name)}
    text = with_properties(note, dict(new)) if new and not note.front_matter.problem else note.text
    return plans.create(view, note.path, text)
