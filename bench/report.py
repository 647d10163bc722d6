"""How every benchmark times and reports. A row has Hearth's figure, its baseline and their ratio."""

import os
import time
from pathlib import Path
from statistics import median, quantiles

ROWS_FILE = "BENCH_ROWS"
"""Names a file that gets the rows too."""
HEADER = "| Measure | Hearth | Baseline | Ratio |\n|---|---|---|---|"


def timed(action) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def spread(seconds: list[float], decimals: int = 0) -> str:
    middle, high = median(seconds) * 1000, quantiles(seconds, n=20)[-1] * 1000
    return f"median {middle:.{decimals}f} ms, p95 {high:.{decimals}f} ms"


def heading(title: str) -> None:
    _row(f"**{title}**", "", "", "")


def show(label: str, figure: object, baseline: object = "") -> None:
    """Floats are seconds."""
    ratio = f"{figure / baseline:.2f}" if isinstance(figure, float) and isinstance(baseline, float) else ""
    _row(label, *(f"{each:.3f} s" if isinstance(each, float) else each for each in (figure, baseline)), ratio)


def _row(*cells: object) -> None:
    print(line := f"| {' | '.join(map(str, cells))} |", flush=True)
    if ROWS_FILE in os.environ:
        with Path(os.environ[ROWS_FILE]).open("a", encoding="utf-8") as rows:
            print(line, file=rows)
