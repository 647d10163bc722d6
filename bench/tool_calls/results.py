"""Selects samples, and logs and reports their results."""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median

from bench.report import show
from bench.tool_calls.agents import AgentRun

SEED = 0


@dataclass(frozen=True)
class Options:
    data_directory: Path
    agents: list[str]
    sample_size: int | None
    log_path: Path | None

    def select_samples[T](self, samples: Sequence[T]) -> list[T]:
        """Return up to `sample_size` samples. A smaller selection is a prefix of a larger one."""
        return random.Random(SEED).sample(samples, len(samples))[: self.sample_size]

    def log_run(self, run: AgentRun, **fields: object) -> None:
        if self.log_path:
            with self.log_path.open("a", encoding="utf-8") as log:
                print(json.dumps(fields | asdict(run), ensure_ascii=False), file=log)


def format_share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.0%})" if total else "no samples"


def compare_agents[T](
    part: str, samples: dict[str, T], run_sample: Callable[[str, T], tuple[AgentRun, bool]], options: Options
) -> None:
    """Report the pass rate of each agent. `run_sample(agent, sample)` returns a run and whether it passed."""
    cells = {}
    for agent in options.agents:
        runs, pass_count = [], 0
        for sample_id in options.select_samples(list(samples)):
            run, has_passed = run_sample(agent, samples[sample_id])
            options.log_run(run, part=part, agent=agent, sample=sample_id, passed=has_passed)
            runs.append(run)
            pass_count += has_passed
        cells[agent] = format_share(pass_count, len(runs))
        if runs:
            cells[agent] += f", median {median(run.seconds for run in runs):.1f} s"
        if error_count := sum(run.error is not None for run in runs):
            cells[agent] += f", {error_count} with an error"
    show(f"{part}: passed", cells.get("hearth", ""), cells.get("plain", ""))
