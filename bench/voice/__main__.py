"""Voice beside the plain pipeline: a second of silence, transcribe, the whole reply, then speak."""

import argparse
import json
import tempfile
from pathlib import Path

import httpx

from bench.first_text.ways import steady
from bench.locomo import locomo_messages
from bench.report import heading, show
from bench.voice import delay, hearing
from bench.voice.people import TUNED_ON, everyday_sentences
from hearth_voice.models import load_whisper
from tests.support.hearth import Hearth
from tests.support.real_ollama import LARGE, SMALL, real_ollama
from tests.support.scripted_ollama import ScriptedOllama, says
from tests.support.speech import whisper

NUM_CTX = 8192
INSTANT = "test:1b"
INSTANT_REPLY = "That sounds like a good plan. Start with something small, and see how it goes."
PARTS = ("delay", "errors", "pauses", "wakes", "false-wakes", "interruptions")


def compare_delay(hearth: Hearth, listener, url: str, model: str, messages: list[str]) -> None:
    with httpx.Client(base_url=url, timeout=None, trust_env=False) as ollama:
        name = model if model == INSTANT else steady(ollama, model)
        hearth.restart(ollama_url=url, chat_model=name).settle(600)
        ours = delay.medians(f"{model} Hearth", delay.hands_free(hearth, messages))
        hearth.stop()
        plain = delay.medians(
            f"{model} plain", delay.plain(listener, ollama, name, {"num_ctx": NUM_CTX}, messages)
        )
    heading(f"From the end of speech to the first audio on {model}, beside the plain pipeline")
    for row in zip(delay.STAGES, ours, plain, strict=True):
        show(*row)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.voice", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with vault/, locomo/ and conversation.json")
    parser.add_argument("--whisper", default="tiny", choices=["tiny", "base", "small"])
    parser.add_argument(
        "--models", nargs="+", default=[INSTANT, SMALL, LARGE], choices=[INSTANT, SMALL, LARGE]
    )
    parser.add_argument("--parts", nargs="+", default=PARTS, choices=PARTS)
    parser.add_argument("--turns", type=int, default=10)
    options = parser.parse_args()
    data, parts, folder = options.data.resolve(), options.parts, whisper(options.whisper)
    sentences, listener = everyday_sentences(data), load_whisper(str(folder), lambda _: None)
    settings = {"whisper_model": folder, "num_ctx": NUM_CTX, "vault": data / "vault", "index_note": False}

    with (
        tempfile.TemporaryDirectory() as scratch,
        ScriptedOllama() as scripted,
        Hearth(Path(scratch), ollama_url=scripted.url, chat_model=INSTANT, **settings) as hearth,
    ):
        hearth.start(seconds=600)
        hearth.post("/v1/memory/import", messages=locomo_messages(data / "locomo" / TUNED_ON))
        hearth.settle(1200)
        scripted.responders[INSTANT] = lambda _: says("🙂")  # nothing to say aloud
        measures = {
            "errors": lambda: hearing.word_errors(hearth.session(save=False), listener, sentences),
            "pauses": lambda: hearing.pauses(hearth.session(save=False), sentences),
            "wakes": lambda: hearing.wakes(hearth.session(save=False)),
            "false-wakes": lambda: hearing.false_wakes(hearth.session(save=False), sentences),
            "interruptions": lambda: hearing.interruptions(hearth, scripted, sentences),
        }
        heading("Hearing")
        for part in filter(measures.__contains__, parts):
            measures[part]()
        if "delay" in parts:
            scripted.responders[INSTANT] = lambda _: says(INSTANT_REPLY)
            messages = json.loads((data / "conversation.json").read_text(encoding="utf-8"))[: options.turns]
            with real_ollama() as url:
                for model in options.models:
                    compare_delay(
                        hearth, listener, scripted.url if model == INSTANT else url, model, messages
                    )


main()
