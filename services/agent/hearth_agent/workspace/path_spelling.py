"""Finds the existing path that differs from a given one only in spaces, quotes or Unicode normalization."""

import os
import unicodedata
from contextlib import suppress
from pathlib import Path

from hearth_agent.workspace.typography import DOUBLE_QUOTES, SINGLE_QUOTES, SPACES

# Dashes are not folded: such names look different, so a write to one must not replace the other.
_TO_ASCII = {
    ord(character): group[0] for group in (SPACES, SINGLE_QUOTES, DOUBLE_QUOTES) for character in group
}


def match_existing_spelling(path: Path) -> Path:
    """Replace each missing component of the absolute `path` with its only equivalent entry, if any."""
    matched = Path(path.anchor)
    for name in path.parts[1:]:
        candidates = []
        if not os.path.lexists(matched / name):
            folded_name = _fold_name(name)
            with suppress(OSError):
                candidates = [entry for entry in os.listdir(matched) if _fold_name(entry) == folded_name]
        matched /= candidates[0] if len(candidates) == 1 else name
    return matched


def _fold_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).translate(_TO_ASCII)
