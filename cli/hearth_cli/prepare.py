"""`hearth prepare`: compose's first step, and the only one that runs as root."""

import json
import os
import secrets
import sys
from pathlib import Path

from hearth_cli.plain import aside
from hearth_common.errors import InvalidError
from hearth_common.settings import Settings

CHECKOUT_FILE = Path("/host/compose.yaml")  # compose knows no user id, but this file's owner tells it


def prepare(settings: Settings, volumes: Path, user: int, group: int) -> None:
    """Makes the secrets that are missing, and gives the volumes to the user that the services run as."""
    if "HEARTH_SECRETS" not in os.environ:
        raise InvalidError("This command is for compose, which sets HEARTH_SECRETS.")
    folder = Path(os.environ["HEARTH_SECRETS"])
    _, redis_password, qdrant_key = (
        _secret(folder / f"hearth_{name}") for name in ("secret", "redis_password", "qdrant_api_key")
    )
    _write(volumes / "redis/redis.conf", f'requirepass {redis_password}\nsave ""\nappendonly no\n')
    _write(volumes / "qdrant/config.yaml", json.dumps({"service": {"api_key": qdrant_key}}))
    for root in (settings.home, folder, *volumes.iterdir()):
        for path in (root, *root.rglob("*")):
            _give(path, user, group)
    written = (settings.vault, settings.workspace, settings.projects, settings.access_folder)
    for shared in filter(None, (*written, settings.canon)):
        if shared.stat().st_uid == 0 and not any(shared.iterdir()):  # Docker has just made it
            _give(shared, user, group)
    if not settings.in_desktop_vm:  # which translates owners by itself
        _warn_of_other_owners([shared for shared in written if shared], user)


def _warn_of_other_owners(folders: list[Path], user: int) -> None:
    if CHECKOUT_FILE.exists() and (owner := CHECKOUT_FILE.stat()).st_uid not in (0, user):
        aside(
            f"This checkout belongs to user {owner.st_uid}, but Hearth's files will belong to user {user}. "
            f"To have them yourself, set HEARTH_UID={owner.st_uid} and HEARTH_GID={owner.st_gid} in .env.",
            "yellow",
        )
    for folder in folders:
        if folder.stat().st_uid != user:
            aside(
                f"{folder} belongs to user {folder.stat().st_uid}, and Hearth runs as {user}, "
                "so it may not be able to write there. Set HEARTH_UID and HEARTH_GID in .env to what "
                "`id -u` and `id -g` print, and if the folder is not yours, take it with `sudo chown -R`.",
                "yellow",
            )


def _secret(file: Path) -> str:
    if not (file.exists() and file.stat().st_size):
        _write(file, secrets.token_hex(32))
    return file.read_text(encoding="utf-8")


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch(mode=0o600)
    file.write_text(text, encoding="utf-8")


def _give(path: Path, user: int, group: int) -> None:
    stat = path.lstat()
    if sys.platform != "win32" and (stat.st_uid, stat.st_gid) != (user, group):
        os.chown(path, user, group, follow_symlinks=False)
