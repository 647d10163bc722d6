import json
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hearth_agent.loop.stream_parser import StreamParser
from tests.support.hearth import wait_for
from tests.support.scripted_ollama import calls, says

CALL = '{"name": "bash", "arguments": {"command": "touch x"}}'
TAGGED_CALL = f"<tool_call>{CALL}</tool_call>"
GEMMA_CALL = '<|tool_call>call:bash{command:<|"|>touch x<|"|>}<tool_call|>'
XML_FUNCTION = "<function=bash>\n<parameter=command>\ntouch x\n</parameter>\n</function>"
EXPECTED_CALL = ("bash", {"command": "touch x"})

MARKED_CALLS = [TAGGED_CALL, GEMMA_CALL, f"<tool_call>\n{XML_FUNCTION}\n</tool_call>", XML_FUNCTION]
JSON_CALLS = [
    CALL,
    f"[{CALL}]\n",
    f"{CALL}\n</tool_call>",
    json.dumps(json.loads(CALL), indent=2),
    json.dumps({"type": "function", "function": {"name": "bash", "arguments": '{"command": "touch x"}'}}),
    "{'tool': 'bash', 'parameters': {'command': 'touch x'}}",
]
WHOLE_REPLY_CALLS = [
    f"```json\n{CALL}\n```",
    f"```xml\n{TAGGED_CALL}\n```\n",
    f"<tool_call>[{CALL}]",
    f"<tool_call>\n```json\n{CALL}\n```\n</tool_call>",
    f"<tool_calls>\n{TAGGED_CALL}\n</tool_calls>",
    f"[TOOL_CALLS][{CALL}]",
    f"\n<think>Hm.</think>\n{CALL}",
    f"{GEMMA_CALL}<tool_call|><|tool_response>",
    GEMMA_CALL.removesuffix("<tool_call|>"),
    'bash(command="touch x")',
]
MALFORMED_CALLS = [
    f"<tool_call>{CALL[:-3]}</tool_call>",
    f"<tool_call>{CALL[:-3]}",
    "<tool_call>",
    "<tool_call>\nrun touch x\n</tool_call>",
    '<tool_call>{"name": "bash", "command": "touch x"}</tool_call>',
    TAGGED_CALL.replace("bash", "unknown"),
    GEMMA_CALL.replace("bash", "unknown"),
    '<|tool_call>call:bash{command:<|"|>touch',
    "<tool_call><function=bash><parameter=command>touch x</function></tool_call>",
    f"{TAGGED_CALL}\n<tool_call>{{</tool_call>",
]
PLAIN_TEXTS = [
    f"You could send {CALL}",
    f"For example:\n```json\n{CALL}\n```",
    f"For example:\n\n    {CALL}",
    f"For example:\n{CALL}\nThat creates a file.",
    f"```json\n{CALL}\n```\nThat creates a file.",
    f"{CALL} is how it looks.",
    *(f"You could send {call} to run it." for call in MARKED_CALLS),
    *(f"{call} is how it looks." for call in MARKED_CALLS),
    *(f"For example:\n~~~\n{call}\n~~~" for call in MARKED_CALLS),
    f"Like this: `{GEMMA_CALL}`",
    f"The page says:\n> {TAGGED_CALL}",
    "Qwen writes <tool_call> and </tool_call> around a call, and gemma4 starts with <|tool_call>",
    "<tool_call> is the opening tag.",
    CALL[:-3],
    'The record:\n{"name": "Ada", "arguments": {}}',
    '{"name": "bash"}',
    '{"name": "bash", "description": "Run a command.", "parameters": {}}',
    "bash(command=...)",
    r'bash(command="\ud83d")',
    "It goes in a <think> tag, and ends at </think> too.",
    "```python\nprint(1)\n```",
    "Models use `<think>` and `</think>` tags, and 1 < 2 <",
]
FRAGMENTS = [
    *MARKED_CALLS,
    *(CALL, "<tool_call>", "</tool_call>", "<think>", "</think>", "<tool_response>", "bash(", ")"),
    *("```", "`", "\n", " ", "Yes.", "so ", "{", "[", "]", "<", '"', ","),
]

split_indexes = st.lists(st.integers(0, 300), max_size=40) | st.just(list(range(300)))


@dataclass
class ParsedReply:
    answer: str
    calls: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    has_malformed_call: bool = False


def parse_reply(text: str, indexes: list[int], *, may_call: bool = True) -> ParsedReply:
    parser = StreamParser(lambda name: name == "bash")
    boundaries = sorted({0, len(text), *(index % (len(text) + 1) for index in indexes)})
    events = [event for start, end in pairwise(boundaries) for event in parser.feed(text[start:end])]
    final_events, parsed_calls = parser.finish(may_call=may_call)
    answer = ""
    for event in (*events, *final_events):
        if event.type == "text_delta":
            answer += event.content
        elif event.type == "reply_discarded":
            answer = ""
    return ParsedReply(
        answer, [(call.name, call.arguments) for call in parsed_calls], parser.has_malformed_call
    )


@pytest.mark.parametrize("text", [*MARKED_CALLS, *JSON_CALLS, *WHOLE_REPLY_CALLS])
@settings(max_examples=15)
@given(indexes=split_indexes)
def test_reply_with_only_a_call_has_no_answer(text: str, indexes: list[int]) -> None:
    assert parse_reply(text, indexes) == ParsedReply("", [EXPECTED_CALL])


@given(
    st.sampled_from(["", "Sure.", "Sure: ", "Use `ls`.\n", "```\nls\n```\n", "我来运行。"]),
    st.sampled_from(MARKED_CALLS),
    st.sampled_from(["Done.", "\nthen we will see."]),
    split_indexes,
)
def test_marked_call_is_removed_anywhere(before: str, call: str, after: str, indexes: list[int]) -> None:
    assert parse_reply(before + call, indexes) == ParsedReply(before, [EXPECTED_CALL])
    assert parse_reply(before + call + after, indexes) == ParsedReply(
        (before + after).lstrip(), [EXPECTED_CALL]
    )


@given(st.sampled_from(JSON_CALLS), split_indexes)
def test_json_call_after_the_answer_is_removed(call: str, indexes: list[int]) -> None:
    assert parse_reply(f"I will run it.\n\n{call}", indexes) == ParsedReply(
        "I will run it.\n\n", [EXPECTED_CALL]
    )


@given(st.sampled_from([*MARKED_CALLS, CALL]), split_indexes)
def test_consecutive_calls_are_all_returned(call: str, indexes: list[int]) -> None:
    assert parse_reply(f"Twice.\n{call}\n{call}\n", indexes) == ParsedReply("Twice.\n", [EXPECTED_CALL] * 2)


@given(split_indexes)
def test_string_arguments_keep_tags_and_punctuation(indexes: list[int]) -> None:
    value = 'a: {b, "c"}\n ``` \\n <think> <tool_response> </tool_call> <tool_call|>'
    for text in (
        json.dumps({"name": "bash", "arguments": {"command": value}}),
        TAGGED_CALL.replace('"touch x"', json.dumps(value)),
        *(call.replace("touch x", value) for call in MARKED_CALLS[1:]),
    ):
        assert parse_reply(text, indexes) == ParsedReply("", [("bash", {"command": value})])


def test_gemma_arguments_keep_their_types() -> None:
    text = '<|tool_call>call:bash{a:1.5, b:{c:[true,null,<|"|><|"|>]},d="e,f:"}<tool_call|>'
    assert parse_reply(text, []).calls == [("bash", {"a": 1.5, "b": {"c": [True, None, ""]}, "d": "e,f:"})]


@given(st.sampled_from(["", "Sure.\n"]), st.sampled_from(MALFORMED_CALLS), split_indexes)
def test_malformed_markup_is_removed_and_flagged(before: str, call: str, indexes: list[int]) -> None:
    assert parse_reply(before + call, indexes) == ParsedReply(before, has_malformed_call=True)


@given(st.sampled_from(MARKED_CALLS), split_indexes)
def test_no_call_is_returned_without_may_call(call: str, indexes: list[int]) -> None:
    assert parse_reply(f"Sure.\n{call}", indexes, may_call=False) == ParsedReply("Sure.\n")
    assert parse_reply(f"Sure.\n{CALL}", indexes, may_call=False) == ParsedReply(f"Sure.\n{CALL}")


@pytest.mark.parametrize("text", PLAIN_TEXTS)
@settings(max_examples=15)
@given(indexes=split_indexes)
def test_mentioned_call_stays_text(text: str, indexes: list[int]) -> None:
    assert parse_reply(text, indexes) == ParsedReply(text)


@given(st.text('ab {}[]`<"\n:', max_size=30), split_indexes)
def test_text_without_a_call_is_unchanged(text: str, indexes: list[int]) -> None:
    assert parse_reply(text, indexes) == ParsedReply(text)


@settings(max_examples=500)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join), split_indexes)
def test_result_is_independent_of_chunking(text: str, indexes: list[int]) -> None:
    assert parse_reply(text, indexes) == parse_reply(text, [])


def test_answer_text_is_not_delayed() -> None:
    parser = StreamParser(lambda name: name == "bash")
    for chunk in ("I", " will", " see [1], {a} and 1 < 2.", "\n", '{"name": "Ada",', "\nnow\n"):
        assert [event.content for event in parser.feed(chunk)] == [chunk]
    assert list(parser.feed(CALL)) == []


@given(
    st.sampled_from(
        [
            "<think>Hm.</think>\nYes.",
            "hm</think>Yes.",
            "Hm, so.</think> Yes.",
            "Yes.<thinking>Hm",
            f"<think>{TAGGED_CALL}</think>Yes.",
            f"Maybe:\n{TAGGED_CALL}\nNo.</think>Yes.",
        ]
    ),
    split_indexes,
)
def test_reasoning_never_stays_in_the_answer(text: str, indexes: list[int]) -> None:
    assert parse_reply(text, indexes) == ParsedReply("Yes.")


def test_markup_after_text_runs_with_permission(worker, project) -> None:
    turn = worker.turn(says("Creating it. ", GEMMA_CALL[:5], GEMMA_CALL[5:]))
    assert (turn.one("permission_required")["details"], turn.text) == ("touch x", "Creating it. Done.")
    assert (project / "x").exists()


def test_a_call_written_as_text_runs_under_permissions_and_an_example_does_not(worker, ollama, project):
    turn = worker.turn(says(CALL[:9], CALL[9:]), allow=False)
    assert (turn.one("permission_required")["details"], turn.text) == ("touch x", "Done.")
    ollama.will(says(PLAIN_TEXTS[1]))
    assert worker.session.say("Show me an example of a call").all("tool_start") == []
    assert not (project / "x").exists()


def test_reasoning_in_tags_reaches_no_answer_memory_or_note(hearth, ollama, vault):
    session = hearth.session()
    ollama.will(
        says("<thi", "nk>Musing.</th", "ink>\n\nHello."),
        calls("save_conversation", title="Chat"),
        says("Ok."),
    )
    turn = session.say("Hi")
    assert (turn.text, turn.one("assistant_message")["reasoning"]) == ("Hello.", "Musing.")
    session.say("Save this chat as a note")
    wait_for(lambda: "Hello." in hearth.http.get("/v1/memory").text)
    kept = (
        session.messages(),
        hearth.get("/v1/memory"),
        hearth.get("/v1/agent/sessions"),
        (vault / "Chats/Chat.md").read_text(),
    )
    assert "Musing" not in str(kept)
