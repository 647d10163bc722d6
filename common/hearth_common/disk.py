"""Writing a file so that a crash leaves the old one or the new one, whole."""

import os
import secrets
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hearth_common.errors import HearthError

_DRAFT = ".hearth-{}.tmp"


@contextmanager
def writing_to(name: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"{name} cannot be written: {error.strerror}. Nothing was changed."
        raise HearthError(message, code="not_writable", status=409) from error


def write_whole(file: Path, content: bytes) -> None:
    old = file.stat() if file.exists() else None
    if old and not old.st_mode & stat.S_IWUSR:  # replacing it would work, against its owner's wish
        raise PermissionError(0, "it is read-only")
    draft = file.with_name(_DRAFT.format(secrets.token_hex(6)))
    try:
        with draft.open("xb") as stream:
            if old:
                _take_on(draft, old)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(file.parent)


def remove_drafts(folder: Path) -> None:
    """Those that a crash left. Nothing may be writing there."""
    with suppress(OSError):
        for draft in folder.glob(_DRAFT.format("*")):
            draft.unlink()


def sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network drives cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _take_on(draft: Path, old: os.stat_result) -> None:
    with suppress(OSError):  # not every file system has modes and owners
        draft.chmod(stat.S_IMODE(old.st_mode))
        if sys.platform != "win32":
            os.chown(draft, old.st_uid, old.st_gid)
