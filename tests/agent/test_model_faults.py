import threading

import pytest

from tests.support.hearth import free_port, until
from tests.support.scripted_ollama import (
    DONE,
    HANG_UP,
    OVERFLOW_ERRORS,
    Model,
    Refusal,
    ScriptedOllama,
    calls,
    says,
    text,
)

BROKEN = {
    "no done": text("Half"),
    "no lines": [],
    "empty reply": [DONE],
    "error line": [*text("Half"), {"error": "the runner crashed"}],
    "dropped connection": [*text("Half"), HANG_UP],
    "not JSON": [b"<html>\n"],
    "status 500": Refusal(500, "the runner crashed"),
}


@pytest.mark.parametrize("broken", BROKEN.values(), ids=BROKEN)
def test_a_broken_stream_is_retried_a_few_times_and_tools_do_not_run_again(hearth, ollama, broken):
    ollama.will(calls("search_knowledge", query="bread"), broken, says("Whole."))
    session = hearth.session()
    turn = session.say("Go")
    assert (len(turn.all("tool_start")), len(turn.all("reply_discarded"))) == (1, 1)
    assert ollama.chats[1]["messages"] == ollama.chats[2]["messages"]

    ollama.will(broken, broken, broken, says("Never sent."))
    assert "3 times" in session.say("Again")[-1].data["message"]
    assert len(ollama.replies) == 1
    assert session.messages() == [("user", "Go"), ("assistant", "Whole."), ("user", "Again")]


def test_a_slow_first_byte_shows_a_status_and_can_be_cancelled(hearth, ollama):
    ollama.will([threading.Event(), *says("Too late.")], says("Hello."))
    session = hearth.session()
    with session.stream("Hello") as events:
        assert until(events, "status").data["message"] == "Reading the prompt"
        session.cancel()
        assert list(events)[-1].data["reason"] == "cancelled"
    assert session.say("Hello?").text == "Hello."


def test_a_turn_behind_another_says_so(hearth, ollama):
    go = threading.Event()
    ollama.will([*text("First"), go, DONE], [go, *says("Second")])
    with hearth.session().stream("One") as first:
        until(first, "text_delta")
        with hearth.session().stream("Two") as second:
            assert "another chat" in until(second, "status").data["message"]
            go.set()
            assert until(second, "text_delta").data["content"] == "Second"


@pytest.mark.parametrize("wording", OVERFLOW_ERRORS.values(), ids=OVERFLOW_ERRORS)
def test_a_message_too_long_for_the_window_is_refused_and_the_chat_goes_on(hearth, ollama, wording):
    ollama.will(Refusal(400, wording), says("Hello."))
    session = hearth.session()
    assert "8,192 tokens" in session.say("word " * 9000).one("error")["message"]
    assert session.say("Hello").text == "Hello."
    assert len(ollama.chats[-1]["messages"]) == 2
    assert len(session.messages()) == 3


def test_when_ollama_is_down_the_error_names_address_cause_and_fix_until_it_is_back(unstarted):
    port = free_port()
    unstarted.settings["ollama_url"] = f"127.0.0.1:{port}"
    session = unstarted.start().session()
    message = session.say("Hello").one("error")["message"]
    assert all(part in message for part in (f"http://127.0.0.1:{port}", "not running", "ollama serve"))
    assert unstarted.health() == "degraded"

    with ScriptedOllama(port) as ollama:
        ollama.will(says("Back."))
        assert session.say("Hello?").text == "Back."
        assert unstarted.health() == "ok"


def test_a_url_that_ends_in_v1_is_named_with_the_right_one(unstarted, ollama):
    unstarted.settings["ollama_url"] = f"{ollama.url}/v1/"
    message = unstarted.start().session().say("Hello").one("error")["message"]
    assert "ends in /v1" in message
    assert f"HEARTH_OLLAMA_URL={ollama.url}." in message


def test_a_missing_model_is_named_and_nothing_stands_in_for_it(unstarted, ollama):
    unstarted.settings["chat_model"] = "absent:7b"
    message = unstarted.start().session().say("Hello").one("error")["message"]
    assert all(part in message for part in (ollama.url, "not installed", "hearth models pull absent:7b"))
    assert ollama.chats == []


def test_a_remote_model_is_refused_unless_the_owner_opted_in_and_never_gets_drafts(unstarted, ollama):
    ollama.models["test:1b"] = Model(listing={"remote_host": "https://models.example"})
    session = unstarted.start().session()
    session.draft("A secret")
    message = session.say("Hello").one("error")["message"]
    assert "models.example" in message
    assert "HEARTH_ALLOW_REMOTE_MODELS" in message
    assert ollama.chats == []

    unstarted.restart(allow_remote_models=True)
    session.draft("A secret")
    unstarted.settle()
    ollama.will(says("From afar."))
    assert session.say("Hello").text == "From afar."
    assert ollama.read_aheads == []


def test_a_model_without_tools_still_chats_and_the_owner_is_told(unstarted, ollama):
    ollama.models["test:1b"] = Model(capabilities=("completion",))
    ollama.will(says("Hello."))
    assert unstarted.start().session().say("Hello").text == "Hello."
    assert "cannot call tools" in unstarted.get("/v1/modelmgr")["roles"][0]["note"]
