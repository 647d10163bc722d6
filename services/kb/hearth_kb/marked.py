"""A generated block between two marker lines, in a file that people write in too."""

import re
from difflib import SequenceMatcher

from hearth_common.errors import ConflictError
from hearth_kb.markdown.edits import in_style_of, line_end_of
from hearth_kb.markdown.note import version_of

END = "<!-- hearth:end -->"
_MARKER = re.compile(r"(?<![^\r\n\ufeff])<!-- hearth:(begin \w+ |end )-->(?=[ \t]*(?:[\r\n]|\Z))")


def block_of(body: str) -> str:
    """The first line tells this block from one that was generated from other notes."""
    body = body.replace("<!-- hearth:", "<!-- hearth :").strip()
    return f"<!-- hearth:begin {version_of(body.encode(errors='replace'))} -->\n{body}\n{END}\n"


def has_block(text: str) -> bool:
    return bool(_MARKER.search(text))


def with_block(name: object, text: str, block: str, last_written: str = "") -> str:
    """Lines that a person added to the block that was `last_written` move to just below the new one."""
    markers = list(_MARKER.finditer(text))
    if not markers:
        gap = (
            "" if not text.strip("\ufeff") else line_end_of(text) * (1 if text.endswith(("\n", "\r")) else 2)
        )
        return text + gap + in_style_of(text, block)
    if [marker[1][0] for marker in markers] != ["b", "e"]:
        raise ConflictError(
            f"{name} should have one `hearth:begin` line and, below it, one `hearth:end` line. "
            "Mend or remove them. Nothing was changed."
        )
    begin, end = markers
    lines = [block.rstrip("\n")]
    if last_written.startswith(begin[0]):
        lines += _added(last_written.splitlines()[1:-1], text[begin.end() : end.start()].splitlines()[1:])
    return text[: begin.start()] + in_style_of(text, "\n".join(lines)) + text[end.end() :]


def _added(generated: list[str], found: list[str]) -> list[str]:
    """A line that a formatter has only restyled is not new."""
    old, new = ([re.sub(r"[\s*_\\-]", "", line) for line in lines] for lines in (generated, found))
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [
        line
        for kind, _, _, start, end in changes
        if kind != "equal" and any(new[start:end])
        for line in found[start:end]
    ]
