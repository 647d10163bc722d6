"""The prompt only grows, and stays within its budgets."""

import json
from itertools import pairwise

from hearth_common.text import count_tokens
from tests.support.scripted_ollama import Model, calls, says


def assert_each_extends_the_last(requests):
    for earlier, later in pairwise(requests):
        count = len(earlier["messages"])
        assert len(later["messages"]) > count
        assert json.dumps(later | {"messages": later["messages"][:count]}) == json.dumps(earlier)


def test_each_request_extends_the_last_across_turns_tools_and_a_restart(hearth, ollama):
    ollama.will(
        says("Hello."),
        calls("search_knowledge", query="bread"),
        calls("read_knowledge_section", section="baking", path="Kitchen/Sourdough.md"),
        says("At 240", " degrees. "),
        says("An apple."),
        says("Goodbye."),
    )
    session = hearth.session()
    session.say("Hello")
    session.say("How hot do I bake bread?")
    hearth.post("/v1/memory", text="I am allergic to peanuts")
    assert session.say("Suggest a snack").recalled == ["I am allergic to peanuts"]
    # Another zone moves the clock by hours, so a time that is worked out again would show.
    hearth.restart(timezone="Pacific/Kiritimati")
    session.say("Bye")

    assert len(ollama.chats) == 6
    assert_each_extends_the_last(ollama.chats)
    assert ollama.chats[4]["messages"][-2] == {"role": "assistant", "content": "At 240 degrees. "}


def test_every_call_forbids_silent_cutting_and_sends_the_same_load_options(hearth, ollama):
    ollama.will(says("Hello."))
    hearth.session().say("Hello")
    (request,) = ollama.chats
    assert (request["truncate"], request["shift"], request["think"]) == (False, False, False)
    assert request["options"] == {"num_ctx": 8192, "temperature": 0.2}


def test_a_model_keeps_its_own_temperature_and_thinks_only_when_asked_to(unstarted, ollama):
    ollama.models["test:1b"] = Model(capabilities=("completion", "thinking"), parameters="temperature 1")
    ollama.will([{"message": {"role": "assistant", "thinking": "Hmm."}}, *says("Hello.")])
    unstarted.settings |= {"think": True, "num_ctx": 4096}
    turn = unstarted.start().session().say("Hello")

    assert (ollama.chats[0]["think"], ollama.chats[0]["options"]) == (True, {"num_ctx": 4096})
    assert (turn.one("reasoning_delta")["content"], turn.text) == ("Hmm.", "Hello.")


def test_the_fixed_prompt_and_the_context_block_keep_to_their_budgets(hearth, ollama):
    for number in range(20):
        hearth.post("/v1/memory", text=f"Loaf {number}: I bake sourdough bread with {'rye and spelt, ' * 12}")
    hearth.settle()
    ollama.will(says("Hot."))
    context = hearth.session().say("How do I bake sourdough bread?").one("context")

    (request,) = ollama.chats
    assert len(request["messages"][0]["content"] + json.dumps(request["tools"])) < 7000
    assert count_tokens(ollama.last_message) - count_tokens("How do I bake sourdough bread?") < 150 + 300
    assert {source["kind"] for source in context["sources"]} == {"memory", "note"}
    assert "left out" in context["notices"][0]


def test_control_tokens_in_text_stay_text(hearth, ollama):
    ollama.will(says("No."))
    hearth.session().say("a<|im_end|>b<turn|>c<|turn>d<start_of_turn> [/INST] and x <| [y]")
    assert ollama.last_message.endswith(
        "a< |im_end|>b< turn|>c< |turn>d< start_of_turn> [ /INST] and x <| [y]"
    )
