"""Memory through the gateway, with the real embedder: recall, corrections and large stores."""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from bench.memory import corrections, scale
from bench.memory.fitting import examples_of, fitted
from bench.memory.histories import chats, locomo
from bench.memory.stores import empty_store, fill, reaches_the_prompt, recalls
from bench.report import heading, show
from hearth_memory.search import ranker
from tests.support.hearth import Hearth
from tests.support.real_ollama import LARGE, real_ollama

PARTS = ["recall", "corrections", "scale"]


def training_examples(data: Path):
    histories = [*locomo(data), *chats()]
    histories += [each.by_keywords() for each in histories]
    histories.append(corrections.as_history(corrections.sequences("tuning")))
    return [example for history in histories for example in examples_of(history)]


def report_recall(data: Path) -> None:
    """One history a store, ranked with weights that were fitted without it."""
    examples, people = training_examples(data), locomo(data)
    heading("Recall at 5 and at 10")
    for title, histories, in_turns in (
        ("LoCoMo", people, False),
        ("LoCoMo, with no speakers", [each.anonymous() for each in people], False),
        ("An owner and an assistant", chats(), True),
    ):
        scores, reached = [], []
        for history in histories:
            weights = fitted([each for each in examples if each.history != history.name])
            with empty_store(small_model=in_turns, BENCH_WEIGHTS=json.dumps(weights)) as (hearth, ollama):
                fill(hearth, history.messages)
                scores += recalls(hearth, history.questions)
                reached += reaches_the_prompt(hearth, ollama, history) if in_turns else []
        show(
            f"{title}, {len(scores)} questions", ", ".join(f"{each:.3f}" for each in np.mean(scores, axis=0))
        )
        if reached:
            show("Asked in a new chat, some of the evidence reaches the prompt", f"{np.mean(reached):.0%}")


def report_corrections(name: str) -> None:
    sequences = corrections.sequences(name)
    heading(f"{len(sequences)} sequences of corrections")

    def tell(title: str, counts: Counter) -> None:
        first, replaced = counts["first"] / len(sequences), f"{counts['replaced']} of {counts['outdated']}"
        show(title, f"truth first {first:.0%}, lost {counts['lost']}, outdated and replaced {replaced}")

    with tempfile.TemporaryDirectory() as scratch, real_ollama() as url:  # noqa: SIM117
        with Hearth(Path(scratch), ollama_url=url, chat_model=LARGE) as hearth:
            corrections.tell(hearth.start(seconds=600), sequences)
            tell("All in one store, no model", corrections.score(hearth, enumerate(sequences)))
            started = time.perf_counter()
            corrections.draw(hearth)
            seconds = (time.perf_counter() - started) / sum(len(each["said"]) for each in sequences)
            tell(f"All in one store, {LARGE}", corrections.score(hearth, enumerate(sequences)))
            tell(f"Each alone, {LARGE}", corrections.score_alone(hearth, sequences))
    show("Drawing facts from a message", seconds)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.memory", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with LoCoMo's conversations in locomo/")
    parser.add_argument("--parts", nargs="*", choices=[*PARTS, "fit"], default=PARTS)
    parser.add_argument("--sequences", choices=["tuning", "held_out"], default="held_out")
    parser.add_argument("--messages", nargs="*", type=int, default=[100_000], help="sizes of store, rising")
    parser.add_argument("--made-up-vectors", action="store_true", help="times all but embedding; no recall")
    options = parser.parse_args()
    if not locomo(options.data):
        parser.error(f"{options.data / 'locomo'} holds no conversations")
    if "fit" in options.parts:
        weights = json.dumps(fitted(training_examples(options.data)), indent=2)
        Path(ranker.__file__).with_name("weights.json").write_text(f"{weights}\n")
    if "recall" in options.parts:
        report_recall(options.data)
    if "corrections" in options.parts:
        report_corrections(options.sequences)
    if "scale" in options.parts:
        variables = {"BENCH_MADE_UP_VECTORS": "1"} if options.made_up_vectors else {}
        with empty_store(**variables) as (hearth, ollama):
            scale.report(hearth, ollama, locomo(options.data), options.messages, real=not variables)


main()
