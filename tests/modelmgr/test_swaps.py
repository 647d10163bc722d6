import threading

import pytest

from tests.support import refining
from tests.support.hearth import until, wait_for
from tests.support.notes import refusal
from tests.support.refining import LARGE, ended, refine
from tests.support.scripted_ollama import Model, says


@pytest.fixture
def hearth(unstarted, ollama):
    refining.install(ollama)
    return unstarted.restart(**refining.SETTINGS)


def test_five_jobs_cost_one_swap_and_the_chat_is_warm_again(hearth, ollama):
    ollama.will(says("Hello."))
    hearth.session().say("Hi")
    jobs = [refine(hearth, f"Note {number}.md", draft="Rough.") for number in range(5)]
    assert [ended(hearth, job)["status"] for job in jobs] == ["done"] * 5
    wait_for(lambda: ollama.resident == ["test:1b"])
    assert ollama.loads == [["test:1b"], [LARGE], ["test:1b"]]
    wait_for(lambda: ollama.read_aheads[-1]["messages"][-1]["content"] == "Hello.")


def test_a_session_switches_to_the_large_model_and_another_sees_why_it_waits(hearth, ollama):
    large, gate = hearth.session(), threading.Event()
    ollama.responders[LARGE] = lambda _: [*says("Deep ")[:1], gate, *says("thought.")]
    assert hearth.put(f"{large.path}/model", role="refine")["model"] == LARGE
    wait_for(lambda: ollama.resident == [LARGE])

    turn_replies = iter([says("Quick."), says("Back.")])
    # On a slow machine, fact extraction starts between the turns. Its calls do not stream.
    ollama.responders["test:1b"] = lambda request: next(turn_replies) if request["stream"] else says("No.")
    with large.stream("Think") as thinking, hearth.session().stream("Hi") as waiting:
        assert f"Waiting for {LARGE} to finish" in until(waiting, "status").data["message"]
        gate.set()
        assert until(thinking, "assistant_message").data["content"] == "Deep thought."
        assert until(waiting, "text_delta").data["content"] == "Quick."
    hearth.restart()
    assert large.say("More").one("completed")["stats"]["model"] == LARGE
    hearth.put(f"{large.path}/model", role="chat")
    assert large.say("Hi").text == "Back."
    assert all(len(resident) == 1 for resident in ollama.loads)


def test_a_model_that_someone_else_loaded_makes_way_only_if_it_must(hearth, ollama):
    ollama.models |= {"small:1b": Model(), "big:9b": Model(size=9 * 10**9)}
    ollama.resident[:] = ["small:1b", "big:9b"]
    ollama.will(says("Hello."))
    assert hearth.session().say("Hi").text == "Hello."
    assert ollama.resident == ["small:1b", "test:1b"]


def test_a_role_changes_at_run_time_until_its_setting_does(hearth, ollama):
    def fast():
        return next(role["model"] for role in hearth.get("/v1/modelmgr")["roles"] if role["role"] == "fast")

    ollama.models["other:1b"] = Model()
    assert hearth.run("models", "use", "fast", "other:1b").stdout == "other:1b answers for fast.\n"
    for name, cause in [("nothing:1b", "not installed"), ("embed", "cannot chat")]:
        assert cause in refusal(hearth.http.put("/v1/modelmgr/roles/fast", json={"model": name}))[1]
    hearth.restart()
    assert fast() == "other:1b"
    hearth.restart(fast_model=LARGE)
    assert fast() == LARGE


def test_a_model_that_cannot_fit_is_refused_with_the_figures_and_chat_goes_on(hearth, ollama):
    hearth.restart(model_memory_gb=4)
    figures = f"{LARGE} needs 10.0 GB with a window of 8,192 tokens, and the budget is 4.0 GB"
    assert figures in refusal(hearth.http.put(f"{hearth.session().path}/model", json={"role": "refine"}))[1]
    assert figures in ended(hearth, refine(hearth))["message"]
    assert hearth.health() == "ok"
    assert [LARGE] not in ollama.loads


def test_choosing_a_model_that_is_not_installed_is_the_callers_fault(hearth):
    status, message = refusal(hearth.http.put("/v1/modelmgr/roles/chat", json={"model": "absent"}))
    assert (status, "hearth models pull absent" in message) == (400, True)


def test_two_names_for_the_same_weights_are_one_model_in_memory(hearth, ollama):
    ollama.models["large:tuned"] = Model(size=10 * 10**9, weights=LARGE)
    ollama.responders["large:tuned"] = lambda _: says("Hello.")
    ollama.resident[:] = [LARGE]
    hearth.restart(chat_model="large:tuned")
    ollama.loads.clear()

    session = hearth.session()
    session.draft("Is this read ahead?")
    wait_for(lambda: any("read ahead?" in each["messages"][-1]["content"] for each in ollama.read_aheads))
    assert session.say("Is this read ahead?").text == "Hello."
    assert (ollama.resident, ollama.loads) == ([LARGE], [])


def test_a_long_background_prompt_is_read_as_it_will_be_asked(hearth, ollama):
    """Some templates put the switch for thinking first, so a change to it loses all that was read."""
    refining.install(ollama, capabilities=("completion", "thinking"))
    hearth.restart(think=True)
    assert (
        ended(hearth, refine(hearth, "Door.md", draft="The garage door sticks in winter. " * 40))["status"]
        == "done"
    )
    calls = [each for each in (*ollama.read_aheads, *ollama.chats) if each["model"] == LARGE]
    assert len(calls) > len(refining.refine_calls(ollama))
    assert {each["think"] for each in calls} == {False}
