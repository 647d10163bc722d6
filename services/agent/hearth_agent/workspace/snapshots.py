"""Copies of files as they were, by content hash. They are Hearth's own: the owner's git is never used."""

import hashlib
import json
import os
import secrets
import stat
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from hearth_agent.workspace.boundaries import SECRET_FOLDERS, SECRET_NAME, Workspace
from hearth_agent.workspace.walking import Entry, is_closed, walk
from hearth_common.disk import write_whole

MAX_ENTRIES = 50_000
MAX_SURVEYED = 200_000
MAX_BYTES = 2**30
MAX_FILE_BYTES = 100 * 2**20
KEPT_DAYS = 30
SETTLED_NS = 2 * 10**9  # within one tick of a coarse clock, a second write leaves the same times


class Version(NamedTuple):
    kind: Literal["file", "link", "folder", "uncopied", "uncopied folder"]
    content: str = ""
    """A file's hash, a link's target, or the `identity` of what has no copy."""
    mode: int = 0


type State = dict[str, Version]
"""By full path. What does not exist is absent."""


@dataclass
class Survey:
    """One look through a working directory, which stops at the limits."""

    entries: dict[str, os.stat_result] = field(default_factory=dict)
    secrets: list[str] = field(default_factory=list)
    repositories: list[str] = field(default_factory=list)
    large: list[str] = field(default_factory=list)
    too_large: bool = False
    """To be copied."""
    unfinished: bool = False
    """So there may be further secrets."""


def identity(status: os.stat_result) -> str:
    """A move keeps it."""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"


def survey(workspace: Workspace) -> Survey:
    found, size = Survey(), 0

    def leaves_out(entry: Entry) -> bool:
        if entry.name == ".git":
            found.repositories.append(entry.path)
        elif workspace.boundaries.hides_entry(entry):
            found.secrets.append(os.path.realpath(entry.path))
            return entry.is_dir(follow_symlinks=False)
        return False

    def note_secrets(entries: list[Entry]) -> None:
        found.secrets += [
            os.path.realpath(each) for each in entries if workspace.boundaries.hides_entry(each)
        ]

    count = 0
    for count, entry in enumerate(
        islice(walk(workspace.root, leaves_out, note_secrets), MAX_SURVEYED), start=1
    ):
        try:
            status = entry.stat(follow_symlinks=False) if count <= MAX_ENTRIES else None
        except OSError:
            continue
        if status:
            found.entries[entry.path] = status
            if status.st_size > MAX_FILE_BYTES:
                found.large.append(entry.path)
            else:
                size += status.st_size
    found.too_large, found.unfinished = count > MAX_ENTRIES or size > MAX_BYTES, count == MAX_SURVEYED
    return found


class Snapshots:
    def __init__(self, folder: Path) -> None:
        self._copies, self._listings = folder / "copies", folder / "listings"
        self._lock = threading.Lock()
        self._recent: tuple[Path | None, dict[str, tuple[str, Version]]] = (None, {})
        for each in (folder, self._copies, self._listings):
            each.mkdir(mode=0o700, exist_ok=True)

    def of_paths(self, paths: Iterable[str]) -> State:
        """What can now be reached only through a link is no longer there."""
        state = {}
        with self._lock:
            for path in paths:
                if os.path.lexists(path) and os.path.realpath(folder := os.path.dirname(path)) == folder:
                    state[path] = self._version(path, os.lstat(path))
        return state

    def of_folder(self, root: Path, found: Survey) -> State:
        """Copies only what has changed since the last time."""
        with self._lock:
            known, listing, settled = self._listing(root), {}, time.time_ns() - SETTLED_NS
            for path, status in found.entries.items():
                stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
                if (old := known.get(path)) and old[0] == stamp:
                    listing[path] = old
                    continue
                with suppress(FileNotFoundError):
                    listing[path] = (
                        stamp if status.st_ctime_ns < settled else "",
                        self._version(path, status),
                    )
            if listing != known or not self._listing_file(root).exists():
                write_whole(self._listing_file(root), json.dumps(listing).encode())
            self._recent = (root, listing)
        return {path: version for path, (_, version) in listing.items()}

    def touch(self, root: Path) -> None:
        with suppress(OSError):
            os.utime(self._listing_file(root))

    def last_of(self, root: Path) -> tuple[State, float] | None:
        """With the time when it was last touched."""
        with self._lock, suppress(FileNotFoundError):
            touched = self._listing_file(root).stat().st_mtime
            return {path: version for path, (_, version) in self._listing(root).items()}, touched
        return None

    def content(self, version: Version) -> bytes | None:
        """None if the copy is gone or damaged."""
        with suppress(OSError):
            content = (self._copies / version.content).read_bytes()
            if hashlib.sha256(content).hexdigest() == version.content:
                return content
        return None

    def sweep(self, needed: set[str]) -> None:
        """Removes the copies that no undo needs, but for those of directories that are still worked in."""
        with self._lock:
            self._recent = (None, {})
            for file in self._listings.glob("*.json"):
                if file.stat().st_mtime < time.time() - KEPT_DAYS * 86400:
                    file.unlink()
                else:
                    needed |= {version.content for _, version in _parse(file).values()}
            for copy in self._copies.iterdir():
                if copy.name not in needed:
                    copy.unlink()

    def _version(self, path: str, status: os.stat_result) -> Version:
        mode = stat.S_IMODE(status.st_mode)
        if stat.S_ISLNK(status.st_mode):
            return Version("link", str(Path(path).readlink()))
        if stat.S_ISDIR(status.st_mode):
            is_copied = not is_closed(path) and os.path.basename(path).casefold() not in SECRET_FOLDERS
            return Version("folder", mode=mode) if is_copied else Version("uncopied folder", identity(status))
        if (
            stat.S_ISREG(status.st_mode)
            and status.st_size <= MAX_FILE_BYTES
            and not SECRET_NAME.fullmatch(os.path.basename(path))
        ):
            with suppress(PermissionError):
                return Version("file", self._copy(path), mode)
        return Version("uncopied", identity(status))

    def _copy(self, path: str) -> str:
        content = Path(path).read_bytes()
        digest = hashlib.sha256(content).hexdigest()
        if not (copy := self._copies / digest).exists():
            draft = self._copies / secrets.token_hex(8)
            draft.write_bytes(content)
            draft.replace(copy)
        return digest

    def _listing(self, root: Path) -> dict[str, tuple[str, Version]]:
        return self._recent[1] if self._recent[0] == root else _parse(self._listing_file(root))

    def _listing_file(self, root: Path) -> Path:
        return self._listings / f"{hashlib.sha256(os.fsencode(root)).hexdigest()}.json"


def _parse(file: Path) -> dict[str, tuple[str, Version]]:
    with suppress(FileNotFoundError, ValueError):  # it only saves copying again
        return {
            path: (stamp, Version(*each)) for path, (stamp, each) in json.loads(file.read_bytes()).items()
        }
    return {}
