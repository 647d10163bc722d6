"""Everything that is private here holds the word in SECRET, and no client may ever be shown it."""

import json

import pytest

from tests.support.hearth import wait_for
from tests.support.notes import refusal, text_of, write
from tests.support.scripted_ollama import calls, says

SECRET = "zanzibar"
PRIVATE = {
    "Zanzibar/Zanzibar plan.md": "---\ntags: [Secret/zanzibar, cooking]\naliases: [Getaway]\n---\n"
    "# Zanzibar bicycle\nOil the chain in Zanzibar. [[Garage]] ![[zanzibar.png]] <img src='both.png'>",
    "Board.canvas": "Zanzibar",
    "Broken zanzibar.md": "---\ntags: [cooking\n---\nZanzibar bread",
    "Latin zanzibar.md": "Zanzibar café".encode("latin-1"),
    "zanzibar.png": b"zanzibar",
    "both.png": b"zanzibar",
}
PUBLIC = {
    "Host.md": "#cooking\n![[Getaway]] ![[both.png]] ![[open.png]] [[Board.canvas]]",
    "open.png": b"open",
}
READS = [
    *(f"/v1/kb/{name}" for name in ("status", "notes", "tags", "attachments", "history")),
    *(
        f"/v1/kb/notes/{path}"
        for path in ("Garage.md", "Host.md", "_Hearth/Index.md", "_Hearth/Log.md", *PRIVATE)
    ),
    *(f"/v1/kb/attachments/{path}" for path in (*PRIVATE, "open.png")),
    *(f"/v1/kb/outline?path={name}" for name in ("Getaway", "plan", "Zanzibar plam", "Latin zanzibar.md")),
    *(
        f"/v1/kb/search?q={query}"
        for query in ("zanzibar", "chain&limit=1", "oil&tag=secret", "oil&folder=Zanzibar")
    ),
    "/v1/kb/notes?tag=cooking&limit=2",
    "/v1/kb/backlinks?path=Garage",
    "/v1/kb/section?path=Host&id=intro&reading=true",
]


@pytest.fixture
def secretive(unstarted, vault):
    write(vault, PRIVATE | PUBLIC)
    unstarted.start().settle()
    return unstarted


def test_to_a_client_a_private_note_is_like_one_that_is_not_there(secretive, vault):
    def answers():
        wait_for(lambda: text_of(vault / "_Hearth/Log.md"))
        replies = {path: client.http.get(path) for path in READS}
        replies["bridge"] = client.http.post("/v1/kb/claude-md", json={"project": "cooking"})
        return {path: (reply.status_code, reply.text) for path, reply in replies.items()}

    client = secretive.client("notes:write")
    secretive.post("/v1/kb/append", path="Getaway", content="More")
    with_them = answers()
    assert "Zanzibar" in secretive.get("/v1/kb/section", path="Host", id="intro", reading=True)["content"]
    assert with_them["/v1/kb/attachments/open.png"] == (200, "open")
    assert [
        path for path, (status, text) in with_them.items() if status == 200 and SECRET in text.lower()
    ] == []

    for path in PRIVATE:
        (vault / path).unlink()
    wait_for(lambda: secretive.get("/v1/kb/status")["total"] == 3)
    secretive.settle()
    without_them = answers()
    del with_them["bridge"], without_them["bridge"]  # it blanks the name in a link to a private note
    assert with_them == without_them


def test_a_note_is_hidden_the_moment_it_becomes_private_and_so_is_its_past(hearth, vault):
    client = hearth.client("notes:write")
    change = client.put("/v1/kb/notes/Zanzibar.md", content="Quokka")["change"]
    client.post("/v1/kb/move", **{"from": "Zanzibar.md", "to": "Trip.md"})
    wait_for(lambda: "Zanzibar" in text_of(vault / "_Hearth/Log.md"))

    (vault / "Trip.md").write_text("Quokka #private")
    assert client.get("/v1/kb/search", q="quokka")["items"] == []
    assert "Trip" not in client.http.get("/v1/kb/notes").text
    wait_for(lambda: "Zanzibar" not in text_of(vault / "_Hearth/Log.md"), 2)
    assert "Trip" not in text_of(vault / "_Hearth/Index.md")
    (vault / "Trip.md").unlink()
    assert client.get("/v1/kb/history")["items"] == []
    assert client.http.post("/v1/kb/undo", json={"id": change}).status_code == 404


def test_a_client_cannot_change_a_private_note_but_its_links_follow_a_move(secretive, vault):
    client, path = secretive.client("notes:write"), "Zanzibar/Zanzibar plan.md"
    version = secretive.get(f"/v1/kb/notes/{path}")["version"]
    for reply in (
        client.http.put(f"/v1/kb/notes/{path}", json={"content": "x"}),
        client.http.put(f"/v1/kb/notes/{path}", json={"content": "x", "version": version}),
        client.http.delete(f"/v1/kb/notes/{path}"),
        client.http.post("/v1/kb/tags", json={"path": path, "remove": ["secret/zanzibar"]}),
        client.http.post("/v1/kb/move", json={"from": "Host.md", "to": path}),
        client.http.post("/v1/kb/move", json={"from": "Host.md", "to": "Zanzibar plan"}),
    ):
        assert reply.status_code in (404, 409)
    assert text_of(vault / path) == PRIVATE[path]

    moved = client.post("/v1/kb/move", **{"from": "Garage.md", "to": "Shed.md"})
    assert "[[Shed]]" in text_of(vault / path)
    write(vault, {path: "#private Edited"})
    seen = [moved, client.get(f"/v1/kb/history/{moved['change']}"), refusal(client.http.post("/v1/kb/undo"))]
    assert SECRET not in json.dumps(seen).lower()


def test_a_clients_chat_and_memory_hold_nothing_from_a_private_note(secretive, ollama):
    owners = secretive.session()
    ollama.will(says("Noted."), calls("read_knowledge_section", path="Getaway", section="Zanzibar bicycle"))
    ollama.will(says("Oil your bicycle chain in Zanzibar."), says("Fine."))
    for words in ("I am allergic to peanuts.", "Read my getaway", "So my bicycle goes to Zanzibar."):
        owners.say(words)
    wait_for(lambda: secretive.get("/v1/memory/status") == {"total": 6, "pending": 0, "problem": None})

    client, sent_before = secretive.client("chat", "memory"), len(ollama.chats)
    assert client.get("/v1/memory/status")["total"] == 2
    seen = [client.get("/v1/memory"), client.get("/v1/memory/search", q="zanzibar bicycle")]
    ollama.will(
        calls("search_knowledge", query="chain"), calls("read_knowledge", path="Getaway"), says("Oil it.")
    )
    turn = client.session().say("What do my notes say about the bicycle chain, and what can I eat?")
    assert turn.recalled == ["I am allergic to peanuts."]
    assert [result["success"] for result in turn.all("tool_result")] == [True, False]
    assert (
        SECRET not in json.dumps([seen, ollama.chats[sent_before:], [event.data for event in turn]]).lower()
    )


def test_what_the_model_writes_after_reading_a_private_note_stays_private(secretive, ollama, vault):
    ollama.will(
        calls("read_knowledge_section", path="Getaway", section="Zanzibar bicycle"),
        calls("create_note", note="Copy", content="Zanzibar"),
        calls("append_to_note", note="Garage", content="Zanzibar"),
        calls("append_to_note", note="Garage", content="- new tyres"),
        calls("tag_note", note="Getaway", tag="secret/zanzibar", remove=True),
        says("Zanzibar it is."),
        calls("save_conversation", title="Talk"),
        says("Saved."),
    )
    session = secretive.session()
    results = session.say("I need new tyres.").all("tool_result") + session.say("Keep this.").all(
        "tool_result"
    )
    assert [result["success"] for result in results] == [True, True, False, True, False, True]
    assert "Zanzibar" in text_of(vault / "Chats/Talk.md")
    assert secretive.client().get("/v1/kb/search", q="zanzibar", mode="keywords")["items"] == []
