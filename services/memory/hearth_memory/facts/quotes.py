"""Making and joining facts, inside a caller's transaction. A fact is always the owner's very words."""

import json
import sqlite3
from collections.abc import Iterable

from hearth_common.search.passages import digest_of
from hearth_memory.statements import plainly


def wording_of(text: str) -> int:
    return digest_of(plainly(text))


def add_quote(
    connection: sqlite3.Connection,
    message: int,
    text: str,
    *,
    saved: bool = False,
    fact_id: int | None = None,
) -> sqlite3.Row:
    """A repeat joins the fact that it repeats. `fact_id` is for the fact, if a new one is needed."""
    wording = wording_of(text)
    earlier = connection.execute(
        """SELECT fact, category, subcategory FROM quotes CROSS JOIN facts ON facts.id = fact
        CROSS JOIN messages ON messages.id = message WHERE wording = ?1 AND (message = ?2 OR (
            replaced_by IS NULL AND facts.forgetting IS NULL
            AND private = (SELECT private FROM messages WHERE id = ?2)
        )) ORDER BY message = ?2 DESC LIMIT 1""",
        (wording, message),
    ).fetchone()
    fact, category, subcategory = earlier or (fact_id or next_id(connection), None, None)
    connection.execute(
        """INSERT INTO facts (id, saved) VALUES (?1, ?2)
        ON CONFLICT DO UPDATE SET saved = saved OR ?2, archived = 0""",
        (fact, saved),
    )
    quote: sqlite3.Row = connection.execute(
        """INSERT INTO quotes (fact, message, text, wording, category, subcategory) VALUES (?, ?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET text = text RETURNING *""",
        (fact, message, text, wording, category, subcategory),
    ).fetchone()
    return quote


def replace(connection: sqlite3.Connection, old: int, new: int) -> None:
    """A pin moves on to the new fact."""
    connection.execute(
        "UPDATE facts SET pinned = pinned OR (SELECT pinned FROM facts WHERE id = ?) WHERE id = ?", (old, new)
    )
    connection.execute("UPDATE facts SET replaced_by = ?, pinned = 0 WHERE id = ?", (new, old))


def merge(connection: sqlite3.Connection, repeat: int, into: int) -> None:
    replace(connection, repeat, into)
    connection.execute(
        """UPDATE facts SET saved = saved OR (SELECT saved FROM facts WHERE id = ?), archived = 0
        WHERE id = ?""",
        (repeat, into),
    )
    connection.execute("UPDATE quotes SET fact = ? WHERE fact = ?", (into, repeat))
    connection.execute("DELETE FROM facts WHERE id = ?", (repeat,))


def hide(connection: sqlite3.Connection, facts: Iterable[int]) -> int:
    """With the messages that they were said in. All come back together, by the number that this returns."""
    values = (next_id(connection), json.dumps(list(facts)))
    connection.execute("UPDATE facts SET forgetting = ? WHERE id IN (SELECT value FROM json_each(?))", values)
    connection.execute(
        """UPDATE messages SET forgetting = ? WHERE forgetting IS NULL
        AND id IN (SELECT message FROM quotes WHERE fact IN (SELECT value FROM json_each(?)))""",
        values,
    )
    return values[0]


def next_id(connection: sqlite3.Connection) -> int:
    query = "UPDATE sqlite_sequence SET seq = seq + 1 WHERE name = 'messages' RETURNING seq"
    return int(connection.execute(query).fetchone()[0])
