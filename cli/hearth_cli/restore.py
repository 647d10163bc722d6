"""`hearth restore`. Nothing is changed until the whole archive has been checked, and nothing is deleted."""

import gzip
import importlib
import json
import shutil
import sqlite3
import tarfile
import tempfile
import zlib
from contextlib import closing, suppress
from datetime import datetime
from fnmatch import fnmatch
from pathlib import Path
from typing import IO, Annotated

import typer

from hearth_cli import home
from hearth_cli.plain import aside
from hearth_common import archive
from hearth_common.clients import SERVICES
from hearth_common.errors import ConflictError, InvalidError
from hearth_common.settings import Settings, from_environment

_SCHEMAS = {name: f"hearth_{name}.schema" for name in ("agent", "gateway", "kb", "memory", "modelmgr")}
_NEWER = "A newer Hearth made that backup, so upgrade this one. Nothing was changed."


def restore(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="From `hearth backup`, or - for a pipe.")],
) -> None:
    settings = from_environment()
    try:
        with (
            home.claim(settings, ["gateway", *SERVICES]),
            tempfile.TemporaryDirectory(prefix=archive.SCRATCH, dir=settings.home) as scratch,
        ):
            _unpack(file, Path(scratch))
            _put_in_place(Path(scratch), settings)
    except ConflictError:
        raise ConflictError("Hearth is running. Stop it first, with `hearth stop`.") from None
    aside("Restored. Start Hearth with `hearth up`; searching by meaning catches up in the background.")


def _unpack(file: IO[bytes], folder: Path) -> None:
    try:
        with gzip.open(file) as stream:
            with tarfile.open(fileobj=stream, mode="r|") as packed:
                packed.extractall(folder, filter=_within)
            stream.read()  # its checksum is at the very end
        if json.loads((folder / archive.MANIFEST).read_bytes())["version"] > archive.VERSION:
            raise InvalidError(_NEWER)
        for name, module in _SCHEMAS.items():
            with closing(sqlite3.connect(folder / archive.HOME / f"{name}.db")) as database:
                if database.execute("PRAGMA user_version").fetchone()[0] > len(
                    importlib.import_module(module).MIGRATIONS
                ):
                    raise InvalidError(_NEWER)
    except (OSError, EOFError, zlib.error, tarfile.TarError, sqlite3.Error, ValueError, KeyError) as error:
        raise InvalidError(
            f"That cannot be read as a whole backup of Hearth: {error}. Nothing was changed."
        ) from error


def _within(entry: tarfile.TarInfo, folder: str) -> tarfile.TarInfo | None:
    with suppress(tarfile.AbsoluteLinkError, tarfile.LinkOutsideDestinationError):
        return tarfile.data_filter(entry, folder)
    aside(f"Left out {entry.name}, which is a link to {entry.linkname}.", "yellow")
    return None


def _put_in_place(unpacked: Path, settings: Settings) -> None:
    aside_in = settings.home / f"{archive.SET_ASIDE}{datetime.now().astimezone():%Y-%m-%d-%H%M%S}"
    present = [
        each
        for each in settings.home.iterdir()
        if not any(fnmatch(each.name, kept) for kept in archive.RUNNING)
    ]
    if present:
        aside_in.mkdir(mode=0o700)
        for path in present:
            path.move_into(aside_in)
        aside(f"What was there is now in {aside_in}.")
    with (
        closing(sqlite3.connect(unpacked / archive.HOME / "kb.db")) as notes,
        notes,
        suppress(sqlite3.OperationalError),
    ):
        notes.execute("DELETE FROM chosen_vault")  # it was a folder of the other machine
    for path in (unpacked / archive.HOME).iterdir():
        path.move_into(settings.home)
    for name in ("vault", "canon", "workspace"):
        if (source := unpacked / name).is_dir():
            _fill(
                getattr(settings, name) or settings.home / name, source, aside_in / f"{name} from the backup"
            )


def _fill(folder: Path, source: Path, otherwise: Path) -> None:
    """A folder that has files of its own may be newer than the backup, or synced, so it is left alone."""
    if not any(source.iterdir()):
        return
    if folder.is_dir() and any(folder.iterdir()):
        aside(f"{folder} is not empty, and stays as it is. The backup's copy is in {otherwise}.", "yellow")
        folder = otherwise
    try:
        shutil.copytree(source, folder, symlinks=True, dirs_exist_ok=True)
    except OSError as error:
        shutil.copytree(source, otherwise, symlinks=True)
        aside(f"{folder} cannot be written: {error}. The backup's copy is in {otherwise}.", "yellow")
    else:
        aside(f"The {source.name} is in {folder}.")
