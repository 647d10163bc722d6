"""Writes the index. `View` reads it."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

from hearth_common.database import Database
from hearth_common.search import passages
from hearth_common.search.keywords import indexed_words
from hearth_common.wire.kb import CANON
from hearth_kb.index.entries import NoteEntry
from hearth_kb.linking import folder_of, link_name
from hearth_kb.markdown.tags import folded
from hearth_kb.vault import Entry, is_note

CARD = "card"


@dataclass(frozen=True)
class Found:
    path: str
    entry: Entry
    note: NoteEntry | None = None


class IndexStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def stamps(self, under: str) -> dict[str, str]:
        if under in ("", CANON):
            rows = self._database.query(
                "SELECT path, stamp FROM files WHERE (path GLOB ? || '*') = ?", CANON, under == CANON
            )
        else:  # "0" follows "/"
            rows = self._database.query(
                "SELECT path, stamp FROM files WHERE path = ?1 OR (path > ?1 || '/' AND path < ?1 || '0')",
                under,
            )
        return {row["path"]: row["stamp"] for row in rows}

    def replace(self, paths: Iterable[str], found: Iterable[Found]) -> None:
        """Forgets `paths` and adds `found`, in one step."""
        with self._database.transaction(durable=False) as connection:
            summarised = [digest for path in paths for digest in _remove(connection, path)]
            with passages.adding(connection):
                added = [note for each in found if (note := _add(connection, each))]
            words = [(file, _words(connection, span)) for file, span in added]
            connection.executemany("INSERT INTO note_words (rowid, words) VALUES (?, ?)", words)
            connection.executemany(
                """DELETE FROM summaries
                WHERE digest = ?1 AND NOT EXISTS (SELECT 1 FROM sections WHERE digest = ?1)""",
                summarised,
            )


def _remove(connection: sqlite3.Connection, path: str) -> list[sqlite3.Row]:
    """Returns the digests of its sections."""
    file = connection.execute("SELECT * FROM files WHERE path = ?", (path,)).fetchone()
    if file is None:
        return []
    if span := file["first_passage"] and (file["first_passage"], file["last_passage"]):
        connection.execute(
            "INSERT INTO note_words (note_words, rowid, words) VALUES ('delete', ?, ?)",
            (file["id"], _words(connection, span)),
        )
        connection.execute("DELETE FROM passages WHERE id BETWEEN ? AND ?", span)
    digests = connection.execute("SELECT digest FROM sections WHERE file = ?", (file["id"],)).fetchall()
    connection.execute("DELETE FROM files WHERE id = ?", (file["id"],))
    return digests


def _add(connection: sqlite3.Connection, found: Found) -> tuple[int, tuple[int, int]] | None:
    """For a note, returns its id and the span of its passages."""
    path, entry, note = found.path, found.entry, found.note
    kind = "note" if note else "skipped" if entry.problem or is_note(path) else "attachment"
    private = note.note.private if note else kind == "skipped"
    folder = f"{folded(folder_of(path))}/"
    (file,) = connection.execute(
        """INSERT INTO files (path, kind, name, folder, stamp, modified, private, problem)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
        (path, kind, link_name(path), folder, entry.stamp, entry.modified, private, entry.problem),
    ).fetchone()
    if note is None:
        return None
    span = _add_sections(connection, file, note)
    connection.execute(
        """UPDATE files SET tags = ?, aliases = ?, english = ?, first_passage = ?, last_passage = ?
        WHERE id = ?""",
        (json.dumps(note.note.tags), json.dumps(note.note.aliases), note.english, *span, file),
    )
    connection.executemany("INSERT INTO labels VALUES (?, ?, ?)", ((*label, file) for label in note.labels))
    connection.executemany("INSERT INTO links VALUES (?, ?, ?)", ((file, *link) for link in note.links))
    return file, span


def _add_sections(connection: sqlite3.Connection, file: int, note: NoteEntry) -> tuple[int, int]:
    """Returns the ids of the first and the last passage."""
    before = passages.last_passage(connection)
    for entry in note.sections:
        section = entry.section
        digest = passages.digest_of(entry.body) if entry.opening.endswith("…") else None
        row = connection.execute(
            "INSERT INTO sections VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            (file, section.id, section.heading, section.level, entry.tokens, entry.opening, digest),
        ).lastrowid
        assert row is not None
        if entry is note.sections[0]:
            passages.add_passages(connection, row, [note.card], label=CARD)
        passages.add_passages(connection, row, [entry.body or " "], title=entry.title)
    return before + 1, passages.last_passage(connection)


def _words(connection: sqlite3.Connection, span: tuple[int, int]) -> str:
    rows = connection.execute("SELECT text FROM passages WHERE id BETWEEN ? AND ? ORDER BY id", span)
    return "\n".join(indexed_words(row[0]) for row in rows)
