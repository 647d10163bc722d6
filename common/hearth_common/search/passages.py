"""The searchable pieces of a service's documents, in that service's own database.

They commit with the document, so keyword search is never behind. Vectors follow later: triggers note
in `vector_work` each digest whose vector may have to be added or removed.
"""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from hearth_common.text import split_by_tokens

PASSAGE_TOKENS = 210  # with a title, within the 256 word pieces that the default embedder was trained on
TOKENIZER = "tokenize = \"porter unicode61 categories 'L* N* Co M*'\""

DERIVED = ("passages", "vectors", "vector_work", "vector_store")

SCHEMA_1 = """
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    document INTEGER NOT NULL,
    label TEXT NOT NULL,
    text TEXT NOT NULL,
    digest INTEGER NOT NULL
);
CREATE INDEX passages_by_document ON passages (document);
CREATE INDEX passages_by_digest ON passages (digest);
CREATE VIRTUAL TABLE passage_words USING fts5 (
    text, content = passages, content_rowid = id, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TABLE vectors (digest INTEGER PRIMARY KEY);
CREATE TABLE vector_work (place INTEGER PRIMARY KEY, digest INTEGER NOT NULL UNIQUE);
CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
    INSERT INTO passage_words (rowid, text) VALUES (new.id, new.text);
    INSERT OR IGNORE INTO vector_work (digest) VALUES (new.digest);
END;
CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    INSERT INTO passage_words (passage_words, rowid, text) VALUES ('delete', old.id, old.text);
    INSERT OR IGNORE INTO vector_work (digest) VALUES (old.digest);
END;
CREATE VIEW unembedded_documents AS
    SELECT document FROM vector_work CROSS JOIN passages USING (digest)
    WHERE digest NOT IN (SELECT digest FROM vectors);
"""

SCHEMA_2 = f"""
DROP TRIGGER passage_added;
DROP TRIGGER passage_removed;
DROP TABLE passage_words;
CREATE VIEW passage_source AS SELECT id, indexed_words(text) AS words FROM passages;
CREATE VIRTUAL TABLE passage_words USING fts5 (
    words, content = passage_source, content_rowid = id, {TOKENIZER}
);
INSERT INTO passage_words (passage_words) VALUES ('rebuild');
CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
    INSERT OR IGNORE INTO vector_work (digest) VALUES (new.digest);
END;
CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    INSERT INTO passage_words (passage_words, rowid, words)
        VALUES ('delete', old.id, indexed_words(old.text));
    INSERT OR IGNORE INTO vector_work (digest) VALUES (old.digest);
END;
"""

SCHEMA_3 = """
CREATE TABLE vector_store (kind TEXT NOT NULL);
INSERT INTO vector_store VALUES ('embedded');
"""


@contextmanager
def adding(connection: sqlite3.Connection) -> Iterator[None]:
    """Goes around calls to `add_passages`. FTS5 takes their words three times faster all at once."""
    before = last_passage(connection)
    yield
    connection.execute(
        "INSERT INTO passage_words (rowid, words) SELECT * FROM passage_source WHERE id > ?", (before,)
    )


def last_passage(connection: sqlite3.Connection) -> int:
    row = connection.execute("SELECT seq FROM sqlite_sequence WHERE name = 'passages'").fetchone()
    return int(row[0]) if row else 0


def add_passages(
    connection: sqlite3.Connection, document: int, texts: Iterable[str], *, label: str = "", title: str = ""
) -> None:
    """Indexes `texts`, cut to the embedder's size, with `title` at the head of every piece."""
    pieces = (
        f"{title}\n{piece}".strip() for text in texts for piece in split_by_tokens(text, PASSAGE_TOKENS)
    )
    connection.executemany(
        "INSERT INTO passages (document, label, text, digest) VALUES (?, ?, ?, ?)",
        ((document, label, piece, digest_of(f"{label}\0{piece}")) for piece in pieces if piece),
    )


def digest_of(text: str) -> int:
    """63 bits, which both SQLite and Qdrant take as an id."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1
