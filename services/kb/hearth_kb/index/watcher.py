"""Tells the scanner which paths the system reports as changed."""

import asyncio
from contextlib import aclosing, suppress
from pathlib import Path

from watchfiles import awatch

from hearth_kb.index.scanner import Scanner
from hearth_kb.vault import Folder, Vault

DEBOUNCE_MILLISECONDS = 400
CHECK_MILLISECONDS = 1000
RETRY_SECONDS = 1.5


async def watch(vault: Vault, folder: Folder, scanner: Scanner) -> None:
    stopped = asyncio.Event()

    async def follow() -> None:
        watched, first = _identity(folder), True
        batches = awatch(
            folder.root,
            watch_filter=None,
            debounce=DEBOUNCE_MILLISECONDS,
            stop_event=stopped,
            rust_timeout=CHECK_MILLISECONDS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        async with aclosing(batches):
            async for changes in batches:
                if _identity(folder) != watched:  # unplugged, or replaced by a copy
                    return
                paths = {vault.path_of(Path(file)) for _, file in changes}
                if first:  # for what changed before the watch was in place
                    paths.add(folder.prefix)
                if visible := [path for path in paths if path is not None]:
                    scanner.suspect(visible)
                first = False

    async def follow_until_stopped() -> None:
        while not stopped.is_set():
            # Without a folder or without notifications, this falls back to a scan at each retry.
            with suppress(OSError, RuntimeError):
                await follow()
            with suppress(TimeoutError):
                await asyncio.wait_for(stopped.wait(), RETRY_SECONDS)
            scanner.suspect([folder.prefix])

    following = asyncio.create_task(follow_until_stopped())
    try:
        await asyncio.shield(following)
    finally:
        stopped.set()  # a cancel alone leaves the watcher's thread running
        await following


def _identity(folder: Folder) -> tuple[int, int]:
    stat = folder.root.stat()
    return stat.st_dev, stat.st_ino
