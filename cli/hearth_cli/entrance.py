"""How a command finds a running Hearth. It goes by the data folder, so no `.env` can redirect the token."""

import os
import secrets
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from filelock import FileLock, Timeout

from hearth_common.errors import UnavailableError
from hearth_common.place import CHALLENGE_HEADER, PROOF_HEADER, Place, proof_of

MIN_TOKEN_LENGTH = 32
PROOF_SECONDS = 5


def lock_of(place: Place, service: str) -> FileLock:
    return FileLock(place.home / f"{service}.lock")


def running_at(place: Place) -> str | None:
    """The address of a Hearth that has stopped does not count: another program may have it by now."""
    with suppress(FileNotFoundError):
        url = (place.home / "address").read_text(encoding="utf-8")
        try:
            lock_of(place, "gateway").acquire(blocking=False).lock.release()
        except Timeout:
            return url
    return None


def entrance(place: Place) -> tuple[str, str] | None:
    """The address and token of the Hearth on this data folder, or else of one under compose."""
    if url := running_at(place):
        return url, owner_token(place)
    with suppress(OSError, ValueError, HTTPException):
        url, token = (place.access_folder / "gateway").read_text(encoding="utf-8").split()
        if (port := url.removeprefix("http://127.0.0.1:")).isdecimal() and _knows(int(port), token):
            return url, place.token or token
    return None


def required_entrance(place: Place) -> tuple[str, str]:
    if found := entrance(place):
        return found
    raise UnavailableError(f"No Hearth is running on {place.home}. Start it with `hearth up`.")


def owner_token(place: Place) -> str:
    if place.token:
        return place.token
    file = place.home / "token"
    with suppress(FileNotFoundError):
        if len(token := file.read_text(encoding="utf-8-sig").strip()) >= MIN_TOKEN_LENGTH:
            return token
    write_private(file, token := secrets.token_urlsafe(32))
    return token


def write_private(file: Path, text: str) -> None:
    with open(file, "w", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
        stream.write(text)


def _knows(port: int, token: str) -> bool:
    """A gateway that was killed leaves its file behind, and another program may have its port by now."""
    challenge = secrets.token_hex(16)
    with closing(HTTPConnection("127.0.0.1", port, timeout=PROOF_SECONDS)) as connection:
        connection.request("HEAD", "/", headers={CHALLENGE_HEADER: challenge})
        return connection.getresponse().getheader(PROOF_HEADER) == proof_of(token, challenge)
