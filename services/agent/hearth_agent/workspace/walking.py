"""Going through a folder, nearest entries first. Links are listed and never followed."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from operator import attrgetter
from pathlib import Path

from pathspec import GitIgnoreSpec

from hearth_agent.workspace.boundaries import Workspace

type Entry = os.DirEntry[str]

_CLOSED_NAMES = {".git", "node_modules"}
_CLOSED_MARKS = {"pyvenv.cfg", "CACHEDIR.TAG"}


def is_closed(folder: str) -> bool:
    """It is git's own, or a tool can build it again."""
    return os.path.basename(folder) in _CLOSED_NAMES or any(
        os.path.lexists(f"{folder}/{each}") for each in _CLOSED_MARKS
    )


def walk(
    root: Path, leaves_out: Callable[[Entry], bool], on_closed: Callable[[list[Entry]], None] | None = None
) -> Iterator[Entry]:
    """Lists a closed folder, but not what is in it. `on_closed` gets that."""
    folders = deque([str(root)])
    while folders:
        folder = folders.popleft()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except OSError:
            continue
        if folder != str(root) and not _CLOSED_MARKS.isdisjoint(map(attrgetter("name"), entries)):
            if on_closed:
                on_closed(entries)
            continue
        for entry in entries:
            if entry.name != "__pycache__" and not leaves_out(entry):
                yield entry
                if entry.name not in _CLOSED_NAMES and entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)


def project_folders(root: Path) -> list[Path]:
    """Up to the git root, nearest first. Outside a repository, only the directory itself."""
    folders = [root, *root.parents]
    top = next((place for place, folder in enumerate(folders) if os.path.exists(folder / ".git")), 0)
    return folders[: top + 1]


def searchable_files(workspace: Workspace, root: Path) -> Iterator[Entry]:
    """Those that are neither blocked nor named in a `.gitignore`."""
    project = project_folders(root)
    above = [folder for folder in root.parents if workspace.holds(folder) or folder in project]
    inherited = [rule for folder in above for rule in _rules_of(str(folder))]
    if _is_ignored(f"{root}/", inherited):  # it was asked for by name
        inherited = []
    rules = {str(root): _rules_of(str(root)) + inherited}

    def leaves_out(entry: Entry) -> bool:
        around, is_folder = (
            rules[entry.path[: -len(entry.name) - 1] or "/"],
            entry.is_dir(follow_symlinks=False),
        )
        if (
            entry.name == ".git"
            or workspace.boundaries.hides_entry(entry)
            or _is_ignored(entry.path + "/" * is_folder, around)
        ):
            return True
        if is_folder:
            rules[entry.path] = _rules_of(entry.path) + around
        return False

    return (entry for entry in walk(root, leaves_out) if entry.is_file(follow_symlinks=False))


def list_paths(workspace: Workspace, limit: int) -> list[str]:
    """Return the relative paths of the first `limit` searchable files, nearest first."""
    return [
        workspace.name_of(entry.path) for entry in islice(searchable_files(workspace, workspace.root), limit)
    ]


def _rules_of(folder: str) -> list[tuple[str, GitIgnoreSpec]]:
    rules = []
    for file in (f"{folder}/.gitignore", f"{folder}/.git/info/exclude"):
        with suppress(OSError, ValueError):
            if os.path.isfile(file):
                lines = Path(file).read_text(encoding="utf-8-sig", errors="replace").splitlines()
                rules.append((folder, GitIgnoreSpec.from_lines(lines)))
    return rules


def _is_ignored(path: str, rules: list[tuple[str, GitIgnoreSpec]]) -> bool:
    """The nearest `.gitignore` that speaks of it decides."""
    verdicts = (spec.check_file(path[len(folder) + 1 :]).include for folder, spec in rules)
    return next((verdict for verdict in verdicts if verdict is not None), False)
