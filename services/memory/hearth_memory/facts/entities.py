"""People, places and projects, with the owner's names for them and the facts that mention them."""

import json
import re
import sqlite3

from hearth_common.database import Database
from hearth_common.errors import InvalidError, NotFoundError
from hearth_common.search.keywords import terms_of
from hearth_common.wire.memory import Entity, EntityChange, EntityKind

MAX_NAME_TERMS = 4

_ROLE = r"(?P<alias>(?i:my|our)(?: [a-z-]+){1,2}?)"
_CALLED = r"(?:goes by|aka|(?:also )?known as|(?:we|I) call (?:her|him|them|it))"
_ALIASES = [
    rf"{_ROLE}(?:['’]s name)?(?:,| is(?: called| named| now)?| called| named)? NAME",
    rf"NAME(?:,| is| \() ?{_ROLE}(?=\s*(?:[,.!;)]|and\b|now\b|$))",
    rf"NAME\W+(?:who |but )?{_CALLED} (?P<alias>[A-Z]\w+)",
]
_NO_ROLE = re.compile(r"\b(is|are|was|in|at|to|from|of|with|for|on|and|name|\w+ed|has|loves|likes|met)\b")
_POSSESSIVE = re.compile(r"(?i)(my|our) ")
_FACTS = """FROM mentions CROSS JOIN quotes ON quotes.id = quote CROSS JOIN facts ON facts.id = fact
    WHERE entity = entities.id AND forgetting IS NULL"""


class Entities:
    def __init__(self, database: Database) -> None:
        self._database = database

    def listed(self, limit: int, offset: int) -> list[Entity]:
        """Those with the most facts first."""
        return self._where("facts > 0 ORDER BY facts DESC, id LIMIT ? OFFSET ?", limit, offset)

    def of_fact(self, fact: int) -> list[Entity]:
        return self._where(
            "id IN (SELECT entity FROM quotes CROSS JOIN mentions ON quote = quotes.id WHERE fact = ?)", fact
        )

    def one(self, entity: int) -> Entity:
        for found in self._where("id = ?", entity):
            return found
        raise NotFoundError(f"There is no entity {entity}. `hearth memory entities` lists them.")

    def change(self, entity: int, change: EntityChange) -> Entity:
        with self._database.transaction() as connection:
            old = self.one(entity)
            name = change.name or old.name
            names = [name, *([old.name, *old.aliases] if change.aliases is None else change.aliases)]
            if empty := [each for each in names if not _terms(each)]:
                raise InvalidError(f"`{empty[0]}` is too common a word to be a name.")
            connection.execute(
                "UPDATE entities SET name = ?, kind = ? WHERE id = ?", (name, change.kind or old.kind, entity)
            )
            for dropped in {old.name, *old.aliases} - {*names}:
                connection.execute("DELETE FROM aliases WHERE entity = ? AND name = ?", (entity, dropped))
            for each in names:
                _merge_namesake(connection, entity, each)
                add_alias(connection, entity, each, None)
        return self.one(entity)

    def _where(self, condition: str, *values: int) -> list[Entity]:
        rows = self._database.query(
            f"SELECT *, (SELECT count(DISTINCT fact) {_FACTS}) AS facts FROM entities WHERE {condition}",
            *values,
        )
        query = "SELECT name FROM live_aliases WHERE entity = ? AND name != ? ORDER BY name"
        return [
            Entity(**row, aliases=[name for (name,) in self._database.query(query, row["id"], row["name"])])
            for row in rows
        ]


def link(connection: sqlite3.Connection, quote: int, text: str, named: dict[str, EntityKind]) -> None:
    """`named` is what the model found in the text. Names that are already known are linked without it."""
    for name, kind in named.items():
        entity = entity_named(connection, name, kind, quote)
        for pattern in _ALIASES if kind != "place" else _ALIASES[-1:]:
            given = re.search(pattern.replace("NAME", rf"\b{re.escape(name)}\b(?!['’]s)"), text)
            if given and not _NO_ROLE.search(given["alias"]):
                alias = _POSSESSIVE.sub(lambda mine: mine[0].lower(), given["alias"])
                add_alias(connection, entity, alias, quote)
    query = "SELECT entity, name FROM live_aliases WHERE terms IN (SELECT value FROM json_each(?))"
    for alias in connection.execute(query, (json.dumps(names_among(terms_of(text))),)).fetchall():
        _mention(connection, quote, text, *alias)


def entity_named(connection: sqlite3.Connection, name: str, kind: EntityKind, quote: int | None) -> int:
    known = connection.execute("SELECT entity FROM aliases WHERE terms = ?", (_terms(name),)).fetchone()
    if known:
        return int(known[0])
    entity: int = connection.execute(
        "INSERT INTO entities VALUES (NULL, ?, ?) RETURNING id", (name, kind)
    ).fetchone()[0]
    add_alias(connection, entity, name, None)
    first, _, rest = name.partition(" ")
    if kind == "person" and rest and not re.fullmatch(r"(Dr|Mr|Mrs|Ms|Prof|Aunt|Uncle)\.?", first):
        add_alias(connection, entity, first, quote)
    return entity


def add_alias(connection: sqlite3.Connection, entity: int, name: str, quote: int | None) -> None:
    """The facts that used this name before it was known are linked too."""
    row = (entity, name, _terms(name), quote)
    if row[2] and connection.execute("INSERT OR IGNORE INTO aliases VALUES (?, ?, ?, ?)", row).rowcount:
        query = "SELECT id, text FROM quotes WHERE instr(lower(text), lower(?))"
        for earlier, text in connection.execute(query, (name,)).fetchall():
            _mention(connection, earlier, text, entity, name)


def _mention(connection: sqlite3.Connection, quote: int, text: str, entity: int, name: str) -> None:
    """ "My sister" means this entity only if no other name follows it, and no other entity has that alias."""
    is_role = bool(_POSSESSIVE.match(name))
    if not re.search(rf"\b(?i:{re.escape(name)})\b" + (r"(?!,? (is )?[A-Z])" if is_role else ""), text):
        return
    connection.execute(
        """INSERT INTO mentions SELECT ?, ?, ? WHERE (SELECT count(*) FROM live_aliases WHERE terms = ?) <= 1
        ON CONFLICT DO UPDATE SET by_name = by_name OR excluded.by_name""",
        (quote, entity, not is_role, _terms(name)),
    )


def _merge_namesake(connection: sqlite3.Connection, entity: int, name: str) -> None:
    query = "SELECT id FROM entities WHERE name = ? COLLATE NOCASE AND id != ?"
    for (other,) in connection.execute(query, (name, entity)).fetchall():
        for table in ("aliases", "mentions"):
            connection.execute(f"UPDATE OR IGNORE {table} SET entity = ? WHERE entity = ?", (entity, other))
        connection.execute("DELETE FROM entities WHERE id = ?", (other,))


def _terms(name: str) -> str:
    return " ".join(terms_of(name))


def names_among(terms: list[str]) -> list[str]:
    """Each run of terms that could be an alias."""
    sizes = range(1, MAX_NAME_TERMS + 1)
    return [" ".join(terms[start : start + size]) for size in sizes for start in range(len(terms))]
