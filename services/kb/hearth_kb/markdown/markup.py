"""Finds a note's headings and comments, and which of its text is prose rather than code."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyromark

type Span = tuple[int, int]
type Edit = tuple[int, int, str]
"""A span, and the text to put in its place."""

BLANK = "\x1a"
HTML_TAG = re.compile(r"</?[A-Za-z][\w-]*(?:\s[^<>\n]*)?/?>")

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_MATH | pyromark.Options.ENABLE_FOOTNOTES
# To CommonMark, an outline that starts indented is code, and so is all that follows a line of HTML.
# People put tags, links and comments in both.
_OUTLINE = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_RAW_HTML = re.compile(r"\s*<(?:!--|pre|code|script|style)", re.IGNORECASE)
_NOT_ASCII = re.compile(r"[^\x01-\x7f]+")
_LONE_RETURN = re.compile(r"\r(?!\n)")
_COMMENT = re.compile(r"%%.*?%%")


class Heading(NamedTuple):
    level: int
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Markup:
    headings: list[Heading]
    comments: list[Span]
    prose: str
    """The note with each character of its code and display maths blanked out, and `\\n` ending every line."""


def scan(text: str, body_start: int) -> Markup:
    text = _LONE_RETURN.sub("\n", text)
    headings, literal = _parse(text, body_start)
    prose = blanked(text, literal)
    comments = list(_comments(text, prose, body_start))
    return Markup([each for each in headings if not within(comments, each.start)], comments, prose)


def ends_in_code(text: str) -> bool:
    return not scan(f"{text}\n\nx", 0).prose.endswith("x")


def within(spans: list[Span], offset: int) -> bool:
    place = bisect_right(spans, offset, key=lambda span: span[0])
    return place > 0 and offset < spans[place - 1][1]


def blanked(text: str, spans: Iterable[Span]) -> str:
    return edited(text, ((start, end, BLANK * (end - start)) for start, end in spans))


def edited(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]` with the edits made. One that starts inside an earlier one is dropped."""
    pieces = []
    for first, last, replacement in sorted(edits):
        if first >= start:
            pieces += [text[start:first], replacement]
            start = last
    return "".join([*pieces, text[start:end]])


def _comments(text: str, prose: str, offset: int) -> Iterator[Span]:
    """Only prose can open one, but any `%%` closes it. One that starts a line may run to the note's end."""
    while (start := prose.find("%%", offset)) >= 0:
        close = text.find("%%", start + 2)
        if close < 0 and start and text[start - 1] != "\n":
            return
        offset = close + 2 if close >= 0 else len(text)
        yield start, offset


def _parse(text: str, offset: int) -> tuple[list[Heading], list[Span]]:
    # The parser counts bytes. With a comma for each other character, it counts characters.
    body = _NOT_ASCII.sub(lambda run: "," * len(run[0]), text[offset:])
    headings, literal = [], []
    words: list[str] | None = None  # of the heading that is open
    event: Any
    for event, where in pyromark.events_with_range(body, options=_OPTIONS):
        kind, detail = (event, " ") if isinstance(event, str) else event.popitem()
        if kind == "Text" and words is None:
            continue
        start, end = where["start"] + offset, where["end"] + offset
        name = kind if kind != "Start" else detail if isinstance(detail, str) else next(iter(detail))
        if (
            name in ("Code", "DisplayMath")
            or (name == "CodeBlock" and not _OUTLINE.match(text, start))
            or (name == "HtmlBlock" and _RAW_HTML.match(text, start))
        ):
            literal.append((start, end - (text[end - 1] == "\n")))
        if name == "Heading":
            words = []
        elif words is not None and kind == "End" and isinstance(detail, dict):
            heading = " ".join(_COMMENT.sub("", "".join(words)).split())
            headings.append(Heading(int(detail["Heading"][1]), heading, text.rfind("\n", 0, start) + 1, end))
            words = None
        elif words is not None and kind not in ("Start", "End", "InlineHtml"):
            source = text[start:end]
            words.append(detail if source.isascii() else source.strip("`"))
    return headings, literal
