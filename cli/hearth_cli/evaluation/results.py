"""A run's attempts, and what they add up to. A case is the unit of every interval, however often it ran."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Literal

import numpy as np
from pydantic import AwareDatetime, BaseModel, Field, ValidationError, computed_field

from hearth_common.errors import InvalidError

Z = 1.96  # for 95%
RESAMPLES = 4000


class Attempt(BaseModel):
    case: str
    kind: str
    faults: list[str]
    seconds: float
    output_tokens: int
    context_tokens: int
    calls: list[str]
    reply: str
    notices: list[str] = []


class Estimate(BaseModel):
    value: float
    low: float
    high: float


type Measure = Literal["success", "seconds", "output_tokens", "context_tokens"]
MEASURES: dict[Measure, Callable[[Attempt], float]] = {
    "success": lambda attempt: not attempt.faults,
    "seconds": lambda attempt: attempt.seconds,
    "output_tokens": lambda attempt: attempt.output_tokens,
    "context_tokens": lambda attempt: attempt.context_tokens,
}


class Run(BaseModel):
    format: Literal["hearth-eval"] = "hearth-eval"
    version: Literal[1] = 1
    label: str
    """It starts with the model's name."""
    model: str
    at: AwareDatetime
    hearth: str
    settings: dict[str, str]
    prompts: list[str]
    """The files that overrode Hearth's own."""
    attempts: list[Attempt] = Field(min_length=1)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> dict[Measure, Estimate]:
        return {measure: estimate(self.attempts, measure) for measure in MEASURES}


def read_run(file: Path) -> Run:
    try:
        return Run.model_validate_json(file.read_text(encoding="utf-8-sig"))
    except (ValidationError, UnicodeDecodeError) as error:
        raise InvalidError(f"{file} is not a result of `hearth eval`, or a newer Hearth wrote it.") from error


def by_case(attempts: Iterable[Attempt], measure: Measure) -> dict[str, float]:
    values = defaultdict(list)
    for attempt in attempts:
        values[attempt.case].append(MEASURES[measure](attempt))
    return {case: fmean(each) for case, each in values.items()}


def estimate(attempts: Iterable[Attempt], measure: Measure) -> Estimate:
    values = list(by_case(attempts, measure).values())
    return _wilson(fmean(values), len(values)) if measure == "success" else _bootstrap(values)


def difference(first: Run, second: Run, measure: Measure) -> Estimate:
    """The second less the first, case by case."""
    before, after = by_case(first.attempts, measure), by_case(second.attempts, measure)
    changes = [after[case] - before[case] for case in before]
    if measure != "success":
        return _bootstrap(changes)
    # Agresti and Min's half-counts, without which a few cases that all agree would look certain.
    count = len(changes) + 2
    middle, square = sum(changes) / count, (sum(each**2 for each in changes) + 1) / count
    reach = Z * math.sqrt((square - middle**2) / count)
    return Estimate(value=fmean(changes), low=max(-1, middle - reach), high=min(1, middle + reach))


def on_shared_cases(runs: Sequence[Run]) -> list[Run]:
    """Runs are compared on the cases that all of them have, and each under a label of its own."""
    shared = set.intersection(*({attempt.case for attempt in run.attempts} for run in runs))
    if not shared:
        raise InvalidError("Those runs have no case in common.")
    is_ambiguous = len({run.label for run in runs}) < len(runs)
    return [
        run.model_copy(
            update={
                "attempts": [attempt for attempt in run.attempts if attempt.case in shared],
                "label": f"{run.label} ({number})" if is_ambiguous else run.label,
            }
        )
        for number, run in enumerate(runs, start=1)
    ]


def _wilson(share: float, count: int) -> Estimate:
    middle = (share + Z**2 / (2 * count)) / (1 + Z**2 / count)
    reach = Z * math.sqrt(share * (1 - share) / count + Z**2 / (4 * count**2)) / (1 + Z**2 / count)
    return Estimate(value=share, low=max(0, middle - reach), high=min(1, middle + reach))


def _bootstrap(values: Sequence[float]) -> Estimate:
    means = np.random.default_rng(0).choice(values, (RESAMPLES, len(values))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    return Estimate(value=fmean(values), low=low, high=high)
