import json

from tests.support.facts import found
from tests.support.hearth import Session, wait_for
from tests.support.scripted_ollama import calls, says


def said(session, ollama, words, reply="Ok.", **fields):
    """The id of the message."""
    ollama.will(says(reply))
    return session.say(words, **fields)[0].id


def test_an_edit_takes_the_place_of_its_turn_and_later_ones_through_a_restart_and_an_export(hearth, ollama):
    session = hearth.session()
    said(session, ollama, "One")
    second = said(session, ollama, "Two", attachments=[{"name": "a.txt", "data": "QSBoaW50"}])
    third = said(session, ollama, "Three")
    before = ollama.chats[1]["messages"]
    said(session, ollama, "Deux", replaces=second)

    assert ollama.chats[-1]["messages"][:-1] == before[:-1]
    assert "A hint" in ollama.last_message
    for gone in (second, third, 1, 0):
        assert (
            hearth.http.post(f"{session.path}/chat", json={"content": "x", "replaces": gone}).status_code
            == 409
        )
    assert hearth.get(f"{session.path}/stats")["edits"] == 1
    exported = hearth.restart().http.get(f"{session.path}/export").content
    copy = Session(
        hearth, hearth.http.post("/v1/agent/sessions/import", content=exported).json()["session_id"]
    )
    for each in (session, copy):
        said(each, ollama, "Four")
        assert [words for role, words in each.messages() if role == "user"] == ["One", "Deux", "Four"]
        assert "Three" not in json.dumps(ollama.chats[-1]["messages"][:-1])


def test_what_a_replaced_turn_did_to_files_can_still_be_undone(worker, ollama, project):
    first = worker.turn(calls("write", path="a.txt", content="new"))[0].id
    said(worker.session, ollama, "Never mind", replaces=first)
    assert worker.undo()["restored"] == ["a.txt"]
    assert not (project / "a.txt").exists()


def test_memory_follows_an_edit_and_an_erasure_reaches_the_earlier_version(hearth, ollama):
    def facts():
        return {each["text"]: each for each in hearth.get("/v1/memory", kind="fact")["items"]}

    session = hearth.session()
    first = said(session, ollama, "Remember that my locker is 24. Remember that my code is zq7731.", "So 24.")
    code = next(each["id"] for text, each in wait_for(facts).items() if "zq7731" in text)
    hearth.http.patch(f"/v1/memory/{code}", json={"pinned": True})
    said(session, ollama, "Remember that my locker is 42. Remember that my code is zq7731.", replaces=first)

    wait_for(lambda: not any("24" in text for text in facts()))
    assert sorted(each["pinned"] for each in facts().values()) == [False, True]
    assert not any("24" in text for text in found(hearth, "locker 24"))
    hearth.http.patch(session.path, json={"title": "About zq7731"})
    hearth.post("/v1/memory/erase", id=code)
    assert "zq7731" not in json.dumps(hearth.get(session.path))


def test_a_search_needs_every_word_in_any_case_and_takes_symbols_as_they_are(hearth, ollama):
    one, two = hearth.session(), hearth.session()
    said(one, ollama, "Über 100% of a*b [x]?", "The ΣΟΦΙΑ reply")
    said(two, ollama, "Plain axb")
    hearth.http.patch(two.path, json={"title": "  My   name ", "pinned": True})

    def titles(hearth=hearth, **query):
        return [each["title"][:4] for each in hearth.get("/v1/agent/sessions", **query)["items"]]

    for words in ("üBER", "σοφια REPLY", "a*b", "[x]?", "100%"):
        assert titles(q=words) == ["Über"]
    assert titles(q="über reply") == titles(q="^ ] -") == titles(hearth.client("chat"), q="über") == []
    assert titles(q="name") == titles(q="axb") == titles(pinned=True) == ["My n"]
    assert hearth.http.patch(two.path, json={"title": ""}).json()["title"] == "Plain axb"
