import io
import json
import stat
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.hearth import Hearth, Session
from tests.support.scripted_ollama import says
from tests.support.work import tree


@pytest.fixture
def elsewhere(tmp_path, ollama):
    with Hearth(
        tmp_path / "other",
        ollama_url=ollama.url,
        chat_model="test:1b",
        turn_policy="native",
        embed_model="ollama:embed",
    ) as other:
        yield other


def test_a_backup_of_a_busy_hearth_opens_on_another_machine(hearth, ollama, vault, elsewhere):
    ollama.will(says("Noted."))
    session = hearth.session()
    session.say("I am allergic to peanuts")
    hearth.post("/v1/schedules", prompt="Remind me to bake", when="daily")
    (vault / "outside").symlink_to("/nowhere")
    with ThreadPoolExecutor() as pool:
        made = pool.submit(hearth.run, "backup")
        while not made.done():
            hearth.post("/v1/memory/import", messages=[])
            hearth.session()
    file = hearth.folder / made.result().stdout.strip()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "Stop it first" in hearth.run("restore", file).stderr

    elsewhere.start().post("/v1/memory", text="This was here before")
    elsewhere.stop()
    assert "Left out vault/outside" in elsewhere.run("restore", file).stderr
    assert list(elsewhere.home.glob("before-restore-*/memory.db"))
    elsewhere.start().settle()
    assert Session(elsewhere, session.id).messages() == session.messages()
    assert "peanuts" in elsewhere.get("/v1/memory/search", q="snack")["items"][0]["text"]
    assert elsewhere.get("/v1/kb/search", q="bicycle")["items"][0]["path"] == "Garage.md"
    assert len(elsewhere.get("/v1/schedules")["items"]) == 1

    hearth.stop()
    (vault / "Garage.md").write_text("Newer")
    assert "stays as it is" in hearth.run("restore", file).stderr
    assert (vault / "Garage.md").read_text() == "Newer"


def test_a_damaged_or_newer_backup_changes_nothing(hearth, tmp_path):
    whole = hearth.http.get("/v1/backup").content
    hearth.stop()
    (hearth.home / "address").unlink()
    before, newer = tree(hearth.home), io.BytesIO()
    with tarfile.open(fileobj=newer, mode="w:gz") as archive:
        (entry := tarfile.TarInfo("hearth-backup.json")).size = len(
            manifest := json.dumps({"version": 2}).encode()
        )
        archive.addfile(entry, io.BytesIO(manifest))
    for content, cause in [
        (whole[:-6], "whole backup"),
        (b"Dear diary", "whole backup"),
        (newer.getvalue(), "newer Hearth"),
    ]:
        Path(file := tmp_path / "backup").write_bytes(content)
        assert cause in hearth.run("restore", file).stderr
        assert tree(hearth.home) == before
