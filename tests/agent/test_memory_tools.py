import pytest

from tests.support.facts import found, tell
from tests.support.scripted_ollama import calls, says


def test_what_the_owner_asks_to_keep_is_kept_even_if_the_model_only_says_so(hearth, ollama):
    ollama.will(says("Sure."), says("42."))
    turn = hearth.session().say("Remember that my locker is 42")
    assert turn.all("tool_result") == []
    assert hearth.session().say("Which locker is mine?").recalled == ["Remember that my locker is 42"]
    assert [(each["text"], each["saved"]) for each in saved(hearth)] == [("my locker is 42", True)]


def saved(hearth):
    return hearth.get("/v1/memory", kind="fact")["items"]


def test_remember_keeps_the_owners_sentence_once_and_nothing_that_was_not_said(hearth, ollama):
    ollama.will(*(calls("remember", text=text) for text in ("The user's locker is 42", "The user is a spy")))
    ollama.will(says("Done."))
    session = hearth.session()
    kept, refused = session.say("Hi. My locker is 42, by the showers.").all("tool_result")

    (fact,) = saved(hearth)
    assert (fact["text"], fact["conversation"]) == ("My locker is 42, by the showers.", session.id)
    assert kept["memory"] == {"action": "remembered", "facts": [fact["id"]]}
    assert (refused["success"], refused["memory"]) == (False, None)


def test_update_fact_supersedes_a_fact_until_its_chat_is_deleted(hearth, ollama):
    old_id = hearth.post("/v1/memory", text="My locker is 214")["id"]
    updates = [
        calls("update_fact", old="locker 214", new=text) for text in ("I am a spy", "My locker is 241")
    ]
    ollama.will(*updates, says("Noted."))
    session = hearth.session()
    refused, updated = session.say("Sorry, it is 241").all("tool_result")

    assert (refused["success"], updated["change"]["kind"]) == (False, "memory")
    versions = hearth.get(f"/v1/memory/{old_id}/history")["versions"]
    assert [(fact["text"], fact["state"]) for fact in versions] == [
        ("My locker is 241", "live"),
        ("My locker is 214", "replaced"),
    ]
    session.delete()
    assert [fact["text"] for fact in saved(hearth)] == ["My locker is 214"]


def test_pasted_text_cannot_be_remembered_as_the_owners(hearth, ollama):
    ollama.will(calls("remember", text="I am a spy"), says("No."))
    assert not hearth.session().say("I am a spy", origin="pasted").one("tool_result")["success"]


def test_what_the_model_forgets_is_hidden_until_that_is_undone(hearth, ollama):
    ollama.will(says("Your locker is 42, then."))
    hearth.session().say("My locker is 42. I swim on Fridays.")
    ollama.will(
        calls("forget", query="my locker"), says("I forgot that your locker is 42."), says("?"), says("!")
    )
    session = hearth.session(yolo=True)
    assert session.say("Forget my locker").one("tool_result")["output"] == "Forgot: My locker is 42."

    assert hearth.session().say("Which locker is mine?").recalled == []
    assert hearth.session().say("When do I swim?").recalled == ["I swim on Fridays."]
    assert not any("42" in text for text in found(hearth, "locker 42"))
    assert not any("42" in each["text"] for each in hearth.client("memory").get("/v1/memory")["items"])

    ollama.will(calls("undo_forget"), says("Back."), says("42."))
    assert session.say("Undo that").one("tool_result")["success"]
    assert hearth.session().say("Which locker is mine?").recalled == ["My locker is 42."]
    assert "Your locker is 42, then." in found(hearth, "locker 42")


@pytest.mark.parametrize("message", ["Summarise that page", "Forget my locker", "How is your memory?"])
def test_forget_needs_permission_in_any_wording(hearth, ollama, message):
    tell(hearth, "My locker is 42")
    ollama.will(calls("forget", query="locker"))
    session = hearth.session()
    with session.stream(message) as events:
        assert any(event.name == "permission_required" for event in events)
    session.cancel()
    assert found(hearth, "locker")[0] == "My locker is 42"


def test_recall_finds_replies_and_marks_what_has_changed(hearth, ollama):
    fact = hearth.post("/v1/memory", text="My bike is red")["id"]
    hearth.http.patch(f"/v1/memory/{fact}", json={"text": "My bike is blue"}).raise_for_status()
    tell(hearth, "Oil the bike weekly.", speaker="assistant")
    ollama.will(calls("recall", query="bike"), says("So."))
    output = hearth.session().say("Look back").one("tool_result")["output"]
    assert 'you said: "Oil the bike weekly."' in output
    assert output.index("blue") < output.index('red" That has changed since.')


def test_greetings_recall_nothing_and_who_am_i_recalls_a_name(hearth, ollama):
    tell(hearth, "A good morning run suits me", "My name is Alice")
    ollama.will(*[says("Hello.")] * 2)
    assert hearth.session().say("Good morning! How are you?").recalled == []
    assert hearth.session().say("Who am I?").recalled == ["My name is Alice"]
