import os
import subprocess
import sys
import threading

import openai
import pytest

from tests.support.hearth import wait_for
from tests.support.scripted_ollama import Refusal, calls, says, text


@pytest.fixture
def client(hearth):
    with openai.OpenAI(base_url=f"{hearth.url}/v1", api_key=(hearth.home / "token").read_text()) as client:
        yield client


def history(*texts):
    return [{"role": ("user", "assistant")[place % 2], "content": each} for place, each in enumerate(texts)]


def ask(client, *texts, model="hearth", **options):
    return client.chat.completions.create(model=model, messages=history(*texts), **options)


def sessions(hearth):
    return hearth.get("/v1/agent/sessions")["items"]


def remembered(hearth, count):
    wait_for(lambda: hearth.get("/v1/memory/status")["total"] >= count)
    return sorted(each["text"] for each in hearth.get("/v1/memory", kind="message")["items"])


def test_a_resent_history_continues_its_session_and_is_remembered_once(client, hearth, ollama):
    assert [model.id for model in client.models.list()] == ["hearth", "hearth-private"]
    ollama.will(
        says("Noted."),
        [*text("Let me look."), *calls("search_knowledge", query="bread")],
        says("Hot\u2028", "ter."),
        says("Bye."),
    )
    first = ask(client, "I am allergic to peanuts")
    assert (first.choices[0].message.content, first.usage.completion_tokens) == ("Noted.", 20)
    said = ["I am allergic to peanuts", "Noted.", "How do I bake?"]
    *chunks, last = ask(client, *said, stream=True, stream_options={"include_usage": True})
    reply = "".join(chunk.choices[0].delta.content for chunk in chunks)
    assert (reply, chunks[-1].choices[0].finish_reason) == ("Let me look.\n\nHot\u2028ter.", "stop")
    assert last.usage.total_tokens > 0
    ask(client, *said, reply + "\n", "Thanks")
    earlier, later = ollama.chats[-2]["messages"], ollama.chats[-1]["messages"]
    assert later[: len(earlier)] == earlier
    assert len(sessions(hearth)) == 1
    assert remembered(hearth, 7).count(said[0]) == 1


def test_a_retry_replaces_its_turn_and_another_history_gets_its_own_session(client, hearth, ollama):
    ollama.will(*map(says, ["A.", "B.", "C.", "D."]))
    ask(client, "One")
    for _ in range(2):
        ask(client, "One", "A.", "Two")
    (only,) = sessions(hearth)
    assert "B." not in str(hearth.get(f"/v1/agent/session/{only['session_id']}/messages"))
    messages = [
        {"role": "system", "content": "Be terse."},
        *history("Elsewhere", "Indeed.", [{"type": "text", "text": "Three"}]),
    ]
    client.chat.completions.create(model="gpt-4o", messages=messages)
    system, *rest = (message["content"] for message in ollama.chats[-1]["messages"])
    assert system.endswith("Be terse.")
    assert rest[:2] == ["Elsewhere", "Indeed."]
    assert "Elsewhere" not in remembered(hearth, 6)


def test_a_private_chat_recalls_but_leaves_nothing(client, hearth, ollama):
    hearth.post("/v1/memory", text="I am allergic to peanuts")
    hearth.settle()
    ollama.will(says("Fruit."))
    ask(client, "Which snack can I eat?", model="hearth-private")
    assert "peanuts" in ollama.last_message
    assert sessions(hearth) == []


def test_nothing_waits_for_a_permission_and_failures_are_not_retried(client, hearth, ollama):
    ollama.will(calls("write", path="a.txt", content="a"), says("I may not."), *[Refusal(400, "unwell")] * 2)
    assert ask(client, "Go").choices[0].message.content == "I may not."
    assert not (hearth.home / "workspace/a.txt").exists()
    for stream in (False, True):
        with pytest.raises(openai.APIError, match="unwell"):
            list(ask(client, "Again", stream=stream))
    with pytest.raises(openai.BadRequestError, match="has to be the user's"):
        ask(client, "Hi", "Hello")
    with pytest.raises(openai.UnprocessableEntityError, match="response_format"):
        ask(client, "Hi", response_format={"type": "json_object"})


def test_hanging_up_stops_the_turn(client, hearth, ollama):
    ollama.will([*text("Once upon"), threading.Event()])
    with ask(client, "A story", stream=True) as stream:
        next(stream)
    wait_for(lambda: not hearth.get(f"/v1/agent/session/{sessions(hearth)[0]['session_id']}")["running"])


def test_the_llm_command_holds_a_conversation(hearth, ollama, tmp_path):
    model = f"- {{model_id: hearth, model_name: hearth, api_base: '{hearth.url}/v1', api_key_name: hearth}}"
    (tmp_path / "extra-openai-models.yaml").write_text(model)

    def llm(*arguments):
        command, variables = (
            [sys.executable, "-m", "llm", *arguments],
            os.environ | {"LLM_USER_PATH": str(tmp_path)},
        )
        return subprocess.check_output(command, env=variables, stdin=subprocess.DEVNULL, text=True)

    llm("keys", "set", "hearth", "--value", hearth.client("chat").token)
    ollama.will(says("Hello."), says("Again."))
    assert (llm("-m", "hearth", "Hi"), llm("-c", "More")) == ("Hello.\n", "Again.\n")
    assert len(sessions(hearth)) == 1
