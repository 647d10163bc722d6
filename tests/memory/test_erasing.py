import json

import pytest

from tests.support.facts import facts, found, tell
from tests.support.scripted_ollama import calls, says

SECRET = "My locker code is zq7731xk"


def holders(hearth, word="zq7731"):
    files = [file for file in hearth.home.rglob("*") if file.is_file() and "vectors" not in file.parts]
    return [file.name for file in files if word.encode() in file.read_bytes().lower()]


@pytest.fixture
def chats(tagger, hearth, ollama):
    """One chat in which the secret is told, one that recalls it, and one that searches for it."""
    told, recalling, searching = (hearth.session() for _ in range(3))
    ollama.will(says("Noted: zq77", "31xk. Enjoy the swim."), says("It is zq7731xk. Anything else?"))
    told.say(f"{SECRET}. I swim on Fridays.")
    assert recalling.say("What is my locker code?").recalled == [f"{SECRET}."]
    ollama.will(
        calls("recall", query="locker code"), says("Found it."), says("We spoke of the code zq7731xk.")
    )
    searching.say("Look it up")
    hearth.post(f"{searching.path}/compact")
    facts(hearth)
    hearth.settle()
    assert holders(hearth)
    return told, recalling, searching


@pytest.mark.parametrize("what", ["fact", "message", "chat", "session"])
def test_an_erasure_reaches_every_copy_and_the_disk(chats, hearth, ollama, what):
    told, recalling, searching = chats
    fact = facts(hearth)[0]
    match what:
        case "fact":
            assert hearth.http.delete(f"/v1/memory/{fact['id']}").status_code == 204
        case "message":
            assert hearth.post("/v1/memory/erase", id=fact["message_id"]) == {"erased": 1, "backups": []}
        case "chat":
            hearth.post("/v1/memory/erase", conversation=told.id)
        case "session":
            told.delete()

    assert holders(hearth) == []
    assert "zq7731" not in json.dumps(hearth.get("/v1/memory/search", q="locker code zq7731xk"))
    assert recalling.messages()[1] == ("assistant", "[erased] Anything else?")
    assert hearth.get(f"{recalling.path}/stats")["erasures"] >= 1
    for session in (recalling, searching):
        ollama.will(says("I do not know."))
        session.say("And now?")
        assert "zq7731" not in json.dumps(ollama.chats[-1])
    if what == "fact":
        assert [text for _, text in told.messages()] == [
            "[erased] I swim on Fridays.",
            "[erased] Enjoy the swim.",
        ]
        assert [each["text"] for each in facts(hearth)] == ["I swim on Fridays."]
    assert (hearth.http.get(told.path).status_code == 404) == (what in ("chat", "session"))


def test_erasing_all_takes_the_chats_too(chats, hearth):
    assert hearth.run("memory", "forget", "all", "--yes").returncode == 0
    assert holders(hearth) == holders(hearth, "fridays") == hearth.get("/v1/agent/sessions")["items"] == []
    assert hearth.get("/v1/memory/status")["total"] == 0


def test_the_vector_is_overwritten_on_disk(hearth):
    fact = hearth.post("/v1/memory", text=SECRET)["id"]
    hearth.settle()
    (file,) = (hearth.home / "vectors" / "memory").rglob("chunk_0.mmap")
    numbers = file.read_bytes()[:256]
    assert any(numbers)
    hearth.http.delete(f"/v1/memory/{fact}").raise_for_status()
    assert numbers not in file.read_bytes()


def test_a_pinned_fact_opens_new_chats_and_leaves_them_when_erased(hearth, ollama):
    fact = hearth.post("/v1/memory", text=SECRET)["id"]
    assert hearth.run("memory", "pin", str(fact)).returncode == 0
    ollama.will(*[says("Hello.")] * 4)
    session = hearth.session()
    assert session.say("What is my locker code?").recalled == []
    assert SECRET in ollama.chats[0]["messages"][0]["content"]
    hearth.client("chat").session().say("Hi")
    assert SECRET not in str(ollama.chats[1])

    hearth.post("/v1/memory/erase", id=fact)
    session.say("Hi")
    hearth.session().say("Hi")
    assert ollama.chats[2]["messages"][0] == ollama.chats[3]["messages"][0]
    assert holders(hearth) == []


def test_an_erased_version_leaves_the_history_whole(hearth):
    first = hearth.post("/v1/memory", text="Locker 1")["id"]
    second = hearth.http.patch(f"/v1/memory/{first}", json={"text": "Locker 2"}).json()["id"]
    third = hearth.http.patch(f"/v1/memory/{second}", json={"text": "Locker 3"}).json()["id"]
    hearth.http.delete(f"/v1/memory/{second}").raise_for_status()
    assert [each["id"] for each in hearth.get(f"/v1/memory/{first}/history")["versions"]] == [third, first]


def test_a_fact_goes_from_messages_that_the_model_has_not_read(hearth):
    tell(hearth, f"{SECRET}.", origin="imported")
    hearth.http.delete(f"/v1/memory/{hearth.post('/v1/memory', text=SECRET)['id']}").raise_for_status()
    assert found(hearth, "locker") == holders(hearth) == []


def test_a_request_must_name_one_thing(hearth):
    for body in ({}, {"all": True, "id": 1}, {"conversation": ""}):
        assert hearth.http.post("/v1/memory/erase", json=body).status_code == 422
    assert hearth.http.post("/v1/memory/erase", json={"last": True}).status_code == 404
