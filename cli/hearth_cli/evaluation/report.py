"""Runs side by side: as rows for the terminal, and as one HTML page that loads nothing."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from string import Template

from hearth_cli.evaluation.results import MEASURES, Attempt, Estimate, Measure, Run, difference, estimate

TITLES: dict[Measure, str] = {
    "success": "Success",
    "seconds": "Seconds a case",
    "output_tokens": "Tokens written",
    "context_tokens": "Tokens of context",
}
FEWEST_CASES = 5  # with fewer, resampling says nothing


def rows_of(runs: Sequence[Run]) -> list[list[str]]:
    """With a header. For two runs, the last column is their difference."""
    cases = len({attempt.case for attempt in runs[0].attempts})
    rows = [[f"{cases} cases, 95% intervals", *(run.label for run in runs)]]
    rows += [
        [TITLES[measure], *(_told(run.summary[measure], measure) for run in runs)] for measure in MEASURES
    ]
    if len(runs) == 2:
        rows[0].append("Difference")
        for row, measure in zip(rows[1:], MEASURES, strict=True):
            change = difference(runs[0], runs[1], measure)
            is_clear = cases >= FEWEST_CASES and (change.low > 0 or change.high < 0)
            row.append(_told(change, measure, "+") + ("" if is_clear else ", may be chance"))
    return rows


def page_of(runs: Sequence[Run]) -> str:
    header, *rows = rows_of(runs)
    kinds = dict.fromkeys(attempt.kind for attempt in runs[0].attempts)
    plots = [
        _plot(TITLES[measure], measure, runs, [None, *kinds])
        for measure in ("success", "seconds", "output_tokens")
    ]
    page = Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return page.substitute(
        title=escape(" and ".join(run.label for run in runs)),
        runs="".join(
            f'<li class="run{number}">{escape(_described(run))}</li>' for number, run in enumerate(runs)
        ),
        summary=_row(header, "th") + "".join(_row(row, "td") for row in rows),
        plots="".join(plots),
        cases=_row(["Case", *(run.label for run in runs)], "th") + _cases(runs),
    )


def _told(found: Estimate, measure: Measure, sign: str = "") -> str:
    form = sign + {"success": ".0%", "seconds": ".1f"}.get(measure, ",.0f")
    return f"{found.value:{form}} ({found.low:{form}} to {found.high:{form}})"


def _described(run: Run) -> str:
    prompts = f"prompts from {', '.join(run.prompts)}" if run.prompts else "its own prompts"
    settings = ", ".join(f"{name} {value}" for name, value in run.settings.items())
    return f"{run.label} on {run.at:%Y-%m-%d %H:%M}, Hearth {run.hearth} with {prompts}; {settings}"


def _row(cells: Sequence[str], tag: str) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"


def _plot(title: str, measure: Measure, runs: Sequence[Run], kinds: Sequence[str | None]) -> str:
    """For each kind, and for all with None, a dot and its interval for each run."""
    found = {
        kind: [
            estimate([each for each in run.attempts if kind in (None, each.kind)], measure) for run in runs
        ]
        for kind in kinds
    }
    most = 1 if measure == "success" else max(each.high for row in found.values() for each in row) or 1
    rows = []
    for kind, estimates in found.items():
        marks = []
        for number, each in enumerate(estimates):
            low, value, high = (f"{100 * end / most:.1f}%" for end in (each.low, each.value, each.high))
            marks.append(
                f'<svg class="run{number}" aria-hidden="true">'
                f'<line x1="{low}" x2="{high}" y1="50%" y2="50%"/>'
                f'<circle cx="{value}" cy="50%" r="4"/></svg><small>{_told(each, measure)}</small>'
            )
        rows.append(f"<dt>{escape(kind or 'All')}</dt><dd>{''.join(marks)}</dd>")
    return f"<h2>{title}</h2><dl>{''.join(rows)}</dl>"


def _cases(runs: Sequence[Run]) -> str:
    rows = []
    for case in dict.fromkeys(attempt.case for attempt in runs[0].attempts):
        cells = ("".join(_details(each) for each in run.attempts if each.case == case) for run in runs)
        rows.append(f"<tr><td>{escape(case)}</td>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>")
    return "".join(rows)


def _details(attempt: Attempt) -> str:
    verdict = "failed" if attempt.faults else "passed"
    parts = ("\n".join(attempt.faults), "\n".join(attempt.calls), attempt.reply)
    body = "".join(f"<pre>{escape(part)}</pre>" for part in parts if part)
    return (
        f'<details><summary class="{verdict}">{verdict} in {attempt.seconds:.1f} s</summary>{body}</details>'
    )
