"""kb.db. The history, the jobs and the projects are truth. All else derives from the files."""

from hearth_common.jobs import store as jobs
from hearth_common.salvage import Mending
from hearth_common.search import passages

MIGRATIONS = [
    passages.SCHEMA_1
    + """
    CREATE TABLE notes (
        id INTEGER PRIMARY KEY,
        path TEXT NOT NULL UNIQUE,
        name TEXT NOT NULL,
        stamp TEXT NOT NULL,
        problem TEXT
    );
    CREATE INDEX notes_by_name ON notes (name);
    CREATE TABLE sections (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        note INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
        section_id TEXT NOT NULL,
        heading TEXT NOT NULL,
        summary TEXT NOT NULL
    );
    CREATE INDEX sections_by_note ON sections (note);
    CREATE TRIGGER section_removed AFTER DELETE ON sections BEGIN
        DELETE FROM passages WHERE document = old.id;
    END
    """,
    "DELETE FROM notes; DROP TABLE sections; DROP TABLE notes;"
    + passages.SCHEMA_2
    + f"""
    CREATE TABLE files (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        path TEXT NOT NULL UNIQUE,
        kind TEXT NOT NULL, -- note, attachment or skipped
        name TEXT NOT NULL, -- what a link to it is filed under
        folder TEXT NOT NULL, -- in lower case, ending in a slash
        stamp TEXT NOT NULL,
        modified REAL NOT NULL,
        private INTEGER NOT NULL,
        problem TEXT,
        tags TEXT NOT NULL DEFAULT '[]',
        aliases TEXT NOT NULL DEFAULT '[]',
        english INTEGER, -- null where there is too little text to tell
        first_passage INTEGER, -- its passages have every id from here to the last
        last_passage INTEGER
    );
    CREATE INDEX files_by_name ON files (name);
    CREATE VIRTUAL TABLE note_words USING fts5 (words, content = '', {passages.TOKENIZER});
    CREATE TABLE labels (
        kind TEXT NOT NULL, -- tag, alias or project
        key TEXT NOT NULL,
        file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
        PRIMARY KEY (kind, key, file)
    ) WITHOUT ROWID;
    CREATE INDEX labels_by_file ON labels (file);
    CREATE TABLE links (
        file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
        target TEXT NOT NULL,
        name TEXT NOT NULL,
        PRIMARY KEY (file, target)
    ) WITHOUT ROWID;
    CREATE INDEX links_by_name ON links (name);
    CREATE TABLE sections (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
        section_id TEXT NOT NULL,
        heading TEXT NOT NULL,
        level INTEGER NOT NULL,
        tokens INTEGER NOT NULL,
        opening TEXT NOT NULL,
        digest INTEGER -- of its text, if the opening is not all of it
    );
    CREATE INDEX sections_by_file ON sections (file);
    CREATE INDEX sections_by_digest ON sections (digest);
    CREATE TABLE summaries (digest INTEGER PRIMARY KEY, text TEXT NOT NULL, seconds REAL);
    CREATE TABLE switches (name TEXT PRIMARY KEY);

    CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        at TEXT NOT NULL,
        by TEXT NOT NULL,
        client TEXT,
        summary TEXT NOT NULL,
        path TEXT NOT NULL, -- where the note is now: later moves update it
        moved_from TEXT,
        new_folders TEXT NOT NULL,
        private INTEGER NOT NULL,
        undoes INTEGER,
        undone INTEGER NOT NULL DEFAULT 0,
        finished INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX changes_by_path ON changes (path);
    CREATE TABLE changed_files (
        change INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
        path TEXT NOT NULL,
        before TEXT, -- a version, or null for no file
        after TEXT
    );
    CREATE INDEX changed_files_by_change ON changed_files (change);
    CREATE TABLE versions (version TEXT PRIMARY KEY, deflated BLOB NOT NULL);
    -- Once a note has been private, its past stays so, even after the note is gone.
    CREATE TRIGGER found_private AFTER INSERT ON files WHEN new.private BEGIN
        UPDATE changes SET private = 1 WHERE path = new.path;
    END;

    CREATE TABLE projects (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        file TEXT NOT NULL UNIQUE,
        request TEXT NOT NULL,
        refresh INTEGER NOT NULL,
        written TEXT NOT NULL
    )
    """,
    passages.SCHEMA_3
    + jobs.SCHEMA_1
    + """
    CREATE TABLE refinements (
        job TEXT PRIMARY KEY REFERENCES jobs (id),
        instructions TEXT NOT NULL,
        private INTEGER NOT NULL,
        change INTEGER,
        diff TEXT,
        base BLOB NOT NULL,
        result BLOB
    );
    CREATE TABLE pieces (
        job TEXT NOT NULL REFERENCES jobs (id),
        number INTEGER NOT NULL,
        original TEXT NOT NULL,
        result TEXT,
        objection TEXT, -- to the model's last try
        PRIMARY KEY (job, number)
    );
    CREATE INDEX jobs_by_subject ON jobs (subject);
    CREATE TRIGGER refined_private AFTER INSERT ON files WHEN new.private BEGIN
        UPDATE refinements SET private = 1 WHERE job IN (SELECT id FROM jobs WHERE subject = new.path)
            OR change IN (SELECT id FROM changes WHERE path = new.path);
    END
    """,
    "CREATE TABLE chosen_vault (path TEXT NOT NULL, setting TEXT NOT NULL)",
]

# To an undo, a version that is lost would look like no file at all.
_DROP_BROKEN_CHANGES = """DELETE FROM changes WHERE id NOT IN (SELECT change FROM changed_files) OR id IN (
    SELECT change FROM changed_files
    WHERE (before NOT NULL AND before NOT IN (SELECT version FROM versions))
    OR (after NOT NULL AND after NOT IN (SELECT version FROM versions))
)"""

MENDING = Mending(
    derived=(*passages.DERIVED, "files", "labels", "links", "sections"),
    mend=lambda connection: connection.execute(_DROP_BROKEN_CHANGES),
)
