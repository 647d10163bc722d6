"""Taking back what a turn did to files. A file that has changed again since is left as it is."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hearth_agent.workspace.snapshots import Snapshots, State, Version, identity
from hearth_common.disk import write_whole


class Change(NamedTuple):
    path: str
    before: Version | None
    after: Version | None


def differences(before: State, after: State) -> list[Change]:
    """Of a folder that has no copy, only that it went or moved."""
    known = {version for version in before.values() if version.kind == "uncopied folder"}
    changes = []
    for path in sorted(path for path in before.keys() | after.keys() if before.get(path) != after.get(path)):
        old, new = before.get(path), after.get(path)
        if (
            not new
            or new.kind != "uncopied folder"
            or new in known
            or (old in known and old and _inode(old) != _inode(new))
        ):
            changes.append(Change(path, old, new))
    return changes


def restore(snapshots: Snapshots, changes: Iterable[Change]) -> tuple[list[Change], list[str]]:
    """Takes them in the order they were made. Returns what it changed, and the paths that it could not."""
    merged: dict[str, Change] = {}
    for change in changes:
        earlier = merged.get(change.path)
        # If the owner edited it between two steps of the turn, their version is the one to go back to.
        follows = earlier and earlier.after == change.before
        merged[change.path] = earlier._replace(after=change.after) if earlier and follows else change
    wanted = [change for _, change in sorted(merged.items()) if change.before != change.after]
    now = snapshots.of_paths(merged)
    moved = _move_back(wanted)
    untouched = [
        change
        for change in wanted
        if now.get(change.path) == change.after
        and _has_copy(snapshots, change)
        and not f"{change.path}/".startswith(moved)
    ]
    for path, before, after in reversed(untouched):
        if after and not (before and before.kind == after.kind != "link"):
            with suppress(OSError):
                Path(path).rmdir() if after.kind == "folder" else _direct(path).unlink()
    for path, before, _ in untouched:
        if before:
            with suppress(OSError):
                _put_back(snapshots, _direct(path), before)
    then = snapshots.of_paths(merged)
    return differences(now, then), [each.path for each in wanted if then.get(each.path) != each.before]


def _move_back(changes: list[Change]) -> tuple[str, ...]:
    """What has no copy may only have been moved. Returns where to, since nothing there may be deleted."""
    lost = {
        _inode(each.before): each
        for each in changes
        if each.before and each.before.kind.startswith("uncopied")
    }
    found = []
    for path, _, after in changes if lost else ():
        with suppress(OSError):
            origin = lost.get(str((status := os.lstat(path)).st_ino))
            if after and origin and origin.before and origin.path != path:
                found.append(f"{path}/")
                if origin.before.content == identity(status) and not os.path.lexists(origin.path):
                    _direct(origin.path).parent.mkdir(parents=True, exist_ok=True)
                    _direct(path).rename(origin.path)
    return tuple(found)


def _inode(version: Version) -> str:
    return version.content.partition(" ")[0]


def _has_copy(snapshots: Snapshots, change: Change) -> bool:
    if any(each and each.kind.startswith("uncopied") for each in (change.before, change.after)):
        return False
    return (
        not (change.before and change.before.kind == "file") or snapshots.content(change.before) is not None
    )


def _direct(path: str) -> Path:
    """A folder on the way may have become a link to somewhere else."""
    file = Path(path)
    if os.path.realpath(file.parent) != str(file.parent):
        raise NotADirectoryError(path)
    return file


def _put_back(snapshots: Snapshots, file: Path, version: Version) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    if version.kind == "link":
        return file.symlink_to(version.content)
    if version.kind == "folder":
        file.mkdir(exist_ok=True)
    elif (content := snapshots.content(version)) is not None:
        with suppress(FileNotFoundError):
            file.chmod(version.mode | 0o200)
        write_whole(file, content)
    return file.chmod(version.mode)
