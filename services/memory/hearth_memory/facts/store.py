"""What the owner does with facts: saving, editing, pinning, tracing and restoring. And pruning."""

import sqlite3
import time
import uuid
from datetime import UTC, datetime

from hearth_common.database import Database
from hearth_common.errors import ConflictError, InvalidError
from hearth_common.settings import Settings
from hearth_common.wire.memory import OWNER, CategoryCount, FactChange, History, Memory, Message
from hearth_memory import indexing
from hearth_memory.facts import quotes
from hearth_memory.facts.entities import Entities
from hearth_memory.store import MessageStore, add_messages

MAX_PINS = 20
DAY_SECONDS = 86_400

_PRUNABLE = """SELECT id, category, said, moment FROM (
    SELECT fact AS id, max(category) AS category, count(*) AS said, max(moment) AS moment
    FROM fact_states CROSS JOIN quotes ON fact = fact_states.id CROSS JOIN places USING (message)
    WHERE state = 'live' AND NOT saved AND NOT pinned GROUP BY fact
)"""


class FactStore:
    def __init__(self, settings: Settings, database: Database, messages: MessageStore) -> None:
        self._settings = settings
        self._database = database
        self._messages = messages
        self.entities = Entities(database)

    def save(self, text: str) -> int:
        """The id of the fact, which is an earlier one's if this repeats it."""
        with self._database.transaction() as connection:
            return _save(connection, text, private=False)

    def keep(self, said: list[tuple[int, str]]) -> list[Memory]:
        """Saves words that are in a message already, each given with that message's id."""
        with self._database.transaction() as connection:
            ids = [
                quotes.add_quote(connection, message, words, saved=True)["fact"] for message, words in said
            ]
        return list(self._messages.by_id("fact", ids).values())

    def supersede(self, message_id: int, old_text: str, new_text: str, conversation: str) -> Memory:
        """Replace the statement `old_text` of a message. The new fact is erased with `conversation`."""
        is_private = self._messages.one(message_id).private
        with self._database.transaction() as connection:
            old_id = quotes.add_quote(connection, message_id, old_text)["fact"]
            new_id = _save(connection, new_text, private=is_private, conversation=conversation)
            if new_id == old_id:
                raise InvalidError("Nothing was changed, because new says the same as old.")
            quotes.replace(connection, old_id, new_id)
        return self._fact(new_id)

    def change(self, fact_id: int, change: FactChange) -> Memory:
        with self._database.transaction() as connection:
            fact = self._fact(fact_id)
            if fact.state in ("replaced", "forgotten") and (change.text or change.pinned):
                raise ConflictError(f"Fact {fact_id} has been {fact.state}. Restore it first.")
            if change.text and change.text.strip() != fact.text:
                fact_id = _reword(connection, fact, change.text)
            if change.category or change.subcategory:
                _file(connection, fact_id, change)
            if change.pinned is not None:
                connection.execute(
                    "UPDATE facts SET pinned = ?1, archived = archived AND NOT ?1 WHERE id = ?2",
                    (change.pinned, fact_id),
                )
                if connection.execute("SELECT count(*) FROM facts WHERE pinned").fetchone()[0] > MAX_PINS:
                    raise ConflictError(f"At most {MAX_PINS} facts can be pinned. Unpin one first.")
        return self._fact(fact_id)

    def forget(self, fact_id: int) -> Memory:
        with self._database.transaction() as connection:
            if self._fact(fact_id).state != "forgotten":
                quotes.hide(connection, [fact_id])
        return self._fact(fact_id)

    def restore(self, memory_id: int) -> Memory:
        """Undoes the forgetting that hid it, or makes a replaced or archived fact live and saved."""
        memory = self._messages.one(memory_id)
        with self._database.transaction() as connection:
            if memory.state == "forgotten":
                query = f"SELECT forgetting FROM {memory.kind}s WHERE id = ?"
                forgetting = tuple(connection.execute(query, (memory_id,)).fetchone())
                for table in ("facts", "messages"):
                    connection.execute(
                        f"UPDATE {table} SET forgetting = NULL WHERE forgetting = ?", forgetting
                    )
            elif memory.state != "live":
                connection.execute(
                    "UPDATE facts SET replaced_by = NULL, archived = 0, saved = 1 WHERE id = ?", (memory_id,)
                )
        return self._messages.one(memory_id)

    def history(self, fact_id: int) -> History:
        self._fact(fact_id)
        line = self._database.query(
            """WITH RECURSIVE line (id) AS (
                SELECT ? UNION SELECT replaced_by FROM facts JOIN line USING (id) WHERE replaced_by NOT NULL
                UNION SELECT facts.id FROM facts JOIN line ON replaced_by = line.id
            ) SELECT id FROM line""",
            fact_id,
        )
        said = self._database.query("SELECT message FROM quotes WHERE fact = ?", fact_id)
        versions = self._messages.by_id("fact", [row[0] for row in line]).values()
        sources = self._messages.by_id("message", [row[0] for row in said]).values()
        return History(
            versions=sorted(versions, key=lambda each: (each.at, each.id), reverse=True),
            sources=sorted(sources, key=lambda each: (each.at, each.id), reverse=True),
            entities=self.entities.of_fact(fact_id),
        )

    def categories(self) -> list[CategoryCount]:
        query = "SELECT category, count(*) AS facts FROM fact_rows WHERE state = 'live' GROUP BY category"
        return [CategoryCount(**row) for row in self._database.query(query)]

    def prune(self) -> None:
        """Age takes plans that were mentioned once. The cap takes plans first, health and identity last."""
        oldest = time.time() - self._settings.memory_max_age_days * DAY_SECONDS
        archive = "UPDATE facts SET archived = 1 WHERE id IN (SELECT id FROM ({}))"
        with self._database.transaction(durable=False) as connection:
            stale = f"{_PRUNABLE} WHERE category = 'plans' AND said = 1 AND moment < ?"
            connection.execute(archive.format(stale), (oldest,))
            surplus = f"""{_PRUNABLE}
                ORDER BY category IN ('identity', 'health'), category != 'plans', said, moment
                LIMIT max(0, (SELECT count(*) FROM fact_states WHERE state = 'live') - ?)"""
            connection.execute(archive.format(surplus), (self._settings.memory_max_facts,))

    def _fact(self, fact_id: int) -> Memory:
        if (memory := self._messages.one(fact_id)).kind != "fact":
            raise InvalidError(f"Memory {fact_id} is a message, which stays as it was said. Name a fact.")
        return memory


def _save(connection: sqlite3.Connection, text: str, *, private: bool, conversation: str = "") -> int:
    message = Message(
        id=uuid.uuid4().hex,
        conversation=conversation,
        speaker=OWNER,
        text=text,
        at=datetime.now(UTC),
        origin=indexing.SAVED,
        private=private,
    )
    added = add_messages(connection, [message])
    return int(connection.execute("SELECT fact FROM quotes WHERE message = ?", added).fetchone()[0])


def _reword(connection: sqlite3.Connection, fact: Memory, text: str) -> int:
    new = _save(connection, text, private=fact.private)
    if new != fact.id:
        quotes.replace(connection, fact.id, new)
    return new


def _file(connection: sqlite3.Connection, fact_id: int, change: FactChange) -> None:
    for (message,) in connection.execute(
        """UPDATE quotes SET category = coalesce(?, category), subcategory = coalesce(?, subcategory)
        WHERE fact = ? RETURNING message""",
        (change.category, change.subcategory and " ".join(change.subcategory.split()), fact_id),
    ).fetchall():
        indexing.reindex(connection, message)
