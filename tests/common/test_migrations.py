import sqlite3
from contextlib import closing
from pathlib import Path

from hearth_agent.schema import MIGRATIONS as AGENT
from hearth_common.database import Database
from hearth_gateway.schema import MIGRATIONS as GATEWAY
from hearth_kb.schema import MIGRATIONS as KB
from hearth_memory.schema import MIGRATIONS as MEMORY
from tests.support.hearth import Session
from tests.support.scripted_ollama import says

AT = "2026-01-01T00:00:00+00:00"
VERSION_1 = {
    "gateway.db": (GATEWAY, ""),
    "kb.db": (KB, "INSERT INTO notes VALUES (1, 'Garage.md', 'garage', 'stamp', NULL)"),
    "memory.db": (
        MEMORY,
        f"""INSERT INTO messages VALUES (1, 'c', 'm1', 'user', 'typed', '東京に住んでいます', '{AT}'),
            (2, 'c', 'm2', 'assistant', 'model', 'A reply', '{AT}'),
            (3, '', 'm3', 'user', 'saved', 'My locker is 42', '{AT}');
        INSERT INTO passages VALUES (1, 1, '', '東京に住んでいます', 1)""",
    ),
    "agent.db": (
        AGENT,
        f"""INSERT INTO sessions VALUES ('old', 'Old', '{AT}', '{AT}', 0);
        INSERT INTO events VALUES ('old', 1, '{AT}', 'session_started',
            '{{"type": "session_started", "system": "Be kind.", "tools": [], "max_iterations": 12}}')""",
    ),
}


def test_data_in_format_version_1_opens_whole(unstarted, ollama):
    for name, (migrations, rows) in VERSION_1.items():
        Database(unstarted.home / name, migrations[:1]).close()
        with closing(sqlite3.connect(unstarted.home / name)) as database:
            database.executescript(rows)
    hearth = unstarted.start()
    hearth.settle()

    assert hearth.get("/v1/memory/search", q="東京")["items"][0]["source_id"] == "m1"
    assert [item["source_id"] for item in hearth.client("memory").get("/v1/memory")["items"]] == ["m3", "m1"]
    assert [hearth.get("/v1/memory/3")[name] for name in ("kind", "saved")] == ["fact", True]
    assert hearth.get("/v1/kb/search", q="chain")["items"][0]["path"] == "Garage.md"
    ollama.will(says("Hello."))
    assert Session(hearth, "old").say("Hi").text == "Hello."
    assert ollama.chats[0]["messages"][0]["content"] == "Be kind."

    erased = hearth.post("/v1/memory/erase", id=3)
    assert [Path(each).name for each in erased["backups"]] == ["agent-version-1.db", "memory-version-1.db"]
    assert b"My locker is 42" in Path(erased["backups"][1]).read_bytes()
    assert hearth.post("/v1/memory/erase", id=hearth.post("/v1/memory", text="New")["id"])["backups"] == []
