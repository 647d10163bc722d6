from pathlib import Path

from tests.support.hearth import wait_for


def paths(hearth):
    return [note["path"] for note in hearth.get("/v1/kb/notes")["items"]]


def test_a_chosen_vault_is_indexed_and_watched_and_lasts_until_the_setting_changes(hearth, vault, tmp_path):
    (other := tmp_path / "Other notes").mkdir()
    (other / "Garage.md").write_text("A canoe")
    for refused in ("/", Path.home(), tmp_path, hearth.home / "canon", other / "Garage.md", "notes", "\0"):
        assert hearth.http.put("/v1/kb/vault", json={"path": str(refused)}).status_code == 400
    assert hearth.get("/v1/agent/folders", start=f"{tmp_path}/ot")["items"] == [str(other)]
    assert hearth.get("/v1/agent/folders", start=f"{hearth.home}/")["items"] == []

    hearth.put("/v1/kb/vault", path=f'"{other}"')
    wait_for(lambda: paths(hearth) == ["Garage.md"])
    assert hearth.get("/v1/kb/search", q="canoe")["items"][0]["summary"] == "A canoe"
    (other / "New.md").write_text("Later")
    wait_for(lambda: "New.md" in paths(hearth))
    assert hearth.restart().get("/v1/kb/vault")["path"] == str(other)
    assert "Oil the chain" in (vault / "Garage.md").read_text()
    assert hearth.restart(vault=vault / "Kitchen").get("/v1/kb/vault")["path"] == str(vault / "Kitchen")
