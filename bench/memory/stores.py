"""A Hearth with the real embedder, default settings and no language model."""

import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.hearth import CHECKOUT, Hearth
from tests.support.scripted_ollama import Model, ScriptedOllama, says

INSTRUMENTED = [sys.executable, str(CHECKOUT / "bench/memory/instrumented.py")]
BATCH = 1000


@contextmanager
def empty_store(*, small_model=False, **variables):
    with tempfile.TemporaryDirectory() as scratch, ScriptedOllama() as ollama:
        if small_model:  # Hearth then embeds its classifier's examples, which would disturb a timing
            ollama.models["test:1b"] = Model(parameter_count=10**9)
        options = {"command": INSTRUMENTED, "variables": variables} if variables else {}
        with Hearth(
            Path(scratch), ollama_url=ollama.url, chat_model="test:1b", turn_policy="native", **options
        ) as hearth:
            yield hearth.start(seconds=600), ollama


def fill(hearth, messages, seconds=600):
    for start in range(0, len(messages), BATCH):
        hearth.post("/v1/memory/import", messages=messages[start : start + BATCH])
    hearth.settle(seconds)


def found(hearth, question, limit=10):
    return [item["source_id"] for item in hearth.get("/v1/memory/search", q=question, limit=limit)["items"]]


def recalls(hearth, questions):
    """For each question, the share of its evidence among the first 5 results, and among the first 10."""
    results = [(found(hearth, question), evidence) for question, evidence in questions]
    return [
        [len(evidence.intersection(ids[:k])) / len(evidence) for k in (5, 10)] for ids, evidence in results
    ]


def reaches_the_prompt(hearth, ollama, history) -> list[bool]:
    """For each question, whether a small model is shown words of its evidence without having to ask."""
    ollama.responders["test:1b"] = lambda _: says("Yes.")
    texts, reached = {message["id"]: message["text"] for message in history.messages}, []
    for question, evidence in history.questions:
        turn = hearth.session(save=False).say(question)
        sources = [
            source for each in (*turn.all("context"), *turn.all("tool_result")) for source in each["sources"]
        ]
        shown = [source["text"].strip("…") for source in sources if source["kind"] == "memory"]
        reached.append(any(words in texts[id] for words in shown for id in evidence))
    return reached
