"""Lines for a terminal or a pipe, without loading Rich. What a model, a note or Ollama says stays text."""

import os
import re
import sys
from typing import TextIO

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_CODES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33"}


def printable(text: str) -> str:
    return _CONTROL.sub("", text)


def apply_style(text: str, style: str, stream: TextIO) -> str:
    """Return printable `text`, with the escape codes for `style` if `stream` is a terminal with colour."""
    text = printable(text)
    if style and stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb":
        text = f"\x1b[{';'.join(_CODES[word] for word in style.split())}m{text}\x1b[0m"
    return text


def aside(text: str, style: str = "dim", end: str = "\n") -> None:
    print(apply_style(text, style, sys.stderr), end=end, file=sys.stderr, flush=True)
