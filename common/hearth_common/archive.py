"""All that Hearth keeps, as one gzipped tar of the data folder, the vault, canon and the workspace."""

import io
import json
import os
import sqlite3
import stat
import tarfile
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import IO

from hearth_common.database import BUSY_TIMEOUT_SECONDS
from hearth_common.salvage import SUSPECT

MANIFEST = "hearth-backup.json"
VERSION = 1
HOME = "home"
SET_ASIDE = "before-restore-"
SCRATCH = ".archive-"

RUNNING = ("*.lock", "address", "pid", "*.log", f"{SCRATCH}*", f"{SET_ASIDE}*")
"""In the data folder, what belongs to this machine. No archive has it, and a restore leaves it."""
_REBUILT = ("*.db", "*.db-wal", "*.db-shm", "*.draft", f"*{SUSPECT}", "vectors", "backups")


def write_archive(target: IO[bytes], home: Path, folders: Mapping[str, Path]) -> None:
    """`folders` go in under their names. The databases are as they all were at one moment."""
    with (
        tarfile.open(fileobj=target, mode="w:gz", compresslevel=1) as archive,
        tempfile.TemporaryDirectory(prefix=SCRATCH, dir=home) as scratch,
    ):
        manifest = json.dumps({"version": VERSION}).encode()
        (entry := tarfile.TarInfo(MANIFEST)).size = len(manifest)
        archive.addfile(entry, io.BytesIO(manifest))
        with _snapshots(sorted(home.glob("*.db"))) as snapshots:
            for name, snapshot in snapshots.items():
                with closing(sqlite3.connect(Path(scratch, name))) as copy:
                    snapshot.backup(copy)
        for file in Path(scratch).iterdir():
            file.chmod(0o600)
            archive.add(file, f"{HOME}/{file.name}")
        for path in sorted(home.iterdir()):
            if path not in folders.values() and not any(
                fnmatch(path.name, each) for each in RUNNING + _REBUILT
            ):
                _add(archive, path, f"{HOME}/{path.name}")
        for name, folder in folders.items():
            _add(archive, folder.resolve(), name)


@contextmanager
def _snapshots(databases: list[Path]) -> Iterator[dict[str, sqlite3.Connection]]:
    """All writers wait for the instant that it takes to open them."""

    def connect(stack: ExitStack, path: Path, begin: str) -> sqlite3.Connection:
        connection = sqlite3.connect(path, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None)
        stack.enter_context(closing(connection)).execute(begin)
        connection.execute("SELECT count(*) FROM sqlite_schema").fetchall()
        return connection

    with ExitStack() as readers:
        with ExitStack() as locks:
            for path in databases:
                connect(locks, path, "BEGIN IMMEDIATE")
            snapshots = {path.name: connect(readers, path, "BEGIN") for path in databases}
        yield snapshots


def _add(archive: tarfile.TarFile, path: Path, name: str) -> None:
    """A file may be replaced or removed meanwhile. Its size is taken from the very file that is read."""
    try:
        mode = path.lstat().st_mode  # `is_file` would pass over what cannot be read
        if stat.S_ISREG(mode):
            with path.open("rb") as file:
                entry = archive.gettarinfo(arcname=name, fileobj=file)
                entry.type, entry.size = tarfile.REGTYPE, os.fstat(file.fileno()).st_size  # never a hard link
                archive.addfile(entry, file)
        elif stat.S_ISDIR(mode) or stat.S_ISLNK(mode):
            archive.add(path, name, recursive=False)
            for child in sorted(path.iterdir()) if stat.S_ISDIR(mode) else ():
                _add(archive, child, f"{name}/{child.name}")
    except FileNotFoundError:
        pass
