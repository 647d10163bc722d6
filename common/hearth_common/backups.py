"""The copies of a database that are made before it is migrated or salvaged. No erasure reaches them."""

import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

FOLDER = "backups"


def back_up(connection: sqlite3.Connection, database: Path, version: int) -> None:
    copy = database.parent / FOLDER / f"{database.stem}-version-{version}.db"
    copy.parent.mkdir(mode=0o700, exist_ok=True)
    copy.touch(mode=0o600)
    with closing(sqlite3.connect(copy)) as target:
        connection.backup(target)


def backups_since(home: Path, moment: datetime) -> list[Path]:
    """Those that can hold what was said at that moment: of memory, or of the chats."""
    copies = [*(home / FOLDER).glob("memory-*.db"), *(home / FOLDER).glob("agent-*.db")]
    return sorted(copy for copy in copies if copy.stat().st_mtime >= moment.timestamp())
