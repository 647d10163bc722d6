"""Derives what search needs from a message: its place in a conversation, and its passages."""

import sqlite3
from datetime import datetime

from hearth_common.search import passages
from hearth_common.wire.memory import ASSISTANT
from hearth_memory.statements import statements_in
from hearth_memory.traits import OPENING_CHARACTERS, traits_of

SAVED = "saved"
WITHDRAWN = "withdrawn"
"""The origin of a message that an edit replaced. It is never found, and stays so that erasures reach it."""
NOT_OWN_WORDS = ("pasted", "piped", "scheduled")
SITTING_GAP_SECONDS = 3 * 3600
LOOK_BACK = 3
MAX_STATEMENTS = 200  # a message with more is a document, and the rest of it is indexed as one

# The words of a passage's label.
STATEMENT = "statement"
FILED = "filed"
"""A fact's quote, under a line that gives its subcategory."""


def said_by(speaker: str) -> str:
    """The word of a label for a speaker. It is a digest, because the vector store never wipes a label."""
    return f"by{passages.digest_of(speaker.casefold()) % 2**32:x}"


def words_of_passage(text: str, label: str) -> str:
    return text.partition("\n")[2] if FILED in label else text


def statements_of(message: sqlite3.Row) -> list[str]:
    if message["origin"] == SAVED:  # on purpose, so all of it counts
        return [message["text"].strip()]
    if message["speaker"].lower() == ASSISTANT or message["origin"] in NOT_OWN_WORDS:
        return []
    return statements_in(message["text"])[:MAX_STATEMENTS]


def place(connection: sqlite3.Connection, message: sqlite3.Row) -> None:
    """A sitting is a stretch of one conversation with no long pause. A saved fact is one by itself."""
    moment = datetime.fromisoformat(message["at"]).timestamp()
    before = connection.execute(
        """SELECT sitting, place, moment, substr(text, 1, ?) AS text FROM messages
        CROSS JOIN places ON message = id WHERE conversation = ? AND id < ? ORDER BY id DESC LIMIT ?""",
        (
            OPENING_CHARACTERS,
            message["conversation"],
            message["id"],
            LOOK_BACK * (message["origin"] != SAVED),
        ),
    ).fetchall()
    sitting, number = message["id"], 0
    if before and abs(moment - before[0]["moment"]) < SITTING_GAP_SECONDS:
        sitting, number = before[0]["sitting"], before[0]["place"] + 1
    said_before = " ".join(row["text"] for row in before if row["sitting"] == sitting)
    connection.execute(
        "INSERT INTO places VALUES (?, ?, ?, ?, ?)",
        (message["id"], sitting, number, moment, traits_of(message["text"], said_before)),
    )


def add_passages(connection: sqlite3.Connection, message: sqlite3.Row, statements: list[str]) -> None:
    """Each statement is one, and the rest of the message another. It goes inside `passages.adding`."""
    speaker, rest, start = said_by(message["speaker"]), [], 0
    for statement in statements:
        found = message["text"].index(statement, start)
        rest.append(message["text"][start:found].strip())
        start = found + len(statement)
    rest.append(message["text"][start:].strip())
    passages.add_passages(connection, message["id"], statements, label=f"{speaker} {STATEMENT}")
    passages.add_passages(connection, message["id"], [" ".join(filter(None, rest))], label=speaker)


def reindex(connection: sqlite3.Connection, message_id: int) -> None:
    """After its text or its quotes have changed. A passage that is as before keeps its vector."""
    connection.execute("DELETE FROM passages WHERE document = ?", (message_id,))
    message = connection.execute("SELECT * FROM messages WHERE id = ?", (message_id,)).fetchone()
    label = f"{said_by(message['speaker'])} {STATEMENT} {FILED}"
    query = "SELECT text, subcategory FROM quotes WHERE message = ? AND subcategory != ''"
    with passages.adding(connection):
        add_passages(connection, message, statements_of(message))
        for text, subcategory in connection.execute(query, (message_id,)).fetchall():
            passages.add_passages(connection, message_id, [text], label=label, title=subcategory)
