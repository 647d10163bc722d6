"""Finds the paragraphs of a PDF page, which itself only says where each line is drawn."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from hearth_kb.documents.markup import escape, escape_line_start

LINE_END_HYPHEN = "\ufffe"  # PDFium joins the two lines and leaves this for the hyphen

PARAGRAPH_GAP = 1.15  # times the page's line spacing
MAX_LINE_SPACING = 2.6  # times the height of the letters; a little over double spacing
MIN_WRAPPED_WIDTH = 12  # times the height of the letters; anything narrower is a list or an address

_LIST_MARKER = re.compile(r"(?:[•◦▪●■‣\uf0a7\uf0b7] ?|- |(?P<number>\d{1,3}[.)] ))(?=\S)")
_COMPOUND = re.compile(r"\b(?=(\w+-\w+))")
_BROKEN_WORD = re.compile(rf"\b(\w+){LINE_END_HYPHEN}(?=(\w+))")


@dataclass(frozen=True, slots=True)
class Line:
    """In points, from the bottom left of the page."""

    text: str
    left: float
    right: float
    first_bottom: float
    last_bottom: float
    """Lower than `first_bottom` if a hyphenated word carried the line on."""
    height: float


def compounds_in(lines: Iterable[Line]) -> set[str]:
    """The words that the document writes with a hyphen, and so keep theirs at the end of a line."""
    return {word.lower() for line in lines if "-" in line.text for word in _COMPOUND.findall(line.text)}


def page_markdown(lines: list[Line], compounds: set[str]) -> str:
    return "\n\n".join(
        "\n".join(_line_markdown(_mend_hyphens(text, compounds)) for text in _unwrap(block).split("\n"))
        for block in _blocks(lines)
    )


def _blocks(lines: list[Line]) -> Iterator[list[Line]]:
    """Parts the lines at wide gaps and where a new column starts."""
    steps = [above.last_bottom - line.first_bottom for above, line in pairwise(lines)]
    downward = sorted(step for step, line in zip(steps, lines, strict=False) if step > line.height / 2)
    spacing = downward[len(downward) // 4] if downward else 0  # the median may be a gap between paragraphs
    block = lines[:1]
    for step, line in zip(steps, lines[1:], strict=True):
        widest_step = min(max(spacing, line.height) * PARAGRAPH_GAP, line.height * MAX_LINE_SPACING)
        if not -line.height <= step <= widest_step:
            yield block
            block = []
        block.append(line)
    yield block


def _unwrap(block: list[Line]) -> str:
    margin = max(line.right for line in block)
    width = margin - min(line.left for line in block)
    parts = [block[0].text]
    for above, line in pairwise(block):
        wide = width > MIN_WRAPPED_WIDTH * line.height
        parts += [_separator(above, line, margin) if wide else "\n", line.text]
    return "".join(parts)


def _separator(above: Line, line: Line, margin: float) -> str:
    last, first = above.text[-1], line.text[0]
    if _LIST_MARKER.match(line.text):
        return "\n"
    unspaced = all(unicodedata.east_asian_width(c) in "WF" and not "가" <= c <= "힣" for c in (last, first))
    next_word = 2 if unspaced else len(line.text.partition(" ")[0]) + 2
    if above.right + next_word * line.height * 0.6 < margin:  # it would have fitted, so the break is meant
        indented = line.left - above.left > line.height / 2
        return "\n\n" if indented and last in ".!?" else "\n"
    if unspaced:
        return ""
    # A table's rows reach the margin too, but seldom stop in the middle of a sentence.
    return " " if first.islower() or last.isalpha() or last == "," else "\n"


def _mend_hyphens(text: str, compounds: set[str]) -> str:
    def mend(word: re.Match[str]) -> str:
        start, end = word.groups()
        new_word = end[0].isdigit() or (start[-1].islower() and end[0].isupper())
        return f"{start}-" if new_word or f"{start}-{end}".lower() in compounds else start

    return _BROKEN_WORD.sub(mend, text).replace(LINE_END_HYPHEN, "-") if LINE_END_HYPHEN in text else text


def _line_markdown(text: str) -> str:
    if marker := _LIST_MARKER.match(text):
        return (marker["number"] or "- ") + escape_line_start(escape(text[marker.end() :]))
    return escape_line_start(escape(text))
