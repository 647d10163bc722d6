"""Each folder here holds what one release stored, and what its API showed of that. See record.py."""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.formats.record import SETTINGS
from tests.support.hearth import Hearth, Session
from tests.support.notes import text_of
from tests.support.scripted_ollama import says

RECORDINGS = sorted(file.parent for file in Path(__file__).parent.glob("*/seen.json"))


def lacking(now, then, where=""):
    """A later release may add fields."""
    if isinstance(then, dict):
        return [each for key in then for each in lacking(now.get(key), then[key], f"{where} {key}")]
    if isinstance(then, list) and len(now) == len(then):
        return [each for pair in zip(now, then, strict=True) for each in lacking(*pair, where)]
    return [] if now == then else [f"{where}: {then} became {now}"]


def versions_in(home):
    found = {}
    for file in home.glob("*.db"):
        with closing(sqlite3.connect(file)) as database:
            found[file.stem] = database.execute("PRAGMA user_version").fetchone()[0]
    return found


@pytest.fixture
def empty(tmp_path, ollama):
    ollama.responders["test:1b"] = lambda _: says("Hello.")
    with Hearth(tmp_path, ollama_url=ollama.url, **SETTINGS) as hearth:
        yield hearth


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda folder: folder.name)
def test_its_data_opens_whole(empty, recording):
    assert empty.run("restore", recording / "backup.tar.gz").returncode == 0
    hearth, seen = empty.start(), json.loads((recording / "seen.json").read_bytes())
    hearth.settle()
    assert lacking({route: hearth.get(route) for route in seen}, seen) == []
    assert "peanuts" in hearth.get("/v1/memory/search", q="snack")["items"][0]["text"]
    assert [each["value"] for each in hearth.get("/v1/settings")["items"] if each["name"] == "num_ctx"] == [
        4096
    ]
    hearth.post("/v1/kb/undo", path="Garage.md")
    assert text_of(hearth.home / "vault/Garage.md") == "# Bicycle\nOil the chain.\n"
    for each in seen["/v1/agent/sessions"]["items"]:
        assert Session(hearth, each["session_id"]).say("Hi", plan=False).text == "Hello."


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda folder: folder.name)
def test_its_exports_are_imported(empty, recording):
    hearth, seen = empty.start(), json.loads((recording / "seen.json").read_bytes())
    chat = hearth.run("sessions", "import", recording / "chat.jsonl").stdout.strip()
    assert Session(hearth, chat).messages() == [("user", "Go on"), ("assistant", "Done.")]
    hearth.run("memory", "import", recording / "memory.json")
    assert {(each["text"], each["state"]) for each in hearth.get("/v1/memory")["items"]} == {
        (each["text"], each["state"]) for each in seen["/v1/memory"]["items"]
    }


def test_the_present_formats_have_a_recording(empty, tmp_path):
    for recording in RECORDINGS:
        with tarfile.open(recording / "backup.tar.gz") as archive:
            archive.extractall(tmp_path / recording.name, filter="data")
    empty.start().stop()
    assert versions_in(empty.home) in [versions_in(tmp_path / each.name / "home") for each in RECORDINGS]
