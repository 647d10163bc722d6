import sqlite3
from contextlib import closing

import pytest

from tests.support.hearth import Session
from tests.support.scripted_ollama import says

PAGE = 4096


def wreck(database, name, leaf=None):
    """Overwrites the root page of that table or index, or one of its leaves."""
    with closing(sqlite3.connect(database)) as connection:
        query = "SELECT pageno FROM dbstat WHERE name = ? AND pagetype != 'overflow' ORDER BY path"
        pages = [row[0] for row in connection.execute(query, (name,))]
    with database.open("r+b") as file:
        file.seek((pages[0 if leaf is None else int(len(pages) * leaf)] - 1) * PAGE)
        file.write(b"\xff" * PAGE)


def found(hearth, service, query):
    return hearth.get(f"/v1/{service}/search", q=query)["items"][0]


@pytest.fixture
def hearth(hearth):
    hearth.post("/v1/memory", text="I am allergic to peanuts")
    hearth.post("/v1/kb/append", path="Garage.md", content="Pump the tyres.")
    hearth.settle()
    return hearth


@pytest.mark.parametrize("harm", [lambda data: b"", lambda data: b"\xff" * len(data)], ids=["cut", "garbled"])
def test_damaged_vectors_are_rebuilt(hearth, harm):
    hearth.stop()
    for file in filter(lambda path: path.is_file(), (hearth.home / "vectors").rglob("*")):
        file.write_bytes(harm(file.read_bytes()))
    hearth.start()
    found(hearth, "kb", "chain")
    hearth.settle()
    assert "will be rebuilt" in hearth.output
    assert found(hearth, "kb", "cycling")["path"] == "Garage.md"
    assert "peanuts" in found(hearth, "memory", "snack")["text"]


def test_damaged_keyword_indexes_are_named_and_rebuilt_with_nothing_lost(hearth):
    hearth.stop()
    for service in ("kb", "memory"):
        wreck(hearth.home / f"{service}.db", "passage_words_idx")
    hearth.start()
    for service in ("kb", "memory"):
        error = hearth.http.get(f"/v1/{service}/search?q=chain peanuts").json()["error"]
        assert f"{service}.db is damaged. Restart Hearth" in error["message"]

    hearth.restart().settle()
    assert hearth.output.count("rebuilt with nothing lost") == 2
    assert found(hearth, "kb", "tyres")["path"] == "Garage.md"
    assert "peanuts" in found(hearth, "memory", "snack")["text"]
    assert hearth.post("/v1/kb/undo")["undoes"]
    assert not hearth.get("/v1/modelmgr")["problems"]


def test_a_damaged_page_of_the_chats_costs_only_what_was_on_it(hearth, ollama):
    ollama.responders["test:1b"] = lambda _: says("Noted.")
    chats = [hearth.session() for _ in range(8)]
    for chat in chats * 3:
        chat.say("What is the weather like?")
    said = chats[0].messages()
    hearth.stop()
    wreck(hearth.home / "agent.db", "events", leaf=0.5)
    damaged = (hearth.home / "agent.db").read_bytes()
    assert "agent.db is damaged" in hearth.start().run("doctor").stdout

    hearth.restart()
    (notice,) = hearth.get("/v1/modelmgr")["problems"]
    assert "events" in notice
    (kept,) = hearth.home.glob("backups/agent-damaged-*.db")
    assert str(kept) in notice
    assert len(kept.read_bytes()) >= len(damaged)
    left = [Session(hearth, each["session_id"]) for each in hearth.get("/v1/agent/sessions")["items"]]
    assert sum(chat.messages() == said for chat in left) >= len(chats) - 2
    assert {chat.say("And now?").text for chat in left} == {"Noted."}
    kept.with_suffix(".txt").unlink()
    assert not hearth.get("/v1/modelmgr")["problems"]


def test_unreadable_databases_are_set_aside_as_they_are(hearth):
    hearth.stop()
    databases = list(hearth.home.glob("*.db"))
    for file in databases:
        file.write_bytes(file.stem.encode() * 1000)
    hearth.start().settle()
    assert len(hearth.get("/v1/modelmgr")["problems"]) == len(databases) == 5
    for file in databases:
        (kept,) = hearth.home.glob(f"backups/{file.stem}-damaged-*.db")
        assert kept.read_bytes() == file.stem.encode() * 1000
    assert found(hearth, "kb", "tyres")["path"] == "Garage.md"
