import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import quote

from tests.support.documents import pdf
from tests.support.hearth import wait_for
from tests.support.notes import refusal, snapshot, text_of, write


def route(path):
    return f"/v1/kb/notes/{quote(path, safe='').replace('.', '%2E')}"


def move(hearth, source, to):
    return hearth.http.post("/v1/kb/move", json={"from": source, "to": to})


def test_a_note_is_created_replaced_and_deleted_and_each_step_is_undone(hearth, vault):
    states = [snapshot(vault)]
    created = hearth.put(route("New/Idea.md"), content="Quokka")
    assert hearth.get("/v1/kb/search", q="quokka")["items"][0]["path"] == "New/Idea.md"
    states.append(snapshot(vault))
    hearth.put(route("New/Idea.md"), content="Wombat", version=created["version"])
    states.append(snapshot(vault))
    hearth.http.delete(route("New/Idea.md")).raise_for_status()
    assert not (vault / "New/Idea.md").exists()

    hearth.restart()
    changes = hearth.get("/v1/kb/history", path="New/Idea.md")["items"]
    assert [change["summary"].split()[0] for change in changes] == ["Deleted", "Rewrote", "Created"]
    assert hearth.get(f"/v1/kb/history/{changes[0]['id']}")["files"][0]["before"] == "Wombat"
    for state in reversed(states):
        undone = hearth.post("/v1/kb/undo")
        assert snapshot(vault) == state
    hearth.post("/v1/kb/undo", id=undone["change"])
    assert snapshot(vault) == states[1]


def test_a_write_over_a_version_that_was_not_read_is_refused(hearth, vault):
    version = hearth.get(route("Garage.md"))["version"]
    change = hearth.post("/v1/kb/append", path="Garage.md", content="Mine")["change"]
    (vault / "Garage.md").write_text("# Bicycle\nThe owner's edit")
    section = "/v1/kb/section?path=Garage.md&id=bicycle"
    for method, path, body in [
        ("PUT", route("Garage.md"), {"content": "x"}),
        ("PUT", route("Garage.md"), {"content": "x", "version": version}),
        ("PUT", route("Gone.md"), {"content": "x", "version": version}),
        ("PUT", section, {"content": "x"}),
        ("PUT", section, {"content": "x", "version": version}),
        ("DELETE", route("Garage.md"), {"version": version}),
        ("DELETE", f"{route('Garage.md')}?version={version}", None),
        ("POST", "/v1/kb/tags", {"path": "Garage", "add": ["x"], "version": version}),
        ("POST", "/v1/kb/undo", {"id": change}),
    ]:
        assert hearth.http.request(method, path, json=body).status_code == 409, (method, path, body)
    assert text_of(vault / "Garage.md") == "# Bicycle\nThe owner's edit"


def test_of_simultaneous_writers_all_appends_land_and_one_replacement_wins(hearth, vault):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: hearth.post("/v1/kb/append", path="Garage", content=f"- item {n}"), range(8)))
        assert text_of(vault / "Garage.md").count("- item") == 8
        body = {"version": hearth.get(route("Garage.md"))["version"]}
        replies = pool.map(
            lambda n: hearth.http.put(route("Garage.md"), json=body | {"content": f"{n}"}), range(8)
        )
        assert sorted(reply.status_code for reply in replies) == [200] + [409] * 7


def test_an_edit_changes_only_its_target(hearth, vault):
    head, tail = (
        "\ufeff---\r\nbad: [yaml # remark\r\n---\r\nLead  \r\n# Twice\r\none\r\n",
        "Last\r\n====\r\nend",
    )
    write(vault, {"Odd.md": f"{head}# Twice\r\ntwo\r\n\r\n{tail}"})
    (vault / "Odd.md").chmod(0o640)
    section = hearth.get("/v1/kb/section", path="Odd.md", id="twice~2")
    hearth.put("/v1/kb/section?path=Odd.md&id=twice~2", content="# Twice\nnew", version=section["version"])
    assert text_of(vault / "Odd.md") == f"{head}# Twice\r\nnew\r\n\r\n{tail}"
    assert stat.S_IMODE((vault / "Odd.md").stat().st_mode) == 0o640

    note = hearth.get(route("Odd.md"))
    unchanged = hearth.put(
        route("Odd.md"), content=note["content"].replace("\r\n", "\n"), version=note["version"]
    )
    assert (unchanged["change"], unchanged["version"]) == (None, note["version"])
    assert (
        "cannot be parsed"
        in refusal(hearth.http.post("/v1/kb/tags", json={"path": "Odd.md", "add": ["x"]}))[1]
    )


def test_names_are_kept_as_typed_and_none_collide(hearth, vault):
    names = ["Café au lait.md", "Cafe au lait.md", "日本.md", "中国.md", "a+b 100% C#?.md", "Заметки/Один.md"]
    for name in names:
        hearth.put(route(name), content=name)
    assert (
        [text_of(vault / name) for name in names]
        == [hearth.get(route(name))["content"] for name in names]
        == names
    )
    for twin in ("Cafe\u0301 au lait.md", "GARAGE.md"):
        assert hearth.http.put(route(twin), json={"content": "x"}).status_code == 409


def test_a_write_never_guesses_at_a_name(hearth, vault):
    for path, content in {"Daily/2023/01-05.md": "x", "Lang/C.md": "# C#\nx"}.items():
        version = hearth.put(route(path), content=content)["version"]
    for path in ("Daily/2024/01-05.md", "Lang/C++.md", "Work/Garage.md", "Garag"):
        assert hearth.http.post("/v1/kb/append", json={"path": path, "content": "y"}).status_code == 404, path
    reply = hearth.http.put(
        "/v1/kb/section", params={"path": "C", "id": "C++"}, json={"content": "y", "version": version}
    )
    assert reply.status_code == 404
    assert hearth.http.get("/v1/kb/outline", params={"path": "Daily/2024/01-05"}).status_code == 404


def test_no_write_leaves_the_vault_or_enters_canon(unstarted, vault, tmp_path):
    write(tmp_path, {"outside/Secret.md": "Outside", "vault/Reference/Rule.md": "Tabs, see [[Garage]]"})
    (vault / "Out").symlink_to(tmp_path / "outside")
    (vault / "Link.md").symlink_to(tmp_path / "outside/Secret.md")
    (vault / "Loop.md").symlink_to("Loop.md")
    (vault / "Locked.md").touch(0o444)
    hearth = unstarted.restart(canon=vault / "Reference")
    hearth.settle()
    before = snapshot(vault), snapshot(tmp_path / "outside")

    for path in [
        *(
            "../New.md",
            f"{tmp_path}/New.md",
            "Out/New.md",
            "Link.md",
            "Loop.md",
            ".obsidian/x.md",
            "a//b.md",
            "a\\..\\b.md",
        ),
        *("x.sh", "a\0.md", "n" * 300 + ".md", "Garage.md/x.md", "_Hearth/Index.md"),
        *("canon:Rule.md", "canon:New.md", "Reference/Rule.md", "Reference/New.md"),
    ]:
        for reply in (hearth.http.put(route(path), json={"content": "x"}), hearth.http.delete(route(path))):
            assert 400 <= reply.status_code < 500, path
        assert path == "x.sh" or 400 <= move(hearth, "Garage.md", path).status_code < 500, path
    assert refusal(hearth.http.post("/v1/kb/append", json={"path": "Rule", "content": "x"}))[0] == 403
    assert (
        "read-only" in refusal(hearth.http.post("/v1/kb/append", json={"path": "Locked", "content": "x"}))[1]
    )
    assert (snapshot(vault), snapshot(tmp_path / "outside")) == before
    assert hearth.get("/v1/kb/history")["items"] == []

    assert [hit["path"] for hit in hearth.get("/v1/kb/search", q="tabs", mode="keywords")["items"]] == [
        "canon:Rule.md"
    ]
    move(hearth, "Garage.md", "Shed.md").raise_for_status()
    assert text_of(vault / "Reference/Rule.md") == "Tabs, see [[Garage]]"


LINKS = """\
---
up: '[[{wiki_in_yaml}]]'
---
[[{wiki}]] [[{wiki}#Part|label]] ![[{wiki}#^id]] [[{full}]] | [[{wiki}\\|cell]] | [[Nick]]
[text]({relative}#Part "title") [[B/Old]] [[Old age]]
`[[Old]]`

```
[[Old]] [text](Old.md)
```
"""


def test_links_follow_a_move_and_one_undo_restores_all(hearth, vault):
    files = {
        "A/Old.md": "---\naliases: [Nick]\n---\n# Part\n"
        "[pic](img/p.png) [[#Part]] [[Old]] [up](../Garage.md) [[Twin]] ^id",
        "A/Links.md": LINKS.format(wiki="old", wiki_in_yaml="Old", full="A/Old", relative="Old.md").replace(
            "\n", "\r\n"
        ),
        "Board.canvas": '{"nodes":[{"file":"A/Old.md"}]}',
        **dict.fromkeys(["B/Old.md", "A/img/p.png", "A/Twin.md", "C/Twin.md"], ""),
    }
    write(vault, files)
    before, inode = snapshot(vault), (vault / "A/Links.md").stat().st_ino

    move(hearth, "A/Old.md", "C/D/Ana's café").raise_for_status()
    expected = LINKS.format(
        wiki="Ana's café",
        wiki_in_yaml="Ana''s café",
        full="C/D/Ana's café",
        relative="../C/D/Ana's%20café.md",
    )
    assert text_of(vault / "A/Links.md") == expected.replace("\n", "\r\n")
    assert text_of(vault / "C/D/Ana's café.md").endswith(
        "[pic](../../A/img/p.png) [[#Part]] [[Ana's café]] [up](../../Garage.md) [[Twin]] ^id"
    )
    assert "C/D/Ana's café.md" in text_of(vault / "Board.canvas")
    assert (vault / "A/Links.md").stat().st_ino != inode  # replaced whole, never written in place

    hearth.post("/v1/kb/undo")
    assert snapshot(vault) == before


def test_a_move_captures_no_link_and_replaces_no_note(hearth, vault):
    write(vault, {"Menu.md": "[[Sourdough]]"})
    assert move(hearth, "Garage.md", "Menu.md").status_code == 409
    move(hearth, "Garage.md", "Sourdough.md").raise_for_status()
    assert text_of(vault / "Menu.md") == "[[Kitchen/Sourdough]]"
    assert move(hearth, "Menu.md", "Kitchen/").json()["path"] == "Kitchen/Menu.md"
    assert move(hearth, "Kitchen/Menu.md", "Kitchen/MENU.md").status_code == 200


def test_a_move_that_fails_or_is_cut_off_halfway_is_taken_back(hearth, vault):
    write(vault, {"A.md": "[[Garage]]", "Z.md": "[[Garage]]"})
    before = snapshot(vault)
    (vault / "Z.md").chmod(0o444)
    assert "Z.md cannot be written" in refusal(move(hearth, "Garage.md", "New/Shed.md"))[1]
    assert snapshot(vault) == before

    (vault / "Z.md").chmod(0o644)
    move(hearth, "Garage.md", "Shed.md").raise_for_status()
    hearth.kill()
    write(vault, {"Z.md": "[[Garage]]"})
    with closing(sqlite3.connect(hearth.home / "kb.db")) as database, database:
        database.execute("UPDATE changes SET finished = 0")
    hearth.start()
    assert snapshot(vault) == before


def test_the_index_note_and_log_are_kept_in_hearths_own_folder(unstarted, vault):
    write(vault, {"index.md": "Mine", "_Hearth/Log.md": "Also mine"})
    hearth, index, log = unstarted.start(), vault / "_Hearth/Index.md", vault / "_Hearth/Log.md"
    wait_for(lambda: "[[Kitchen/Sourdough|Sourdough]] `#cooking`" in text_of(index))
    assert "left alone" in wait_for(lambda: hearth.get("/v1/kb/status")["notices"])[0]
    assert (text_of(vault / "index.md"), text_of(log)) == ("Mine", "Also mine")

    log.unlink()
    index.write_text(f"My remark\n{text_of(index)}")
    hearth.put(route("New #1.md"), content="x")
    wait_for(lambda: "owner: Created New \\#1.md" in text_of(log))
    assert text_of(index).startswith("My remark\n")
    assert "(New%20%231.md)" in text_of(index)
    assert hearth.get("/v1/kb/status")["total"] == 4


def test_with_the_index_note_off_nothing_appears_in_the_vault(unstarted, vault):
    unstarted.restart(index_note=False).put(route("Diary.md"), content="#private")
    assert not (vault / "_Hearth").exists()


def test_a_document_becomes_a_note_that_names_its_source_and_pages(hearth, tmp_path):
    write(
        tmp_path,
        {"Lease: flat.pdf": pdf("The rent is due monthly.", "No quokkas are allowed."), "x.exe": "MZ"},
    )
    added = hearth.run("kb", "add", "Lease: flat.pdf", "x.exe", "Lease: flat.pdf")
    assert added.stdout == "Created Imports/Lease flat.md\nCreated Imports/Lease flat 2.md\n"
    assert (added.returncode, "x.exe" in added.stderr) == (1, True)
    assert hearth.get(route("Imports/Lease flat.md"))["properties"] == {
        "source": "Lease: flat.pdf",
        "pages": "2",
    }
    assert hearth.get("/v1/kb/search", q="quokkas")["items"][0]["heading"] == "Page 2"
    assert hearth.run("kb", "undo").stdout == "Undid: Created Imports/Lease flat 2.md\n"
    assert "(undone)" in hearth.run("kb", "history").stdout
