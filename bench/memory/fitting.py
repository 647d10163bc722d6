"""Fits the ranker's weights: a softmax over each question's pool, with a penalty on their size."""

import pickle
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.memory.stores import empty_store, fill, found

PENALTY = 0.01
NEWTON_STEPS = 10
MAX_STEP = 0.5  # a full one overshoots at first


@dataclass(frozen=True)
class Example:
    history: str
    signals: dict[str, np.ndarray]
    wanted: np.ndarray
    """Each message's share of the evidence."""


def examples_of(history) -> list[Example]:
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch) / "signals"
        with empty_store(BENCH_SIGNALS=str(log)) as (hearth, _):
            fill(hearth, history.messages)
            source_ids = {
                each["id"]: each["source_id"] for each in hearth.get("/v1/memory", limit=1000)["items"]
            }
            examples = []
            for question, evidence in history.questions:
                found(hearth, question)
                messages, signals = pickle.loads(log.read_bytes())
                log.unlink()
                wanted = np.array([source_ids[each] in evidence for each in messages]) / len(evidence)
                examples.append(Example(history.name, signals, wanted))
    return examples


def fitted(examples: list[Example], names=None, penalty=PENALTY) -> dict[str, float]:
    names = names or list(examples[0].signals)
    tables = [np.array([each.signals[name] for name in names]).T for each in examples]
    spread = np.sqrt(np.mean([table.var(axis=0) for table in tables], axis=0)).clip(0.1)
    tables, weights = [table / spread for table in tables], np.zeros(len(names))
    for _ in range(NEWTON_STEPS):
        ridge = 2 * penalty * len(examples)
        slope, curve = ridge * weights, ridge * np.eye(len(names))
        for table, example in zip(tables, examples, strict=True):
            shares = np.exp((scores := table @ weights) - scores.max())
            shares /= shares.sum()
            centred = table - shares @ table
            slope -= example.wanted @ centred
            curve += example.wanted.sum() * (centred.T * shares) @ centred
        step = np.linalg.solve(curve, slope)
        weights -= step / max(1, np.sqrt(step @ slope / len(examples)) / MAX_STEP)
    return dict(zip(names, (weights / spread).round(3).tolist(), strict=True))
