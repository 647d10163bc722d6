"""How often the right note is among the first three results, for model-labelled questions."""

import json
from pathlib import Path

from bench.report import heading, show
from tests.support.hearth import Hearth

QUESTIONS = [
    json.loads(line) for line in Path(__file__).with_name("questions.jsonl").read_text().splitlines()
]
MODES = ("hybrid", "meaning", "keywords")


def report(hearth: Hearth, sets: list[str]) -> None:
    heading("The right note in the top three")
    for name in sets:
        asked = [each for each in QUESTIONS if each["set"] == name]
        found = {mode: sum(_is_found(hearth, each, mode) for each in asked) for mode in MODES}
        others = f"{found['meaning']} by meaning alone, {found['keywords']} by keywords alone"
        show(f"Of {len(asked)} questions, {name}", found["hybrid"], others)


def _is_found(hearth: Hearth, question: dict, mode: str) -> bool:
    hits = hearth.get("/v1/kb/search", q=question["question"], limit=3, mode=mode)["items"]
    return any(hit["path"] in question["notes"] for hit in hits)
