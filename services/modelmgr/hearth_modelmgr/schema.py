"""The migrations of modelmgr.db."""

from pathlib import Path

from hearth_common.database import Database

DATABASE_FILE = "modelmgr.db"
MIGRATIONS = [
    "CREATE TABLE roles (role TEXT PRIMARY KEY, model TEXT NOT NULL, setting TEXT)",
    "CREATE TABLE profiles (digest TEXT PRIMARY KEY, profile TEXT NOT NULL)",
]


def open_database(home: Path) -> Database:
    return Database(home / DATABASE_FILE, MIGRATIONS)
