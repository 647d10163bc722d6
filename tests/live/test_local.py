"""With its models present, Hearth tries to reach nothing. The kernel counts tries, native code's too."""

import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support import refining
from tests.support.hearth import CHECKOUT, Hearth, wait_for
from tests.support.isolation import isolated
from tests.support.scripted_ollama import calls, says
from tests.support.speech import whisper
from tests.support.talker import talking


def attempts():
    """Packets that had no route, and those to a closed port, such as that of a resolver on loopback."""
    lines = [line.split() for line in Path("/proc/net/snmp").read_text().splitlines()]
    counters = {
        f"{names[0]}{name}": int(value)
        for names, values in zip(lines[::2], lines[1::2], strict=True)
        for name, value in zip(names[1:], values[1:], strict=True)
    }
    if (newer := Path("/proc/net/snmp6")).exists():
        counters |= {name: int(value) for name, value in map(str.split, newer.read_text().splitlines())}
    return sum(
        counters.get(name, 0) for name in ("Ip:OutNoRoutes", "Ip6OutNoRoutes", "Udp:NoPorts", "Udp6NoPorts")
    )


def try_own_port():
    with socket.socket() as client:
        client.bind(("", 0))
        client.connect_ex(("127.0.0.1", client.getsockname()[1]))


@pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's namespaces")
def test_the_count_sees_a_connection_that_has_no_route():
    """Where even loopback is down."""
    program = "from tests.live.test_local import *; print(attempts()); try_own_port(); print(attempts())"
    counts = subprocess.check_output(["unshare", "-rn", sys.executable, "-c", program], cwd=CHECKOUT).split()
    assert int(counts[0]) == 0 < int(counts[1])


def test_the_models_are_present(tmp_path, ollama):
    with Hearth(
        tmp_path, ollama_url=ollama.url, chat_model="test:1b", turn_policy="native", whisper_model=whisper()
    ) as hearth:
        hearth.start(seconds=300)
        assert hearth.http.post("/v1/audio/speech", json={"model": "tts-1", "input": "Hello."}).is_success


@isolated
def test_chat_notes_memory_and_voice_reach_for_nothing(tmp_path, ollama, vault):
    refining.install(ollama)
    chosen = {
        "ollama_url": ollama.url,
        "chat_model": "test:1b",
        "turn_policy": "native",
        "whisper_model": whisper(),
        "vault": vault,
    }
    # Variables that are meant for other programs must not turn their libraries' tracing on.
    variables = {"LANGSMITH_TRACING": "true", "LANGSMITH_API_KEY": "none"}
    with Hearth(tmp_path, variables=variables, **chosen, **refining.SETTINGS) as hearth:
        hearth.start().post("/v1/memory", text="I am allergic to peanuts")
        hearth.settle()
        session = hearth.session()
        ollama.will(calls("search_knowledge", query="cycling"), says("No satay."))
        assert "peanuts" in session.say("Which snacks am I allergic to?").recalled[0]
        assert "Garage" in ollama.last_message

        ollama.responders["test:1b"] = lambda _: says("It is sunny.")  # background calls may come first
        speech = {"model": "tts-1", "input": "What is the weather like today?", "response_format": "pcm"}
        samples = np.frombuffer(hearth.http.post("/v1/audio/speech", json=speech).content, "<i2") / 32768
        with talking(session, hands_free=False) as talker:
            talker.send("press")
            talker.say(np.interp(np.arange(0, len(samples), 1.5), np.arange(len(samples)), samples))
            talker.send("release")
            talker.until("saying", text="It is sunny.")
        assert refining.ended(hearth, refining.refine(hearth, now=True))["status"] == "done"
        wait_for(lambda: hearth.health() == "ok")
        assert hearth.run("memory", "list").returncode == 0
    assert attempts() == 0
