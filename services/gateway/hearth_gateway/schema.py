"""gateway.db. It holds hashes, never a secret itself."""

import hashlib

MIGRATIONS = [
    "CREATE TABLE browsers (cookie_hash TEXT PRIMARY KEY, signed_in_at TEXT NOT NULL)",
    """CREATE TABLE tokens (
        id TEXT PRIMARY KEY,
        token_hash TEXT NOT NULL UNIQUE,
        name TEXT NOT NULL,
        scopes TEXT NOT NULL,
        created_at TEXT NOT NULL
    )""",
]


def hash_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
