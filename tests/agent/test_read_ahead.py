import threading
from itertools import pairwise

import pytest

from hearth_common.text import count_tokens
from tests.support.hearth import until, wait_for
from tests.support.scripted_ollama import DONE, says, text


def read(session, ollama, draft):
    """Sends a draft, and returns the newest message as the model read it."""
    session.draft(draft)

    def newest():
        content = ollama.read_aheads[-1]["messages"][-1]["content"] if ollama.read_aheads else ""
        return content if draft in content else None

    return wait_for(newest)


def test_the_turn_sends_exactly_what_was_read_ahead(hearth, ollama):
    hearth.post("/v1/memory", text="I am allergic to peanuts")
    ollama.will(says("An apple."))
    session = hearth.session()
    drafts = [
        "Which snack would suit",
        "Which snack would suit a long",
        "Which snack would suit a long trip?",
    ]
    seen = [read(session, ollama, draft) for draft in drafts]
    session.say(drafts[-1])

    assert all(later.startswith(earlier) for earlier, later in pairwise(seen))
    assert seen[0].index("peanuts") < seen[0].index("Which")
    (turn,) = ollama.chats
    assert turn | {"stream": False, "options": turn["options"] | {"num_predict": 1}} in ollama.read_aheads


def test_what_only_the_final_words_recall_follows_them(hearth, ollama):
    hearth.post("/v1/memory", text="I am allergic to peanuts")
    ollama.will(says("An apple."))
    session = hearth.session()
    seen = read(session, ollama, "For the train tomorrow, pick one")
    turn = session.say("For the train tomorrow, pick one snack")

    assert turn.recalled == ["I am allergic to peanuts"]
    assert ollama.last_message.startswith(f"{seen} snack")
    assert "peanuts" in ollama.last_message.removeprefix(seen)


def test_what_only_half_a_sentence_recalled_is_dropped_while_there_is_time(hearth, ollama):
    hearth.post("/v1/memory", text="They make all the difference")
    hearth.settle()
    session = hearth.session()
    question = (
        "What is the difference between granite, basalt, marble, slate, quartz, flint, chalk, jade, opal"
    )
    assert "They make" in read(session, ollama, "What is the difference")
    assert "They make" not in read(
        session, ollama, question + ", onyx, topaz, ruby, agate, amber, jet, coal, tuff"
    )


@pytest.mark.parametrize("was_read", [True, False])
def test_a_line_that_is_no_longer_wanted_stays_only_if_it_has_been_read(hearth, ollama, was_read):
    hearth.post("/v1/memory", text="They make all the difference")
    hearth.settle()
    session, opening = hearth.session(), "What is the difference between"
    if was_read:
        read(session, ollama, "What is the difference")
        read(session, ollama, opening)  # it follows the end of the step before
    else:
        ollama.read_ahead_gate.clear()
        session.draft(opening)
        wait_for(lambda: ollama.read_aheads)
    ollama.will(says("Their age."))
    stones = "granite, basalt, marble, slate, quartz, flint, chalk, jade, opal, onyx, topaz, ruby, agate, jet"
    turn = session.say(f"{opening} {stones}, amber, coal, tuff?")
    ollama.read_ahead_gate.set()
    assert bool(turn.recalled) == was_read


def test_an_abandoned_draft_leaves_no_trace(hearth, ollama):
    hearth.post("/v1/memory", text="I am allergic to peanuts")
    ollama.will(says("Hello."))
    session = hearth.session()
    assert "peanuts" in read(session, ollama, "Which xylophonic snack would suit")
    assert session.say("Hello").recalled == []
    hearth.stop()

    assert "peanuts" not in ollama.last_message
    assert not any(b"xylophonic" in file.read_bytes() for file in hearth.home.glob("*.db*"))


def test_one_draft_is_in_flight_and_the_newest_wins(hearth, ollama):
    session = hearth.session()
    ollama.read_ahead_gate.clear()
    read(session, ollama, "one")
    for draft in ("one two", "one two three", "one two three four"):
        session.draft(draft)
    assert len(ollama.read_aheads) == 1
    ollama.read_ahead_gate.set()
    assert wait_for(lambda: ollama.read_aheads[1:])[0]["messages"][-1]["content"].endswith("four")


def test_a_turn_does_not_wait_for_another_sessions_draft(hearth, ollama):
    ollama.read_ahead_gate.clear()
    read(hearth.session(), ollama, "stuck")
    ollama.will(says("Hello."))
    assert hearth.session().say("Hello").text == "Hello."


def test_a_draft_typed_during_a_reply_is_read_after_it(hearth, ollama):
    rest = threading.Event()
    ollama.will([*text("A long reply"), rest, DONE])
    session = hearth.session()
    with session.stream("Hello") as events:
        until(events, "text_delta")
        session.draft("And then")
        hearth.settle()
        assert ollama.read_aheads == []
        rest.set()
    messages = wait_for(lambda: ollama.read_aheads)[-1]["messages"]
    assert [message["content"] for message in messages[-2:]] == ["A long reply", "And then"]


def test_a_draft_never_causes_a_swap(hearth, ollama):
    ollama.resident[:] = ["someone-elses:70b"]
    hearth.session().draft("Hello there")
    with pytest.raises(AssertionError, match="Still false"):
        wait_for(lambda: ollama.read_aheads, seconds=0.7)


def test_a_reply_is_read_back_at_once_and_after_a_restart_in_small_steps(hearth, ollama):
    ollama.will(says("word " * 600))
    hearth.session().say("Hello")
    assert wait_for(lambda: ollama.read_aheads)[0]["messages"][-1]["content"] == "word " * 600
    ollama.read_aheads.clear()
    hearth.restart()
    wait_for(lambda: any(step["messages"][-1]["content"] == "word " * 600 for step in ollama.read_aheads))

    prompts = ["".join(message["content"] for message in step["messages"]) for step in ollama.read_aheads]
    assert len(prompts) > 5
    for earlier, later in pairwise(prompts):
        assert later.startswith(earlier)
        assert count_tokens(later.removeprefix(earlier)) <= 100


@pytest.mark.parametrize(("seconds", "reads"), [(0.05, 6), (5, 3)], ids=["rewinds", "reads all again"])
def test_reading_ahead_stops_for_a_cache_that_cannot_be_rewound(hearth, ollama, seconds, reads):
    ollama.will(says("Hello."))
    session = hearth.session()
    session.say("Hello")
    wait_for(lambda: ollama.read_aheads).clear()
    ollama.read_ahead_seconds = seconds
    for count in range(1, reads + 1):
        read(session, ollama, "go" + " on" * count)
    session.draft("one more")
    if seconds > 1:
        with pytest.raises(AssertionError, match="Still false"):
            wait_for(lambda: len(ollama.read_aheads) > reads, seconds=0.7)
    else:
        wait_for(lambda: len(ollama.read_aheads) > reads)
