"""What Hearth itself costs, with a model that answers at once."""

import json
import threading
import time

import httpx
import psutil

from bench.report import show, spread, timed
from tests.support.hearth import wait_for
from tests.support.scripted_ollama import DONE, says, text

TURNS_A_CHAT = 10
BETWEEN_SECONDS = 0.3
CHUNKS = 1000
IDLE_SECONDS = 20


class _Stamp(threading.Event):
    """In a reply, it holds the next line back for a token's time, and notes when that is sent."""

    def wait(self, _=None):
        time.sleep(0.01)
        self.at = time.perf_counter()


def until_the_call(hearth, ollama, questions: list[str]) -> None:
    called, seconds = [], []
    ollama.responders["test:1b"] = lambda _: called.append(time.perf_counter()) or says("Yes.")
    for start in range(0, len(questions), TURNS_A_CHAT):
        session = hearth.session()
        for question in questions[start : start + TURNS_A_CHAT]:
            time.sleep(BETWEEN_SECONDS)
            first, started = len(called), time.perf_counter()
            session.say(question)
            seconds += [each - started for each in called[first:][:1]]
    show("From the request to the call to Ollama", spread(seconds))


def each_chunk(hearth, ollama) -> None:
    stamps = [_Stamp() for _ in range(CHUNKS)]
    ollama.responders["test:1b"] = lambda _: [
        *(each for stamp in stamps for each in (stamp, *text("Ok "))),
        DONE,
    ]

    def delays(arrivals) -> str:
        moments = [time.perf_counter() for _ in arrivals]
        return spread([moment - stamp.at for moment, stamp in zip(moments, stamps, strict=True)], 1)

    with hearth.session().stream("Go on") as events:
        through = delays(event for event in events if event.name == "text_delta")
    request = {"model": "test:1b", "messages": [], "options": {}, "keep_alive": 1}
    with httpx.stream("POST", f"{ollama.url}/api/chat", json=request, trust_env=False) as reply:
        direct = delays(line for line in reply.iter_lines() if "message" in json.loads(line))
    show("A chunk from the model to the client, beside a direct connection", through, direct)


def start_and_idle(hearth) -> None:
    hearth.stop()
    show("`hearth up` until `/health` answers", timed(lambda: hearth.start(ready=False)))
    wait_for(lambda: hearth.health() == "ok", 60)
    hearth.settle(600)
    hearth.session().say("How do internal links work?")
    time.sleep(IDLE_SECONDS)
    process = psutil.Process(hearth.process.pid)
    cpu, memory = process.cpu_percent(IDLE_SECONDS), process.memory_info()
    sizes = f"{memory.rss / 1e6:.0f} MB, or {(memory.rss - memory.shared) / 1e6:.0f} MB without mapped files"
    show("Idle after a turn", f"{cpu:.1f}% of a core, {sizes}")
