"""The files of the vault and of canon. No path or symlink leads outside them."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISDIR, S_ISLNK, S_ISREG
from typing import NamedTuple
from urllib.parse import quote

from hearth_common.errors import ForbiddenError, InvalidError, NotFoundError, UnavailableError
from hearth_common.wire.kb import CANON
from hearth_kb.markdown.note import Note

MAX_NOTE_BYTES = 20 * 1024 * 1024
MAX_NAME_BYTES = 255
MAX_FOLDER_DEPTH = 64
INDEX_NOTE, LOG_NOTE = GENERATED = ("_Hearth/Index.md", "_Hearth/Log.md")

_NOT_IN_NAME = re.compile(r"[\x00-\x1f\x7f\\:]")  # Obsidian refuses these on every system


class Entry(NamedTuple):
    stamp: str
    """Changes when the file does."""
    modified: float = 0
    problem: str | None = None


@dataclass
class Folder:
    root: Path
    """The vault's changes when the owner chooses another."""
    prefix: str
    setting: str

    def check(self) -> None:
        if not self.root.is_dir():
            raise UnavailableError(f"{self.root} is not a folder. Check {self.setting}.")


def is_note(path: str) -> bool:
    return path.lower().endswith(".md")


def no_such_note(path: str) -> NotFoundError:
    return NotFoundError(f"There is no note {path} in the vault.")


class Vault:
    def __init__(self, root: Path, canon: Path) -> None:
        self.notes = Folder(root.resolve(), "", "HEARTH_VAULT")
        self.canon = Folder(canon.resolve(), CANON, "HEARTH_CANON")
        self.folders = (self.notes, self.canon)
        if self.notes.root == self.canon.root:
            raise InvalidError(
                f"HEARTH_VAULT and HEARTH_CANON are both {root}. Give canon a folder of its own."
            )

    def folder_of(self, path: str) -> Folder:
        return self.canon if path.startswith(CANON) else self.notes

    def path_of(self, file: Path) -> str | None:
        """Where one folder lies inside the other, a file belongs to the inner. Hidden files have no path."""
        for folder in sorted(self.folders, key=lambda folder: -len(folder.root.parts)):
            if file.is_relative_to(folder.root):
                parts = file.parts[len(folder.root.parts) :]
                return None if any(part[0] == "." for part in parts) else folder.prefix + "/".join(parts)
        return None

    def locate(self, path: str) -> Path | None:
        """Where a file of this path would be, unless that is hidden, outside, or behind a symlink."""
        file = self._place(path)
        with suppress(OSError, ValueError):  # too long, or holds a NUL
            if self.path_of(file.resolve()) == path and not file.is_symlink():  # a loop resolves to itself
                return file
        return None

    def listing(self, under: str) -> dict[str, Entry]:
        """That file, or every file in that folder. A folder's prefix stands for all of it."""
        folder, start = self.folder_of(under), self._place(under)
        folder.check()
        if under != folder.prefix and self.locate(under.rpartition("/")[0] or folder.prefix) is None:
            return {}
        others = {str(other.root) for other in self.folders if other is not folder}
        return {path: entry for path, entry in _walk(str(start), under, others) if path not in GENERATED}

    def entry(self, path: str) -> Entry | None:
        """Of a path that a listing gave, as it is now."""
        return next((entry for _, entry in _walk(str(self._place(path)), path, None)), None)

    def content(self, path: str) -> bytes | None:
        file = self.locate(path)
        if file is None or not file.is_file():
            self.folder_of(path).check()
            return None
        try:
            check_size(path, file.stat().st_size)
            return file.read_bytes()
        except OSError as error:
            raise InvalidError(f"{path} cannot be read: {error.strerror}.") from error

    def read(self, path: str) -> Note:
        content = self.content(path) if is_note(path) else None
        if content is None:
            raise no_such_note(path)
        return Note.decode(path, content)

    def writable(self, path: str) -> Path:
        self.notes.check()
        if self._in_canon(path):
            raise ForbiddenError(f"{path} is in canon, which is never written.", code="read_only")
        file = self.locate(path)
        if file is None:
            raise InvalidError(
                f"{path} is not a path inside the vault. Give folders and a name, with `/` between them, "
                "none starting with a dot, and no symlink among them."
            )
        return file

    def obsidian_url(self, path: str, heading: str = "") -> str:
        anchor = f"#{heading}" if heading else ""
        return f"obsidian://open?path={quote(f'{self._place(path)}{anchor}', safe='')}"

    def _place(self, path: str) -> Path:
        return self.folder_of(path).root / path.removeprefix(CANON)

    def _in_canon(self, path: str) -> bool:
        folders = self._place(path).parents[: path.count("/")]
        return path.startswith(CANON) or any(same_file(folder, self.canon.root) for folder in folders)


def check_size(path: str, size: int) -> None:
    if size > MAX_NOTE_BYTES:
        raise InvalidError(f"{path} is larger than {MAX_NOTE_BYTES >> 20} MB. Split it up.", code="too_large")


def check_new_name(path: str) -> None:
    parts = path.split("/")
    if not is_note(path):
        raise InvalidError(f"A note's name ends in .md, and {path} does not.")
    if found := _NOT_IN_NAME.search(path):
        raise InvalidError(f"Obsidian allows no {found[0]!r} in a name. Choose another than {path}.")
    if len(parts) > MAX_FOLDER_DEPTH or any(len(part.encode()) > MAX_NAME_BYTES for part in parts):
        raise InvalidError(f"A name may be {MAX_NAME_BYTES} bytes long, and {MAX_FOLDER_DEPTH} folders deep.")


def same_file(one: Path, other: Path) -> bool:
    """Also under two spellings, where the file system ignores letter case."""
    with suppress(OSError, ValueError):
        return one.samefile(other)
    return False


def _walk(start: str, start_path: str, skipped: set[str] | None) -> Iterator[tuple[str, Entry]]:
    """Enters no folder if `skipped` is None. On strings, since pathlib is slow for a large vault."""
    waiting = [(start, start_path)]
    while waiting:
        place, path = waiting.pop()
        try:
            stat = os.lstat(place)
            if S_ISREG(stat.st_mode):
                yield path, Entry(f"{stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_size}", stat.st_mtime)
            elif S_ISLNK(stat.st_mode):
                yield path, Entry("link", problem=f"{path} is a symlink, which is not followed.")
            elif S_ISDIR(stat.st_mode) and place not in (skipped or ()):
                prefix = path if path in ("", CANON) else f"{path}/"
                names = [name for name in os.listdir(place) if name[0] != "." and _is_text(name)]  # noqa: PTH208
                if skipped is not None:
                    waiting += [(place + os.sep + name, prefix + name) for name in names]
        except FileNotFoundError, NotADirectoryError:
            continue
        except OSError as error:
            yield path, Entry("unreadable", problem=f"{path} cannot be read: {error.strerror}.")


def _is_text(name: str) -> bool:
    """A name that is not Unicode can be neither stored nor shown."""
    return name.isascii() or not re.search("[\ud800-\udfff]", name)
