"""The existing files and directories whose names stand in a text, in any language."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath

from hearth_agent.workspace.boundaries import Workspace
from hearth_agent.workspace.walking import list_paths
from hearth_common.wire.modelmgr import FunctionCall

MAX_SCANNED_FILES = 3000
MAX_TEXT_CHARACTERS = 2000
MAX_READ_COUNT = 3
MAX_READ_BYTES = 1200
TABLE_BYTE_WEIGHT = 3  # digits and commas take a token each
TABLE_PREVIEW_LINES = 4

_TABLE_SUFFIXES = (".csv", ".tsv")


@dataclass(frozen=True)
class NamedPaths:
    reads: list[FunctionCall]
    """Together they cost less than a wrong guess at the content."""
    has_unread: bool


def find_named_paths(workspace: Workspace, message: str) -> NamedPaths:
    """Of a long table, only the first lines are read, so that a command can name its columns."""
    names, paths = _extract_names(message), list_paths(workspace, MAX_SCANNED_FILES)
    files = [path for path in paths if "." in path and not names.isdisjoint([path, PurePath(path).name])]
    if files and _is_cheap_to_read(workspace, files):
        return NamedPaths([FunctionCall(name="read", arguments={"path": path}) for path in files], False)
    previews = [
        FunctionCall(name="read", arguments={"path": path, "limit": TABLE_PREVIEW_LINES})
        for path in files[:MAX_READ_COUNT]
        if path.endswith(_TABLE_SUFFIXES)
    ]
    return NamedPaths(previews, bool(files) or any(PurePath(path).parent.name in names for path in paths))


def find_imported_paths(workspace: Workspace, source_path: str, source: str) -> list[str]:
    """Return the other files of the same language that `source` names, if they are few and small."""
    names, suffix = _extract_names(source), PurePath(source_path).suffix
    names |= {part for name in names for part in re.split("[./]", name)}
    paths = [
        path
        for path in list_paths(workspace, MAX_SCANNED_FILES)
        if path != source_path and PurePath(path).suffix == suffix and PurePath(path).stem in names
    ]
    return paths if _is_cheap_to_read(workspace, paths) else []


def _extract_names(text: str) -> set[str]:
    return {name.rstrip("./") for name in re.findall(r"[\w./-]+", text[:MAX_TEXT_CHARACTERS], re.ASCII)} - {
        ""
    }


def _is_cheap_to_read(workspace: Workspace, paths: list[str]) -> bool:
    byte_count = 0
    for path in paths[:MAX_READ_COUNT]:
        with suppress(OSError):
            weight = TABLE_BYTE_WEIGHT if path.endswith(_TABLE_SUFFIXES) else 1
            byte_count += weight * (workspace.root / path).stat().st_size
    return len(paths) <= MAX_READ_COUNT and byte_count <= MAX_READ_BYTES
