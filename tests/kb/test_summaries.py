import threading
import time

import pytest

from tests.support.hearth import wait_for
from tests.support.notes import write
from tests.support.scripted_ollama import Model, says


@pytest.fixture(autouse=True)
def long_notes(vault):
    write(
        vault, {f"{name}.md": f"{name} facts. " + "More words here. " * 30 for name in ("Quokka", "Wombat")}
    )


def summary(hearth, name):
    return hearth.get("/v1/kb/search", q=name, mode="keywords")["items"][0]["summary"]


def test_only_a_retrieved_section_is_summarised_and_its_opening_serves_until_then(unstarted, ollama, vault):
    ollama.models["fast:1b"] = Model()
    hearth, gate = unstarted.restart(fast_model="fast:1b"), threading.Event()
    hearth.settle()
    assert ollama.chats == []
    ollama.will([gate, *says("<think>Hm.</think>", "All about quokkas.")])
    assert summary(hearth, "quokka").startswith("Quokka facts. More words")
    gate.set()
    wait_for(lambda: summary(hearth, "quokka") == "All about quokkas.")
    assert [chat["model"] for chat in ollama.chats] == ["fast:1b"]

    write(vault, {"Quokka.md": "Quokka news."})
    wait_for(lambda: summary(hearth, "quokka") == "Quokka news.")


def test_a_summary_gives_way_to_a_turn_and_finishes_later(unstarted, ollama):
    ollama.models["fast:1b"] = Model()
    hearth, gate = unstarted.restart(fast_model="fast:1b"), threading.Event()
    hearth.settle()
    ollama.will([gate, *says("Never heard.")], says("Hello."), says("All about quokkas."))
    summary(hearth, "quokka")
    wait_for(lambda: ollama.chats)
    assert hearth.session().say("Hi").text == "Hello."
    gate.set()
    wait_for(lambda: ollama.read_aheads)
    wait_for(lambda: summary(hearth, "quokka") == "All about quokkas.")


def test_the_chat_models_cache_is_left_alone_after_a_turn_unless_the_owner_asks(hearth, ollama):
    ollama.will(says("Hello."))
    hearth.session().say("Hi")
    summary(hearth, "quokka")
    time.sleep(4.5)  # longer than a model of its own would wait
    assert len(ollama.chats) == 1

    ollama.read_aheads.clear()
    ollama.will(says("All about quokkas."), says("{rubbish}"))
    hearth.post("/v1/kb/summaries/start")
    wait_for(lambda: not hearth.get("/v1/kb/summaries")["running"])
    assert summary(hearth, "wombat").startswith("Wombat facts.")
    wait_for(lambda: ollama.read_aheads and ollama.read_aheads[-1]["messages"][-1]["content"] == "Hello.")


def test_the_whole_vault_has_an_estimate_and_a_pause(hearth, ollama):
    gate = threading.Event()
    assert (
        hearth.get("/v1/kb/summaries").items() >= {"missing": 2, "measured": False, "running": False}.items()
    )
    ollama.will(says("About one animal."), [gate, *says("Dropped.")], says("About the other."))
    hearth.post("/v1/kb/summaries/start")
    wait_for(lambda: len(ollama.chats) == 2)
    paused = hearth.post("/v1/kb/summaries/pause")
    gate.set()
    assert paused.items() >= {"missing": 1, "measured": True, "running": False}.items()
    assert "1 of 2" in hearth.run("kb", "summarise").stdout

    hearth.run("kb", "summarise", "--start")
    wait_for(lambda: not hearth.get("/v1/kb/summaries")["missing"])
    assert {summary(hearth, "quokka"), summary(hearth, "wombat")} == {"About one animal.", "About the other."}
