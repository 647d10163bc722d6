import os
import threading
from contextlib import suppress

from tests.support.hearth import Turn, until, wait_for
from tests.support.isolation import isolated, mount
from tests.support.notes import refusal, snapshot, text_of, write
from tests.support.scripted_ollama import calls, says, text


def fill(folder):
    with (folder / "filler").open("wb", buffering=0) as filler, suppress(OSError):
        while True:
            filler.write(bytes(2**20))


def finds(hearth, query):
    return [hit["path"] for hit in hearth.get("/v1/kb/search", q=query)["items"]]


@isolated
def test_a_full_disk_is_named_and_all_goes_on_once_there_is_room(unstarted, ollama, tmp_path):
    (disk := unstarted.home).mkdir()
    mount("-t", "tmpfs", "-o", "size=120m", "disk", disk)
    write(vault := disk / "vault", {"Garage.md": "Oil the chain."})
    hearth = unstarted.restart(vault=vault)
    hearth.post("/v1/memory", text="My locker is 42")
    hearth.settle()
    session, gate = hearth.session(), threading.Event()
    ollama.will([*text("Let me"), gate, *text(*[" look"] * 2000), *calls("list_notes")], says("Here."))

    with session.stream("What is in the garage?") as events:
        until(events, "text_delta")
        fill(disk)
        gate.set()
        assert "is full" in Turn(events).one("error")["message"]
    large = "word " * 30_000
    for reply in (
        hearth.http.post("/v1/memory", json={"text": large}),
        hearth.http.post("/v1/kb/append", json={"path": "Garage.md", "content": large}),
        hearth.http.post(f"{session.path}/chat", json={"content": large}),
    ):
        assert (reply.status_code, reply.json()["error"]["code"]) == (507, "disk_full")
    assert snapshot(vault) == {"Garage.md": b"Oil the chain."}
    assert hearth.get("/v1/memory/search", q="locker")["items"]
    assert "Make room" in hearth.run("doctor").stdout

    os.truncate(disk / "filler", (disk / "filler").stat().st_size - 2**21)
    hearth.put("/v1/kb/notes/Loaf.md", content="Bake it.")
    wait_for(lambda: "nearly full" in (hearth.get("/v1/kb/status")["problem"] or ""))
    (disk / "filler").unlink()
    assert session.say("Well?").text == "Here."
    hearth.settle()
    assert finds(hearth, "sourdough")[0] == "Loaf.md"
    hearth.restart()
    assert [event.data["code"] for event in session.events_after(0) if event.name == "error"] == ["disk_full"]


@isolated
def test_a_vault_that_is_read_only_or_full_is_named_and_left_whole(unstarted, tmp_path):
    (vault := tmp_path / "drive").mkdir()
    mount("-t", "tmpfs", "-o", "size=1m", "drive", vault)
    write(vault, {"Garage.md": "Oil the chain."})
    hearth = unstarted.restart(vault=vault, index_note=False)

    def append():
        return hearth.http.post("/v1/kb/append", json={"path": "Garage.md", "content": "Pump the tyres."})

    mount("-o", "remount,bind,ro", vault)
    assert refusal(append()) == (
        409,
        "Garage.md cannot be written: Read-only file system. Nothing was changed.",
    )
    assert finds(hearth, "chain") == ["Garage.md"]
    mount("-o", "remount,bind,rw", vault)
    fill(vault)
    assert "No space left" in refusal(append())[1]
    (vault / "filler").unlink()
    assert snapshot(vault) == {"Garage.md": b"Oil the chain."}
    append().raise_for_status()
    assert len(hearth.get("/v1/kb/history")["items"]) == 1


def test_a_vault_that_vanishes_is_named_and_followed_when_it_is_back(hearth, vault, ollama):
    away, embedded = vault.rename(vault.with_name("away")), len(ollama.embedded)
    wait_for(lambda: "is not a folder" in (hearth.get("/v1/kb/status")["problem"] or ""))
    assert "HEARTH_VAULT" in refusal(hearth.http.put("/v1/kb/notes/New.md", json={"content": "x"}))[1]
    ollama.will(says("Still here."))
    assert hearth.session().say("How do I look after my bicycle?").text == "Still here."
    assert not vault.exists()

    write(away, {"Shed.md": "The rake."})
    away.rename(vault)
    wait_for(lambda: finds(hearth, "rake")[:1] == ["Shed.md"] and not hearth.get("/v1/kb/status")["problem"])
    hearth.put("/v1/kb/notes/New.md", content="x")
    assert text_of(vault / "New.md") == "x"
    assert not any("Oil the chain" in each for each in ollama.embedded[embedded:])
