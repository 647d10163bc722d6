"""Formats appended text as further items of the list that precedes it."""

import re

from hearth_kb.markdown.markup import blanked
from hearth_kb.markdown.note import Note

MAX_ITEM_CHARACTERS = 200
"""A longer line without a list marker is a paragraph."""

_CHECKBOX = r"(?P<checkbox>\[[^\]]\])(?:[ \t]+|$)"
_ITEM = re.compile(
    r"(?P<indent>[ \t]*)(?:(?P<bullet>[-*+])|(?P<number>\d{1,9})(?P<delimiter>[.)]))"
    rf"[ \t]+(?:{_CHECKBOX})?"
)
_INPUT_MARKER = re.compile(rf"(?:(?:[-*+•]|\d{{1,9}}[.)])[ \t]+)?(?:(?=\[[ xX/-]\]){_CHECKBOX})?")
_QUOTE_PREFIX = re.compile(r"(?:> ?)*")
_THEMATIC_BREAK = re.compile(r"[ \t]*([-*_=])(?:[ \t]*\1){2,}[ \t]*$")
_OTHER_BLOCK = re.compile(r"#{1,6}(?:\s|$)|```|~~~|\$\$|%%|[>|]|<[!/a-zA-Z](?!\w*:)|\[\^?[^\]]+\]:")
_SEVERAL_SENTENCES = re.compile(r"\w{4}[.!?] +\S.*[.!?]$|。.+。$")


def format_list_continuation(note: Note, offset: int, lines: list[str]) -> list[str] | None:
    """Return `lines` as items of the list that ends at `offset`.

    Return None if no list ends there, or if `lines` hold a paragraph, a heading or another block.
    """
    prose = blanked(note.markup.prose, note.markup.comments)[note.front_matter.end : offset]
    previous_lines = [line.removesuffix("\r") for line in prose.removesuffix("\n").split("\n")]
    quote = _match_prefix(_QUOTE_PREFIX, previous_lines[-1])[0]
    last_item = _find_last_outer_item(previous_lines, quote)
    if last_item is None or not _is_item_sequence(lines):
        return None
    lines = [line for line in lines if line.strip()]
    base_indent, item_count = _count_indent(lines[0]), 0
    result, marker, input_marker_width = [], "", 0
    for line in lines:
        if _count_indent(line) > base_indent:
            # A nested line must reach the content column of its parent, whose marker may now be wider.
            padding = " " * (len(marker) - input_marker_width) if line[base_indent] == " " else ""
            result.append(f"{quote}{last_item['indent']}{padding}{line[base_indent:]}")
            continue
        item_count += 1
        marker = _format_marker(last_item, item_count)
        input_marker = _match_prefix(_INPUT_MARKER, line.strip())
        input_marker_width = max(
            2, input_marker.start("checkbox") if input_marker["checkbox"] else input_marker.end()
        )
        checkbox = input_marker["checkbox"] or ("[ ]" if last_item["checkbox"] else "")
        text = " ".join(filter(None, [checkbox, line.strip()[input_marker.end() :]]))
        result.append(f"{quote}{last_item['indent']}{marker}{text}")
    return result


def _format_marker(last_item: re.Match[str], increment: int) -> str:
    if last_item["bullet"]:
        return f"{last_item['bullet']} "
    return f"{int(last_item['number']) + increment}{last_item['delimiter']} "


def _find_last_outer_item(lines: list[str], quote: str) -> re.Match[str] | None:
    """Return the last item of the outermost level of the list that `lines` end in."""
    outer_item = None
    for quoted_line in reversed(lines):
        if not quoted_line.startswith(quote.rstrip()):
            break
        line = quoted_line[len(quote) :]
        item = None if _THEMATIC_BREAK.match(line) else _ITEM.match(line)
        if item and (outer_item is None or len(item["indent"]) < len(outer_item["indent"])):
            outer_item = item
        if line.strip() and not _count_indent(line):
            break
    return outer_item


def _is_item_sequence(lines: list[str]) -> bool:
    content_lines = [line for line in lines if line.strip()]
    if not content_lines:
        return False
    base_indent = _count_indent(content_lines[0])
    outer_lines = [line.strip() for line in content_lines if _count_indent(line) <= base_indent]
    unmarked_lines = [line for line in outer_lines if not _match_prefix(_INPUT_MARKER, line)[0]]
    has_blank_line = "\n\n" in "\n".join(line.strip() for line in lines).strip()
    return not (
        any(map(_THEMATIC_BREAK.match, outer_lines))
        or (unmarked_lines and has_blank_line)
        or any(map(_is_other_block, unmarked_lines))
    )


def _is_other_block(line: str) -> bool:
    is_paragraph = len(line) > MAX_ITEM_CHARACTERS or line.endswith(":") or _SEVERAL_SENTENCES.search(line)
    return bool(is_paragraph or _OTHER_BLOCK.match(line))


def _count_indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _match_prefix(pattern: re.Pattern[str], text: str) -> re.Match[str]:
    """`pattern` must match the empty string."""
    match = pattern.match(text)
    assert match is not None
    return match
