"""Differences between Ollama's versions, runners, renderers and parsers."""

import pytest

from tests.support.modelmgr import Json, ModelManager
from tests.support.scripted_ollama import (
    MALFORMED_CALL_ERRORS,
    OVERFLOW_ERRORS,
    Model,
    Refusal,
    ScriptedOllama,
    says,
    text,
)

TOOLS = [{"type": "function", "function": {"name": "search", "parameters": {"type": "object"}}}]
CALLS = [{"id": "call_1", "function": {"name": "search", "arguments": {"query": "bread"}}}]
QUESTION = {"role": "user", "content": "How hot is the oven?"}
PREAMBLE = {"role": "assistant", "content": "Let me check.", "thinking": "A note has it."}
RESULT = {"role": "tool", "content": "240 degrees", "tool_call_id": "call_1"}

INLINE = [PREAMBLE | {"tool_calls": CALLS}]
SEPARATE = [PREAMBLE, {"role": "assistant", "content": "", "tool_calls": CALLS}]
OMITTED = [PREAMBLE | {"content": "", "tool_calls": CALLS}]


@pytest.mark.parametrize(
    ("version", "renderer", "expected"),
    [
        ("0.40.26", "gemma4", SEPARATE),
        ("0.32.1-rc0", "gemma4-small", SEPARATE),
        ("0.32.0", "gemma4-large", OMITTED),
        ("0.24.0", "gemma4", OMITTED),
        (None, "gemma4", OMITTED),
        ("0.40.26", "qwen3.5", INLINE),
        ("0.24.0", "", INLINE),
    ],
)
def test_text_before_a_tool_call_leaves_the_gemma4_turn_open(
    modelmgr: ModelManager, ollama: ScriptedOllama, version: str | None, renderer: str, expected: list[Json]
) -> None:
    ollama.version, ollama.models["test:1b"] = version, Model(renderer=renderer)
    ollama.will(says("240 degrees."))
    messages = [QUESTION, *INLINE, RESULT]
    assert modelmgr.start().send_chat(messages, tools=TOOLS)["done"]
    assert ollama.chats[0]["messages"] == [QUESTION, *expected, RESULT]

    modelmgr.http.post("/api/read-ahead", json={"model": "chat", "messages": messages, "tools": TOOLS})
    assert ollama.read_aheads[-1]["messages"] == ollama.chats[0]["messages"]


@pytest.mark.parametrize("reason", OVERFLOW_ERRORS.values(), ids=OVERFLOW_ERRORS)
def test_every_overflow_error_has_the_overflow_code(
    modelmgr: ModelManager, ollama: ScriptedOllama, reason: str
) -> None:
    ollama.will(Refusal(400, reason), Refusal(500, reason), [{"error": reason}])
    modelmgr.start()
    assert [modelmgr.send_chat()["code"] for _ in range(3)] == ["context_overflow"] * 3


@pytest.mark.parametrize("reason", MALFORMED_CALL_ERRORS.values(), ids=MALFORMED_CALL_ERRORS)
def test_an_unparseable_tool_call_has_its_own_code(
    modelmgr: ModelManager, ollama: ScriptedOllama, reason: str
) -> None:
    ollama.will(Refusal(500, reason), [*text("Let me check."), {"error": reason}], Refusal(500, reason))
    modelmgr.start()
    assert [modelmgr.send_chat(tools=TOOLS)["code"] for _ in range(2)] == ["malformed_call"] * 2
    assert modelmgr.send_chat()["code"] == "broken_stream"  # a request without tools expects no call


@pytest.mark.parametrize(
    ("refusal", "expected_code"),
    [
        (Refusal(500, "an error was encountered while running the model: unexpected EOF"), "broken_stream"),
        (Refusal(500, "error unmarshalling llm prediction response: invalid character"), "broken_stream"),
        (Refusal(400, "invalid character 'x' looking for beginning of value"), "ollama_error"),
    ],
)
def test_a_runner_or_request_error_is_not_a_malformed_call(
    modelmgr: ModelManager, ollama: ScriptedOllama, refusal: Refusal, expected_code: str
) -> None:
    ollama.will(refusal)
    assert modelmgr.start().send_chat(tools=TOOLS)["code"] == expected_code


@pytest.mark.parametrize("runner", ["mlx", "llama-server"])
@pytest.mark.parametrize("loaded_before_start", [False, True])
def test_a_model_that_grows_past_the_budget_is_not_refused(
    modelmgr: ModelManager, ollama: ScriptedOllama, runner: str, loaded_before_start: bool
) -> None:
    ollama.responders["test:1b"] = lambda _: says("Hello.")
    oversized = {"runner": runner, "context_length": 8192, "size": 5 * 10**9}
    if loaded_before_start:
        ollama.resident.append("test:1b")
        ollama.process_fields["test:1b"] = oversized
    assert modelmgr.start(model_memory_gb=4).send_chat()["done"]

    ollama.process_fields["test:1b"] = oversized
    assert modelmgr.get_state()["resident_bytes"] == 5 * 10**9
    assert modelmgr.send_chat()["done"]

    ollama.resident.clear()
    assert modelmgr.get_model()["fits"]
    assert modelmgr.send_chat()["done"]


def test_a_loaded_model_is_not_refused_for_its_estimate(
    modelmgr: ModelManager, ollama: ScriptedOllama
) -> None:
    ollama.models["test:1b"] = Model(size=7 * 10**9)
    ollama.resident.append("test:1b")
    ollama.process_fields["test:1b"] = {"runner": "mlx", "context_length": 131072, "size": 2 * 10**9}
    ollama.will(says("Hello."))
    assert modelmgr.start(model_memory_gb=4).send_chat()["done"]


def test_the_peak_size_of_an_mlx_model_evicts_nothing_when_it_reloads(
    modelmgr: ModelManager, ollama: ScriptedOllama
) -> None:
    ollama.models["other:1b"] = Model()
    ollama.resident.append("test:1b")
    modelmgr.start(model_memory_gb=4)
    for size in (10**9, 5 * 10**9):
        ollama.process_fields["test:1b"] = {"runner": "mlx", "context_length": 8192, "size": size}
        assert modelmgr.get_state()["resident_bytes"] == size

    ollama.resident[:] = ["other:1b"]
    ollama.will(says("Hello."))
    assert modelmgr.send_chat()["done"]
    assert ollama.resident == ["other:1b", "test:1b"]
