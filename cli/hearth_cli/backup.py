"""`hearth backup`."""

import os
import tempfile
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer
from rich.filesize import decimal

from hearth_cli.gateway import on_gateway
from hearth_cli.plain import aside
from hearth_common.clients import Client
from hearth_common.disk import sync_folder, writing_to
from hearth_common.errors import ConflictError


def backup(place: Annotated[Path, typer.Argument(help="A new file, or a folder for one.")] = Path()) -> None:
    file = place / f"hearth-{datetime.now().astimezone():%Y-%m-%d-%H%M%S}.tar.gz" if place.is_dir() else place
    if file.exists():
        raise ConflictError(f"{file} exists. Name a new file.")
    with writing_to(file), tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        (draft := Path(scratch, file.name)).touch(mode=0o600)
        with draft.open("wb") as stream:

            async def download(hearth: Client) -> None:
                async with hearth.stream("GET", "/v1/backup") as response:
                    async for piece in response.aiter_raw():
                        stream.write(piece)

            on_gateway(download)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    sync_folder(file.parent)
    print(file)
    aside(
        f"{decimal(file.stat().st_size)}. It is not encrypted, and holds your chats, private notes and token."
    )
