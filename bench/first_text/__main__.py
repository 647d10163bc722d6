"""Time to first text beside bare Ollama, then Hearth's own costs, with a large vault and memory."""

import argparse
import sys
from itertools import product
from pathlib import Path
from statistics import median

import httpx
import psutil

from bench.first_text import overhead, ways
from bench.first_text.recorder import recorder
from bench.first_text.stores import CONVERSATIONS, NUM_CTX, conversation, delete_chats, large_hearth, reached
from bench.memory.histories import locomo
from bench.report import heading, show
from bench.vault.quality import QUESTIONS
from tests.support.real_ollama import LARGE, REFERENCE, SMALL, real_ollama
from tests.support.scripted_ollama import ScriptedOllama

PARTS = ["browser", "terminal", "whole", "own"]


def usual(name: str, seconds: list[float]) -> float:
    print(f"{name:10}", *(f"{each:6.2f}" for each in seconds), file=sys.stderr)
    return median(seconds[1:])


def compare(hearth, ollama, relay, turns: list[dict], pause: float, parts: list[str]) -> None:
    messages = [turn["say"] for turn in turns]
    bare = ways.bare(ollama, hearth.settings["chat_model"], NUM_CTX, messages, pause)
    baseline = usual("bare", bare)
    for front in (part for part in parts if part in ways.FRONTS):
        relay.clear()
        with ways.FRONTS[front](hearth) as typist:
            seconds = [
                typist.send(words, pause if number else ways.IDLE_SECONDS)
                for number, words in enumerate(messages)
            ]
            show(
                f"Typed in the {front}{reached(typist.session, turns)}",
                usual(front, seconds),
                baseline,
            )
            if front == "browser" and "whole" in parts:
                show(
                    "The model's time a turn for reading ahead, beside that for answering",
                    *relay.seconds(len(messages)),
                )
                show("The first message of a new chat", seconds[0], bare[0])
                hearth.post(f"{typist.session.path}/compact")
                show("The first after a compaction", typist.send(messages[2], ways.IDLE_SECONDS), baseline)
    if "whole" in parts:
        session = hearth.session()
        recorded = ways.whole(session, relay.chats, messages, pause)
        whole, found = usual("whole", [turn.seconds for turn in recorded]), reached(session, turns)
        session.delete()
        show(f"Sent whole{found}", whole, baseline)
        show(
            "Sent whole, beside its requests replayed",
            whole,
            usual("replayed", ways.replayed(ollama, recorded, pause)),
        )


def on_real_models(hearth, options) -> None:
    with (
        real_ollama(options.models) as url,
        recorder(url) as relay,
        httpx.Client(base_url=url, timeout=None, trust_env=False) as ollama,
    ):
        show("Ollama", f"{ollama.get('/api/version').json()['version']}, on {psutil.cpu_count()} cores")
        for model in options.models:
            hearth.restart(ollama_url=relay.url, chat_model=(variant := ways.steady(ollama, model))).settle(
                600
            )
            for name, pause in product(options.conversations, options.pauses):
                # A message that is sent whole gains nothing from a longer pause.
                parts = [part for part in options.parts if part != "whole" or pause == min(options.pauses)]
                heading(f"First text on {model}, in the {name} conversation, with {pause:g} s between turns")
                compare(hearth, ollama, relay, conversation(name, options.data), pause, parts)
            ollama.post("/api/chat", json={"model": variant, "keep_alive": 0}).raise_for_status()


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.first_text", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with vault/, locomo/ and conversation.json")
    parser.add_argument("--models", nargs="+", default=[SMALL, LARGE], choices=[SMALL, LARGE, REFERENCE])
    parser.add_argument("--conversations", nargs="+", default=CONVERSATIONS, choices=CONVERSATIONS)
    parser.add_argument("--pauses", nargs="+", type=float, default=[2, 20], help="seconds between turns")
    parser.add_argument("--parts", nargs="*", default=PARTS, choices=PARTS)
    parser.add_argument("--notes", type=int, default=6000)
    parser.add_argument("--memories", type=int, default=100_000)
    options = parser.parse_args()
    sizes = (options.data, options.notes, options.memories)
    with (
        ScriptedOllama() as scripted,
        large_hearth(*sizes, ollama_url=scripted.url, chat_model="test:1b", turn_policy="native") as hearth,
    ):
        notes, memories = (hearth.get(f"/v1/{name}/status")["total"] for name in ("kb", "memory"))
        heading(f"With {notes:,} notes and {memories:,} memories")
        if "own" in options.parts:
            asked = [question for history in locomo(options.data) for question, _ in history.questions[::16]]
            overhead.until_the_call(
                hearth, scripted, [*asked, *(each["question"] for each in QUESTIONS[::2])]
            )
            overhead.each_chunk(hearth, scripted)
            overhead.start_and_idle(hearth)
            delete_chats(hearth)
        if set(options.parts) - {"own"}:
            on_real_models(hearth, options)


main()
