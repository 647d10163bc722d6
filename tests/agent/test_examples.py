import json

import pytest

from tests.support.notes import refusal
from tests.support.scripted_ollama import Refusal, calls, says


@pytest.fixture
def chat(hearth, ollama):
    """Says something in a session, rates the reply, and returns the id of the turn."""

    def say(session, words, *replies, **rating):
        ollama.will(*replies)
        turn = session.say(words)[0].id
        if rating:
            hearth.put(f"{session.path}/rating", turn=turn, **rating)
        return turn

    return say


def exported(hearth, *arguments):
    return [json.loads(line) for line in hearth.run("eval", "export", *arguments).stdout.splitlines()]


def replies(example):
    return [
        each["content"] for each in example["messages"] if each["role"] == "assistant" and each["content"]
    ]


def test_a_chat_is_exported_up_to_its_last_good_or_corrected_reply(hearth, chat, ollama):
    assert "nothing to export" in hearth.run("eval", "export").stderr
    session, unrated = hearth.session(), hearth.session()
    chat(unrated, "Hello", says("Hi."))
    chat(session, "Tell me about the starter", calls("search_knowledge", query="starter"), says("Rye."))
    chat(session, "A joke", says("No."), rating="bad")
    chat(session, "Another", Refusal(400, "broken"))
    chat(session, "what time is it")
    chat(session, "Two and two?", says("Five."), correction="Four.")
    last = chat(session, "Thanks", says("Welcome."), rating="good")
    hearth.put(f"{session.path}/rating", turn=last, rating=None)

    (example,) = exported(hearth.restart())
    assert replies(example) == ["Rye.", "Four."]
    assert [each["role"] for each in example["messages"][:4]] == ["system", "user", "assistant", "tool"]
    assert example["messages"][2]["tool_calls"][0]["function"]["arguments"] == {"query": "starter"}
    assert example["tools"] == ollama.chats[-1]["tools"]
    assert "Four." not in json.dumps(ollama.chats)
    assert list(map(replies, exported(hearth, "--session", unrated.id, "--session", session.id))) == [
        ["Hi."],
        ["Rye.", "Four.", "Welcome."],
    ]
    assert refusal(hearth.http.put(f"{session.path}/rating", json={"turn": last + 1}))[0] == 409


def test_nothing_private_or_erased_is_exported(hearth, chat):
    hearth.put("/v1/kb/notes/Diary.md", content="#private The safe opens with 7391.")
    for note in ("Diary", "Garage"):
        chat(session := hearth.session(), "Hello", says(f"Before {note}."), rating="good")
        chat(session, "Go on", calls("read_knowledge", path=note), says("7391."), rating="good")
        chat(session, "Again", says("7391, I said."), rating="good")
    chat(unsaved := hearth.session(save=False), "Hello", says("Unsaved."), rating="good")
    chat(
        session := hearth.session(), "My pin is 4826", says("Noted."), correction="I will keep pin 4826 safe."
    )
    chat(session, "Good night", says("Sleep well."), rating="good")
    assert list(map(len, map(replies, exported(hearth)))) == [1, 3, 2]

    hearth.post("/v1/kb/tags", path="Garage.md", add=["private"])
    hearth.post("/v1/memory/erase", id=hearth.get("/v1/memory/search", q="pin 4826")["items"][0]["id"])
    examples = exported(hearth)
    assert list(map(replies, examples)) == [["Before Diary."], ["Before Garage."], ["Sleep well."]]
    assert "4826" not in json.dumps(examples) + hearth.http.get(session.path).text
    assert "is private" in hearth.run("eval", "export", "--session", unsaved.id).stderr
