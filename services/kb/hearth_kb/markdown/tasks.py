"""Finds the checkboxes of a note."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from hearth_common.wire.kb import Task
from hearth_kb.markdown.markup import BLANK, blanked
from hearth_kb.markdown.note import Note

DONE_STATUSES = "xX-"
"""The Tasks plugin writes `-` for a cancelled task. Any other status, such as `/`, is open."""

_CHECKBOX = re.compile(
    rf"^[ \t>]*(?:[-*+]|\d{{1,9}}[.)])[ \t]+\[(?P<status>[^\]\r\n{BLANK}])\][ \t](?P<text>[^\r\n]*)",
    re.MULTILINE,
)
_DUE_DATE = re.compile(r"(?:📅\ufe0f?|[\[(]due::)[ \t]*(?:\[\[)?(\d{4}-\d\d-\d\d)(?!\d)", re.IGNORECASE)


def find_tasks(note: Note) -> Iterator[Task]:
    """Skips front matter, code, comments and checkboxes without text."""
    prose = note.markup.prose
    uncommented = blanked(prose, note.markup.comments)
    line, offset = 1, 0
    for match in _CHECKBOX.finditer(uncommented, note.front_matter.end):
        # `prose` has no line breaks inside code blocks, so lines are counted in the original text.
        skipped = note.text[offset : match.start()]
        line += skipped.count("\n") + skipped.count("\r") - skipped.count("\r\n")
        offset = match.start()
        if text := note.shown(*match.span("text")).strip():
            yield Task(
                path=note.path,
                line=line,
                text=text,
                done=match["status"] in DONE_STATUSES,
                due=_parse_due_date(match["text"]),
                private=note.private,
            )


def _parse_due_date(text: str) -> date | None:
    for match in _DUE_DATE.finditer(text):
        with suppress(ValueError):
            return date.fromisoformat(match[1])
    return None
