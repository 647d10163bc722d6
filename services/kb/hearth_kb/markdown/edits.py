"""Edits to a note's text that leave every other character as it was."""

import re
from dataclasses import replace

from hearth_common.errors import InvalidError
from hearth_kb.markdown.lists import format_list_continuation
from hearth_kb.markdown.markup import scan
from hearth_kb.markdown.note import Note
from hearth_kb.markdown.sections import Section

LINE_END = re.compile(r"\r\n|\r|\n")
_LIST_ITEM = re.compile(r"[ \t]*([-*+]|\d+[.)])[ \t]|\|")


def line_end_of(text: str) -> str:
    found = LINE_END.search(text)
    return found[0] if found else "\n"


def in_style_of(text: str, addition: str) -> str:
    return LINE_END.sub(line_end_of(text), addition)


def with_section(note: Note, section: Section, content: str, *, keep_comments: bool) -> str:
    """Content without a heading keeps the old one. Empty content removes the section."""
    text, old = note.text, note.text[section.start : section.end]
    if content == old:
        return text
    content = in_style_of(text, content)
    if content.strip():
        headings = scan(content, 0).headings
        if section.level and not (headings and not content[: headings[0].start].strip()):
            content = _ended(text, text[section.start : section.body_start]) + content
        if section.id.startswith("^") and section.id.lower() not in content.lower():
            content = content.rstrip() + old[len(old.rpartition("^")[0].rstrip()) :]
        if not content.endswith(("\n", "\r")):
            content += old[len(old.rstrip("\r\n")) :]
    if keep_comments:
        comments = [
            text[start:end] for start, end in note.markup.comments if section.start <= start < section.end
        ]
        for comment in (comment for comment in comments if comment not in content):
            content = _ended(text, _ended(text, content) + comment)
    return _spliced(note, section.start, section.end, content)


def with_addition(note: Note, section: Section | None, content: str) -> str:
    """A paragraph of its own, or the next line of a list or table, after the last text that is there."""
    text = note.text
    above = text[: section.end if section else len(text)].rstrip()
    for start, end in reversed(note.markup.comments):  # plugins keep their settings in a closing comment
        if end == len(above) and text[start - 1 : start] in ("\n", "\r"):
            above = text[:start].rstrip()
    line_end = LINE_END.search(text, len(above))
    place = line_end.end() if line_end else len(text)
    if items := format_list_continuation(note, place, LINE_END.split(content)):
        return _spliced(note, place, place, _ended(text, line_end_of(text).join(items)))
    content = _ended(text, in_style_of(text, content.strip("\r\n")))
    continues = _LIST_ITEM.match(content) and _LIST_ITEM.match(LINE_END.split(above[-2000:])[-1])
    if place > note.front_matter.end and above and not continues:
        content = line_end_of(text) + content
    return _spliced(note, place, place, content)


def _ended(text: str, piece: str) -> str:
    return piece if not piece or piece.endswith(("\n", "\r")) else piece + line_end_of(text)


def _spliced(note: Note, start: int, end: int, content: str) -> str:
    """Makes sure that the sections after the edit stay what they were."""
    text, blank_line = note.text, line_end_of(note.text)
    before, after = text[:start], text[end:]
    before = _ended(text, before) if content else before
    following = _headings_from(note, end)
    for gap in ("", blank_line, blank_line * 2):
        result = before + content + gap + after
        if not following or _headings_from(replace(note, text=result), len(result) - len(after)) == following:
            return result
    raise InvalidError(
        f"That text would swallow the sections below it in {note.path}. "
        "Close the code fence, comment or HTML tag that it opens."
    )


def _headings_from(note: Note, offset: int) -> list[tuple[int, int, str]]:
    return [
        (each.start - offset, each.level, each.text) for each in note.markup.headings if each.start >= offset
    ]
