"""Completes the path of a folder as the owner types it. A browser cannot tell a page where a folder is."""

import os
from contextlib import suppress
from pathlib import Path

from hearth_agent.workspace.boundaries import Boundaries

MAX_LISTED = 50


def completions(boundaries: Boundaries, typed: str) -> list[str]:
    """Each starts as it was typed. A folder whose name starts with a dot is listed once the dot is."""
    parent, start = os.path.split(typed or f"~{os.sep}")
    names = []
    with suppress(OSError, ValueError):
        folder = Path(os.path.expanduser(parent))
        if folder.is_absolute() and boundaries.access(folder := Path(os.path.realpath(folder))) != "hidden":
            with os.scandir(folder) as entries:
                names = [
                    entry.name
                    for entry in entries
                    if entry.name.casefold().startswith(start.casefold())
                    and (start or entry.name[0] != ".")
                    and entry.name.isprintable()
                    and entry.is_dir()
                    and not boundaries.hides_entry(entry)
                ]
    return [str(Path(parent, name)) for name in sorted(names, key=str.casefold)[:MAX_LISTED]]
