"""The index note and the change log. Both show only what a client may see, since a client can read them."""

import json
import re
import sqlite3
from collections.abc import Callable
from datetime import tzinfo
from itertools import groupby
from urllib.parse import quote

from hearth_common.disk import write_whole, writing_to
from hearth_common.errors import ConflictError, HearthError
from hearth_common.tasks import Worker, in_thread
from hearth_common.wire.kb import CANON, title_of
from hearth_kb.linking import folder_of
from hearth_kb.markdown.note import Note
from hearth_kb.marked import block_of, has_block, with_block
from hearth_kb.reading.view import View
from hearth_kb.vault import INDEX_NOTE, LOG_NOTE
from hearth_kb.writing.history import History

MAX_LISTED = 2000  # Obsidian is slow to open a note with more links, so past this only folders are listed
MAX_LOGGED = 200
WARNING = "Hearth rewrites this part. Write above or below it."


class Generated:
    def __init__(self, public_view: Callable[[], View], history: History, timezone: tzinfo | None) -> None:
        self._public_view = public_view
        self._history = history
        self._timezone = timezone
        self.problem: str | None = None
        self.worker = Worker(self._catch_up)

    async def _catch_up(self) -> None:
        try:
            await in_thread(self._write, self._public_view())
            self.problem = None
        except HearthError as error:  # a read-only vault is no fault, so this waits for the next change
            self.problem = error.message

    def _write(self, view: View) -> None:
        notes = [row for row in view.files() if not row["path"].startswith(CANON)]
        if notes or view.vault.content(INDEX_NOTE):  # an empty folder may be a drive that is not mounted
            _put(view, INDEX_NOTE, _index(notes))
            _put(view, LOG_NOTE, self._log())

    def _log(self) -> str:
        lines = [
            f"- {change.at.astimezone(self._timezone):%Y-%m-%d %H:%M}, "
            + _as_text(f"{change.by}: {change.summary}")
            for change in self._history.public(MAX_LOGGED)
        ]
        return "\n".join([f"The latest changes made through Hearth, newest first. {WARNING}\n", *lines])


def _index(notes: list[sqlite3.Row]) -> str:
    def folder(row: sqlite3.Row) -> str:
        return folder_of(row["path"])

    lines = [f"Notes: {len(notes):,}. {WARNING}\n"]
    for name, rows in groupby(sorted(notes, key=folder), folder):
        if len(notes) > MAX_LISTED:
            lines.append(f"- {_as_text(name or '/')}: {len(list(rows)):,}")
        else:
            lines += [f"\n## {_as_text(name)}\n"] if name else []
            lines += [
                " ".join([f"- {_link(row['path'])}", *(f"`#{tag}`" for tag in json.loads(row["tags"]))])
                for row in rows
            ]
    return "\n".join(lines)


def _link(path: str) -> str:
    if re.search(r"[#^\[\]|`%$<\r\n]", path):
        return f"[{_as_text(title_of(path))}]({quote(path)})"
    return f"[[{path[:-3]}|{title_of(path)}]]" if "/" in path else f"[[{path[:-3]}]]"


def _as_text(words: str) -> str:
    return re.sub(r"[\\`*_\[\]<#%$~=^]", r"\\\g<0>", " ".join(words.split()))


def _put(view: View, path: str, body: str) -> None:
    file, before = view.vault.writable(path), view.vault.content(path)
    note = Note.decode(path, before or b"")
    if note.text and not has_block(note.text):
        raise ConflictError(f"{path} is not Hearth's, so it is left alone. Rename it to get Hearth's.")
    after = note.encode(with_block(path, note.text, block_of(body)))
    if after != before:
        with writing_to(path):
            file.parent.mkdir(exist_ok=True)
            write_whole(file, after)
