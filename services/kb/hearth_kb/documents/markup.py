"""Writes text so that CommonMark and Obsidian show it as it is.

Only what could be markup gets a backslash, because models and the search read the note's source.
"""

import re

from hearth_common.text import more_backticks_than

_INLINE_MARKUP = re.compile(
    r"""
      [\\`*\[\]$~]
    | <(?!\s)
    | &(?=\#?\w+;|$)
    | (?<![^\W_])[#_] | _(?![^\W_])  # C# and snake_case mean nothing
    | (?<![^%])% | (?<![^=])=        # the second of a pair, whose first may end the text before this
    | (?<!\S)\^(?=[\w-]+\s*$) | \^$  # a block's id, or a footnote if a link follows
    """,
    re.VERBOSE,
)
_BLOCK_MARKER = re.compile(r"\d{1,9}(?=[.)](?: |$))|(?=[>=]|~~~|[-+](?: |$)|[-|:][-|: ]*$)")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ufffe\uffff]")
_SPACE = re.compile(r"\s+")


def single_spaced(text: str) -> str:
    """On one line, without control characters and soft hyphens."""
    return _SPACE.sub(" ", _INVISIBLE.sub("", text))


def escape(text: str) -> str:
    """For any part of a line. The whole line then goes through `escape_line_start`."""
    return _INLINE_MARKUP.sub(r"\\\g<0>", single_spaced(text))


def escape_line_start(line: str) -> str:
    """Keeps a line from being a list item, quote, fence, rule, table or the underline of a heading."""
    marker = _BLOCK_MARKER.match(line)
    return f"{marker[0]}\\{line[marker.end() :]}" if marker else line


def code_span(code: str) -> str:
    ticks = more_backticks_than(code)
    return f"{ticks} {code} {ticks}" if "`" in code else f"`{code}`"


def hanging(marker: str, text: str, indent: int) -> str:
    """`text` after `marker`, with its further lines indented."""
    return marker + re.sub(r"\n(?=.)", "\n" + " " * indent, text)
