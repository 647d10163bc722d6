"""The vault as one caller may know it. This is the one place that enforces the privacy rule.

To a client, a private note is exactly like one that does not exist. So is an attachment, unless a public
note links to it and no private one does, and any canvas, which can show any note.
Every query of the index starts from `View.where`, and every note
is opened by `View.read`, which judges the file as it is now.
"""

import json
import re
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hearth_common.callers import Caller, Grant
from hearth_common.database import Database
from hearth_common.errors import InvalidError, NotFoundError
from hearth_common.wire.kb import CANON, title_of
from hearth_kb.linking import folder_of, link_name, resolve
from hearth_kb.markdown.note import Note
from hearth_kb.markdown.tags import folded, tag_key
from hearth_kb.reading.names import Names, listed, numbers_in
from hearth_kb.vault import Vault, is_note, no_such_note

ANY_CLIENT = Caller(client=Grant(id="", name="", scopes=["notes:read"]))

_PUBLIC = """NOT files.private AND (files.kind = 'note' OR files.name NOT LIKE '%.canvas' AND 0 IS (
    SELECT max(source.private) FROM links JOIN files AS source ON source.id = links.file
    WHERE links.name = files.name
))"""


@dataclass(frozen=True)
class Filter:
    tags: Sequence[str] = ()
    """All must be there. A tag includes those nested in it."""
    folder: str = ""
    project: str = ""

    def __bool__(self) -> bool:
        return bool(self.tags or self.folder or self.project)


class View:
    """Lasts for one request. Its methods block."""

    def __init__(self, vault: Vault, database: Database, caller: Caller) -> None:
        self.vault = vault
        self.database = database
        self.caller = caller
        self._opened: dict[str, Note] = {}
        self._namesakes: dict[str, list[str]] = {}

    def where(self, kind: str | None = "note", only: Filter | None = None) -> tuple[str, list[str]]:
        """An SQL condition on `files`, and its parameters."""
        conditions = [
            "TRUE" if self.caller.is_owner else _PUBLIC,
            "files.kind = ?" if kind else "files.kind != ?",
        ]
        values, only = [kind or "skipped"], only or Filter()
        labelled = (
            "+files.id IN (SELECT file FROM labels WHERE kind = ? AND (key = ? OR key BETWEEN ? AND ?))"
        )
        for label, key in [*(("tag", tag_key(tag)) for tag in only.tags), ("project", only.project)]:
            if key:
                conditions.append(labelled)
                values += [label, key, f"{key}/", f"{key}/\U0010ffff"]
        if only.folder.startswith(CANON):
            conditions.append(f"files.path GLOB '{CANON}*'")
        if folder := only.folder.removeprefix(CANON).strip("/"):
            conditions.append("instr(files.folder, ?) = 1")
            values.append(f"{folded(folder)}/")
        return " AND ".join(conditions), values

    def current(self, rows: Iterable[sqlite3.Row]) -> list[sqlite3.Row]:
        """Without the rows of `files` whose note has become private since it was indexed."""
        if self.caller.is_owner:
            return list(rows)
        return [row for row in rows if self._is_unchanged(row) or self.sees(row["path"])]

    def files(
        self, kind: str = "note", only: Filter | None = None, limit: int = -1, offset: int = 0
    ) -> list[sqlite3.Row]:
        where, values = self.where(kind, only)
        query = f"SELECT * FROM files WHERE {where} ORDER BY path LIMIT ? OFFSET ?"
        return self.current(self.database.query(query, *values, limit, offset))

    def read(self, path: str) -> Note:
        if path not in self._opened:
            try:
                note = self.vault.read(path)
            except InvalidError:  # what cannot be read may be private
                if self.caller.is_owner:
                    raise
                raise no_such_note(path) from None
            if note.private and not self.caller.is_owner:
                raise no_such_note(path)
            self._opened[path] = note
        return self._opened[path]

    def sees(self, path: str) -> bool:
        try:
            return bool(self.read(path))
        except NotFoundError, InvalidError:
            return False

    def find(self, name: str, *, typos: bool = True) -> Note:
        """Takes a path, a name or an alias in any letter case, if one note fits. Else lists candidates."""
        try:
            return self.read(name)
        except NotFoundError as error:
            bare = re.sub(r"(?i)^!?\[\[|(\.md|\.txt)?(\]\])?$", "", name.strip())
            found = [path for path in self._named(bare, typos) if self.sees(path)]
            if len(found) == 1 and not {"", ".."} & set(name.split("/")):
                return self.read(found[0])
            found = found or [
                path for path in self._names[1].similar(bare.rpartition("/")[2]) if self.sees(path)
            ]
            advice = f"Use one of: {listed(found)}." if found else "Search for it."
            raise NotFoundError(f"{error.message} {advice}") from None

    def namesakes(self, name: str) -> list[str]:
        if name not in self._namesakes:
            where, values = self.where(None)
            rows = self.database.query(f"SELECT * FROM files WHERE name = ? AND {where}", name, *values)
            self._namesakes[name] = [row["path"] for row in self.current(rows)]
        return self._namesakes[name]

    def resolve(self, target: str, source: str) -> str | None:
        if not target:
            return source
        return resolve(target, source, self.namesakes(link_name(target))) or self._aliased(target)

    def linking_to(self, names: Iterable[str]) -> list[sqlite3.Row]:
        """The `path` and `target` of each link whose target has one of these link names."""
        where, values = self.where()
        query = f"""SELECT files.path, stamp, target FROM json_each(?) AS wanted
            CROSS JOIN links ON links.name = wanted.value CROSS JOIN files ON files.id = links.file
            WHERE {where} ORDER BY files.path"""
        return self.current(self.database.query(query, json.dumps(list(set(names))), *values))

    def attachment(self, path: str) -> Path | None:
        known = not is_note(path) and path in self.namesakes(link_name(path))
        return self.vault.locate(path) if known else None

    def _named(self, name: str, typos: bool) -> list[str]:
        """A wrong folder counts as a typo, unless its numbers differ: that is another year."""
        paths, titles, aliases = self._names
        folder, _, title = name.removeprefix(CANON).rpartition("/")
        if found := folder and paths.named(name):
            return found
        if folder and not typos:
            return []
        found = titles.named(title) or aliases.named(title)
        found = found or titles.named(re.sub(r"(?i)^(my|the) | note$", "", title))
        found = found or (titles.mistyped(title) if typos else [])
        return [path for path in found if not folder or numbers_in(folder) == numbers_in(folder_of(path))]

    def _is_unchanged(self, row: sqlite3.Row) -> bool:
        entry = self.vault.entry(row["path"])
        return entry is not None and entry.stamp == row["stamp"]

    def _aliased(self, alias: str) -> str | None:
        where, values = self.where()
        query = f"""SELECT files.* FROM labels CROSS JOIN files ON files.id = file
            WHERE labels.kind = 'alias' AND key = ? AND {where}"""
        rows = self.current(self.database.query(query, folded(alias), *values))
        return rows[0]["path"] if len(rows) == 1 else None

    @cached_property
    def _names(self) -> tuple[Names, Names, Names]:
        where, values = self.where()
        rows = self.database.query(f"SELECT path, aliases FROM files WHERE {where} ORDER BY path", *values)
        return (
            Names((path[:-3], path) for path, _ in rows if "/" in path),
            Names((title_of(path), path) for path, _ in rows),
            Names(
                (alias, path) for path, aliases in rows if aliases != "[]" for alias in json.loads(aliases)
            ),
        )
