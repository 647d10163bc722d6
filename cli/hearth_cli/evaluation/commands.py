import re
import sys
from collections.abc import Sequence
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from hearth_cli.connection import Connection
from hearth_cli.entrance import required_entrance, write_private
from hearth_cli.evaluation import cases, report, trial
from hearth_cli.evaluation.checking import SANDBOX
from hearth_cli.evaluation.results import Run, on_shared_cases, read_run
from hearth_cli.evaluation.scratch import scratch_hearth
from hearth_cli.plain import aside, printable
from hearth_cli.terminal import console, say
from hearth_common import prompts
from hearth_common.errors import InvalidError, NotFoundError
from hearth_common.place import read_place
from hearth_common.settings import Settings, load_settings

app = typer.Typer(no_args_is_help=True)

Out = Annotated[Path, typer.Option("--out", "-o", metavar="FOLDER", help="For the JSON and the HTML page.")]


@app.command()
def run(
    models: Annotated[list[str], typer.Argument(metavar="MODEL...", help="One, or two to compare.")],
    files: Annotated[
        list[Path] | None,
        typer.Option("--cases", exists=True, dir_okay=False, help="Your own, in YAML. May be repeated."),
    ] = None,
    only: Annotated[list[str] | None, typer.Option(help="A case's name or kind. May be repeated.")] = None,
    repeat: Annotated[int, typer.Option(min=1, max=100, help="How often each case is run.")] = 1,
    own_prompts: Annotated[
        Path | None,
        typer.Option(
            "--prompts", exists=True, file_okay=False, help="In place of those that Hearth uses now."
        ),
    ] = None,
    label: Annotated[str | None, typer.Option(help="A name for this run, beside the model's.")] = None,
    out: Out = Path("hearth-eval"),
) -> None:
    """Run the cases against installed models, in a scratch home. Your own data is never touched."""
    if len(models) > 2:
        raise InvalidError("Give one model, or two. `hearth eval compare` takes any two results.")
    settings = load_settings()
    chosen = _runnable(cases.load(files or sorted(cases.SUITE.glob("*.yaml")), only or ()))
    out.mkdir(parents=True, exist_ok=True)
    runs = []
    for model in models:
        name = f"{model} {label}" if label else model
        runs.append(
            _run(settings, model, name, chosen * repeat, own_prompts or settings.home / prompts.FOLDER)
        )
        _save(out, [runs[-1]], ".json", runs[-1].model_dump_json(indent=2))
    _present(runs, out)


@app.command()
def compare(first: Path, second: Path, out: Out = Path("hearth-eval")) -> None:
    """Compare two runs' JSON files, on the cases that both have."""
    runs = [read_run(first), read_run(second)]
    out.mkdir(parents=True, exist_ok=True)
    _present(runs, out)


@app.command("prompts")
def write_prompts(
    folder: Annotated[Path | None, typer.Argument(help="By default, the one that Hearth reads.")] = None,
) -> None:
    """Write Hearth's prompts into files, commented out, for you to override."""
    folder = folder or read_place().home / prompts.FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    for name in prompts.FILES:
        if (file := folder / name).exists():
            aside(f"{file} is there already, and stays as it is.")
        else:
            file.write_text(prompts.template_for(name), encoding="utf-8")
            say(str(file))


@app.command()
def export(
    file: Annotated[Path | None, typer.Argument(help="By default, standard output.")] = None,
    sessions: Annotated[
        list[str] | None,
        typer.Option("--session", metavar="ID", help="This chat, rated or not. May be repeated."),
    ] = None,
) -> None:
    """Write the chats that you rated or corrected as JSONL for fine-tuning."""
    if file and file.exists():
        raise InvalidError(f"{file} exists. Choose another name.")
    hearth = Connection(*required_entrance(read_place()))
    with hearth.open("POST", "/v1/agent/examples", {"sessions": sessions or []}) as response:
        lines = response.read().decode()
    if not lines:
        raise NotFoundError(
            "There is nothing to export. Rate or correct a reply that draws on nothing private."
        )
    if file:
        write_private(file, lines)
    else:
        sys.stdout.write(lines)
    aside(f"Chats exported: {len(lines.splitlines())}.")


def _runnable(chosen: list[cases.Case]) -> list[cases.Case]:
    runnable = [case for case in chosen if SANDBOX.program or not case.needs_commands]
    if left_out := len(chosen) - len(runnable):
        aside(f"Cases left out, because there is no sandbox here for commands: {left_out}.", "yellow")
    if not runnable:
        raise InvalidError("No case is left to run.")
    return runnable


def _run(settings: Settings, model: str, label: str, chosen: Sequence[cases.Case], own_prompts: Path) -> Run:
    attempts = []
    with scratch_hearth(settings, model, own_prompts) as (hearth, vault):
        aside(f"Loading {model}.")
        if problem := trial.answer(hearth, vault.with_name("workspace"), ["Hello"]).problem:
            raise InvalidError(problem)
        for number, case in enumerate(chosen, start=1):
            attempts.append(done := trial.attempt(case, hearth, vault, trial.answer))
            verdict = f"failed: {done.faults[0]}" if done.faults else "passed"
            aside(f"{number}/{len(chosen)} {case.name}, {done.seconds:.0f} s, {verdict}")
    return Run(
        label=label,
        model=model,
        at=datetime.now().astimezone(),
        hearth=version("hearth-assistant"),
        settings={name: str(getattr(settings, name)) for name in ("num_ctx", "think", "embed_model")},
        prompts=[name for name in prompts.FILES if prompts.overrides(name, own_prompts)],
        attempts=attempts,
    )


def _present(runs: Sequence[Run], out: Path) -> None:
    header, *rows = report.rows_of(compared := on_shared_cases(runs))
    table = Table(*map(printable, header), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    console.print(table, soft_wrap=False)
    _save(out, compared, ".html", report.page_of(compared))


def _save(out: Path, runs: Sequence[Run], ending: str, text: str) -> None:
    name = re.sub(r"[^\w.]+", "-", " and ".join(run.label for run in runs))[:120]
    file = out / f"{runs[-1].at:%Y-%m-%d-%H%M%S}-{name}{ending}"
    file.write_text(text, encoding="utf-8")
    aside(f"Wrote {file}.")
