"""How a running Hearth holds its data folder, and leaves word of where it is."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from filelock import Timeout

from hearth_cli.entrance import lock_of, running_at, write_private
from hearth_common.errors import ConflictError
from hearth_common.settings import Settings


@contextmanager
def claim(settings: Settings, services: Sequence[str]) -> Iterator[None]:
    """Holds those services' data for this process. The system lets go however the process ends."""
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(OSError):  # it may have been there before, and not every file system has modes
        settings.home.chmod(0o700)
    with ExitStack() as locks:
        for service in services:
            try:
                # `running_at` holds one briefly.
                locks.enter_context(lock_of(settings.place, service).acquire(timeout=0.2))
            except Timeout:
                where = running_at(settings.place) or "another address"
                raise ConflictError(
                    f"Another Hearth is already running on {settings.home}, at {where}. "
                    "Use `hearth open` to get to it, or set HEARTH_HOME to run a second one."
                ) from None
        if "gateway" in services:
            (settings.home / "address").unlink(missing_ok=True)
        yield


@contextmanager
def announced(settings: Settings, url: str, token: str) -> Iterator[None]:
    """A container's data folder cannot be seen from the host, so it leaves word in one that can."""
    (settings.home / "pid").write_text(str(os.getpid()), encoding="utf-8")
    (settings.home / "address").write_text(url, encoding="utf-8")
    with ExitStack() as cleanup:
        if settings.in_container:
            write_private(file := settings.access_folder / "gateway", f"{url} {token}")
            cleanup.callback(file.unlink, missing_ok=True)
        yield
