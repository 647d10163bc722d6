"""It is this service's route because under compose, only kb sees both the data folder and the notes."""

import sqlite3
import tempfile
from collections.abc import Iterator
from typing import IO

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from hearth_common.archive import SCRATCH, write_archive
from hearth_common.errors import ConflictError
from hearth_common.settings import Settings
from hearth_common.tasks import in_thread
from hearth_kb.parts import Parts

GZIP = "application/gzip"
PIECE_BYTES = 2**20


def routes(parts: Parts, settings: Settings) -> APIRouter:
    router = APIRouter(tags=["kb"])

    @router.get("/v1/backup", response_class=Response, responses={200: {"content": {GZIP: {}}}})
    async def make_backup() -> StreamingResponse:
        """All that Hearth keeps, with its tokens and private notes. `hearth restore` takes it."""
        if not (vault := parts.vault_choice.folder).is_dir():
            raise ConflictError(f"The vault {vault} is not there, so a backup would lack your notes.")
        workspace = settings.workspace or settings.home / "workspace"
        folders = {"vault": vault, "canon": settings.canon or settings.home / "canon", "workspace": workspace}
        file = tempfile.TemporaryFile(prefix=SCRATCH, dir=settings.home)  # noqa: SIM115
        try:
            await in_thread(write_archive, file, settings.home, folders)
        except (OSError, sqlite3.Error) as error:
            file.close()
            raise ConflictError(f"No backup was made: {error}.") from error
        return StreamingResponse(_pieces(file), headers={"content-length": str(file.tell())}, media_type=GZIP)

    return router


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(PIECE_BYTES), b"")
