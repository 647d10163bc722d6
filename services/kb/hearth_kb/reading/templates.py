"""Identifies the directories of a vault that hold templates."""

import json
import re
from contextlib import suppress
from pathlib import Path

from hearth_kb.markdown.tags import folded

_SETTING_KEYS = {
    ".obsidian/templates.json": "folder",
    ".obsidian/plugins/templater-obsidian/data.json": "templates_folder",
}
_CONVENTIONAL_NAME = re.compile(r"(?:^|/)[\W\d_]*templates?_*/")


class TemplateDirectories:
    """Those set in Obsidian's Templates and Templater plugins, and those named like `99 Templates`."""

    def __init__(self, vault_root: Path) -> None:
        directories = (_read_setting(vault_root / file, key) for file, key in _SETTING_KEYS.items())
        self._prefixes = tuple(f"{folded(directory)}/" for directory in directories if directory)

    def contains(self, note_path: str) -> bool:
        path = folded(note_path)
        return path.startswith(self._prefixes) or bool(_CONVENTIONAL_NAME.search(path))


def _read_setting(file: Path, key: str) -> str:
    """Return "" if `file` is missing or malformed, or has no string under `key`."""
    with suppress(OSError, ValueError):
        settings = json.loads(file.read_bytes())
        if isinstance(settings, dict) and isinstance(value := settings.get(key), str):
            return value.strip("/")
    return ""
