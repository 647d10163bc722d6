import json
import threading
from itertools import pairwise

import pytest

from tests.support.hearth import until, wait_for
from tests.support.scripted_ollama import OVERFLOW_ERRORS, Model, Refusal, calls, says

FILLER = "word " * 400


def asks_for_summary(request):
    return "Summarise our whole conversation" in request["messages"][-1]["content"]


def tokens(request):
    """As the scripted Ollama counts them."""
    return len(json.dumps([request["messages"], request.get("tools")])) // 4


@pytest.fixture
def nearly_full(unstarted, ollama):
    """A session that its next long turn takes past three quarters of the window."""
    ollama.models["test:1b"] = Model(context_length=3800)
    session = unstarted.start().session()
    ollama.will(says("Noted."), says(FILLER))
    session.say("I am allergic to peanuts.")
    session.say("Go on")
    return session


def test_two_hundred_turns_with_tools_fit_in_8k(hearth, ollama):
    def respond(request):
        if tokens(request) > 8192:
            return Refusal(400, OVERFLOW_ERRORS["ollama runner"])
        if asks_for_summary(request):
            return says(f"Summary {len(ollama.chats)}.")
        if request["messages"][-1]["role"] == "user":
            return calls("read_knowledge_section", path="Sourdough", section="baking")
        return says("At 240. " * 20)

    ollama.responders["test:1b"], session = respond, hearth.session()
    for number in range(200):
        assert session.say(f"Question {number}").one("completed")["reason"] == "stop"

    compactions = hearth.get(f"{session.path}/stats")["compactions"]
    assert 5 < compactions == sum(map(asks_for_summary, ollama.chats))
    assert max(map(tokens, ollama.chats)) < 0.8 * 8192
    assert len(session.messages()) == 400
    for earlier, later in pairwise(ollama.chats):
        if asks_for_summary(later):  # it finds the cache, and cuts no call from its result
            *prefix, _ = later["messages"]
            assert prefix == earlier["messages"][: len(prefix)]
            assert (prefix[-1]["role"], prefix[-1].get("tool_calls")) == ("assistant", None)
        elif not asks_for_summary(earlier):
            assert later["messages"][: len(earlier["messages"])] == earlier["messages"]
    assert (
        "Summary " in [chat for chat in ollama.chats if asks_for_summary(chat)][-1]["messages"][1]["content"]
    )


def test_a_full_chat_is_summarised_while_idle_and_what_was_dropped_is_recalled(nearly_full, ollama):
    ollama.will(says("Yes."), says("<think>Hm.</think>We talked."), says("Fruit."))
    last = nearly_full.say(FILLER * 2)[-1].id
    assert (
        wait_for(lambda: nearly_full.events_after(last)).one("compaction_completed")["summary"]
        == "We talked."
    )
    wait_for(lambda: "We talked." in json.dumps(ollama.read_aheads[-1]))

    nearly_full.hearth.restart()
    assert nearly_full.say("Which snack?").recalled == ["I am allergic to peanuts."]
    assert [message["role"] for message in ollama.chats[-1]["messages"]] == [
        "system",
        "user",
        "assistant",
        "user",
    ]


def test_another_chats_turn_does_not_wait_for_it(nearly_full, ollama):
    ollama.will(says("Yes."), [held := threading.Event(), *says("Lost.")], says("Hello."))
    nearly_full.say(FILLER * 2)
    wait_for(lambda: asks_for_summary(ollama.chats[-1]))
    assert nearly_full.hearth.session().say("Hi").text == "Hello."
    held.set()

    ollama.will(says("We talked."), says("Yes."))
    with nearly_full.stream("Still there?") as events:
        assert "Summarising" in until(events, "status").data["message"]
        assert until(events, "compaction_completed").data["summary"] == "We talked."
        assert until(events, "text_delta").data["content"] == "Yes."


def test_an_overflow_is_compacted_even_without_the_model_and_the_question_is_kept(nearly_full, ollama):
    too_long = Refusal(400, OVERFLOW_ERRORS["llama-server"])
    ollama.will(calls("read_knowledge", path="Garage"), too_long, too_long, says("Oil it."))
    turn = nearly_full.say("And the garage?")
    assert (turn.text, len(turn.all("tool_start"))) == ("Oil it.", 1)
    assert turn.one("compaction_completed")["summary"] == "User: I am allergic to peanuts.\nUser: Go on"
    *_, question, _, result = ollama.chats[-1]["messages"]
    assert ("And the garage?" in question["content"], result["role"]) == (True, "tool")


def test_it_can_be_asked_for(nearly_full, ollama):
    ollama.will(says("We talked."))
    assert nearly_full.hearth.post(f"{nearly_full.path}/compact")["compactions"] == 1
    assert nearly_full.hearth.http.post(f"{nearly_full.path}/compact").status_code == 409
