"""The memory database. `messages`, `facts`, `quotes` and the entities are truth; the rest is derived."""

import sqlite3

from hearth_common.salvage import Mending
from hearth_common.search import passages
from hearth_memory import indexing

MIGRATIONS = [
    passages.SCHEMA_1
    + """
    CREATE TABLE messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        conversation TEXT NOT NULL,
        source_id TEXT NOT NULL,
        speaker TEXT NOT NULL,
        origin TEXT NOT NULL,
        text TEXT NOT NULL,
        at TEXT NOT NULL,
        UNIQUE (conversation, source_id)
    );
    CREATE TRIGGER message_removed AFTER DELETE ON messages BEGIN
        DELETE FROM passages WHERE document = old.id;
    END
    """,
    passages.SCHEMA_2
    + """
    ALTER TABLE messages ADD COLUMN private INTEGER NOT NULL DEFAULT 0;
    UPDATE messages SET private = 1 WHERE origin = 'model'
    """,
    passages.SCHEMA_3,
    """
    DELETE FROM passages;
    ALTER TABLE vectors ADD COLUMN words BLOB;
    -- What the model forgot in one call shares a number, and comes back together.
    ALTER TABLE messages ADD COLUMN forgetting INTEGER;
    CREATE INDEX messages_by_conversation ON messages (conversation);
    CREATE INDEX messages_by_speaker ON messages (speaker COLLATE NOCASE);
    CREATE INDEX messages_forgotten ON messages (forgetting) WHERE forgetting NOT NULL;
    -- Where and when a message was said, and what its wording shows. See traits.py.
    CREATE TABLE places (
        message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
        sitting INTEGER NOT NULL,
        place INTEGER NOT NULL,
        moment REAL NOT NULL,
        traits BLOB NOT NULL
    );
    CREATE INDEX places_in_order ON places (sitting, place);
    CREATE INDEX places_by_moment ON places (moment);

    -- A fact has no words of its own. It has its quotes, and goes when the last of them does.
    CREATE TABLE facts (
        id INTEGER PRIMARY KEY,
        saved INTEGER NOT NULL DEFAULT 0,
        pinned INTEGER NOT NULL DEFAULT 0,
        archived INTEGER NOT NULL DEFAULT 0,
        replaced_by INTEGER,
        forgetting INTEGER
    );
    CREATE INDEX facts_by_successor ON facts (replaced_by) WHERE replaced_by NOT NULL;
    CREATE INDEX facts_pinned ON facts (pinned) WHERE pinned;
    CREATE TABLE quotes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        fact INTEGER NOT NULL REFERENCES facts,
        message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
        text TEXT NOT NULL,
        wording INTEGER NOT NULL, -- equal for a repeat
        category TEXT,
        subcategory TEXT,
        compared INTEGER NOT NULL DEFAULT 0,
        UNIQUE (message, wording)
    );
    CREATE INDEX quotes_by_fact ON quotes (fact);
    CREATE INDEX quotes_by_wording ON quotes (wording);
    CREATE INDEX quotes_to_compare ON quotes (id) WHERE NOT compared AND category NOT NULL;
    CREATE TRIGGER quote_removed AFTER DELETE ON quotes BEGIN
        DELETE FROM facts WHERE id = old.fact AND NOT EXISTS (SELECT 1 FROM quotes WHERE fact = old.fact);
    END;
    CREATE TRIGGER fact_removed AFTER DELETE ON facts BEGIN
        UPDATE facts SET replaced_by = old.replaced_by WHERE replaced_by = old.id;
    END;
    -- The owner's messages that the model has yet to read: `wanted` is 1 for a chat, 2 for an import.
    CREATE TABLE unread (message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE, wanted INTEGER);
    CREATE INDEX unread_in_order ON unread (wanted);
    CREATE TABLE reading_time (messages INTEGER NOT NULL, seconds REAL NOT NULL);
    INSERT INTO reading_time VALUES (0, 0);

    CREATE TABLE entities (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, kind TEXT NOT NULL);
    CREATE TABLE aliases (
        entity INTEGER NOT NULL REFERENCES entities ON DELETE CASCADE,
        name TEXT NOT NULL,
        terms TEXT NOT NULL,
        quote INTEGER REFERENCES quotes ON DELETE CASCADE, -- where the owner gave it
        PRIMARY KEY (terms, entity)
    );
    CREATE INDEX aliases_by_entity ON aliases (entity);
    CREATE INDEX aliases_by_quote ON aliases (quote);
    CREATE TABLE mentions (
        quote INTEGER NOT NULL REFERENCES quotes ON DELETE CASCADE,
        entity INTEGER NOT NULL REFERENCES entities ON DELETE CASCADE,
        by_name INTEGER NOT NULL,
        PRIMARY KEY (quote, entity)
    );
    CREATE INDEX mentions_by_entity ON mentions (entity);
    CREATE TRIGGER mention_removed AFTER DELETE ON mentions WHEN old.by_name BEGIN
        DELETE FROM entities WHERE id = old.entity
        AND NOT EXISTS (SELECT 1 FROM mentions WHERE entity = old.entity AND by_name);
    END;

    -- What the agent has yet to take out of its logs.
    CREATE TABLE erasures (number INTEGER PRIMARY KEY AUTOINCREMENT, erasure TEXT NOT NULL);
    -- A row means that deleted text may still be in the keyword index, the vectors or the log.
    CREATE TABLE scrubs (number INTEGER PRIMARY KEY AUTOINCREMENT);

    CREATE VIEW message_rows AS SELECT
        id, 'message' AS kind, text, at, source_id, conversation, speaker, origin, private, id AS message_id,
        iif(forgetting, 'forgotten', 'live') AS state
    FROM messages;
    CREATE VIEW fact_states AS SELECT *, CASE
        WHEN forgetting THEN 'forgotten' WHEN replaced_by THEN 'replaced' WHEN archived THEN 'archived'
        ELSE 'live' END AS state
    FROM facts;
    CREATE VIEW live_aliases AS SELECT * FROM aliases WHERE quote IS NULL OR EXISTS (
        SELECT 1 FROM quotes CROSS JOIN fact_states ON fact_states.id = fact
        WHERE quotes.id = quote AND state IN ('live', 'archived')
    );
    -- Of several wordings, the fullest stands for the fact.
    CREATE VIEW fact_rows AS SELECT
        facts.id, 'fact' AS kind, quotes.text, source_id, conversation, speaker, origin, private,
        message AS message_id, state, category, subcategory, pinned, saved, replaced_by, (
            SELECT at FROM quotes CROSS JOIN places USING (message)
            CROSS JOIN messages ON messages.id = message WHERE fact = facts.id ORDER BY moment DESC LIMIT 1
        ) AS at
    FROM fact_states AS facts
    CROSS JOIN quotes ON quotes.id = (
        SELECT id FROM quotes WHERE fact = facts.id ORDER BY length(text) DESC, id LIMIT 1
    )
    CROSS JOIN messages ON messages.id = message
    """,
]


def _mend(connection: sqlite3.Connection) -> None:
    connection.execute("DELETE FROM facts WHERE id NOT IN (SELECT fact FROM quotes)")
    connection.execute("UPDATE facts SET replaced_by = NULL WHERE replaced_by NOT IN (SELECT id FROM facts)")
    for message in connection.execute("SELECT * FROM messages ORDER BY id"):
        indexing.place(connection, message)
        indexing.reindex(connection, message["id"])


MENDING = Mending(derived=(*passages.DERIVED, "places", "reading_time"), mend=_mend)
