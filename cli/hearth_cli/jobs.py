"""`hearth jobs`."""

from typing import Annotated
from urllib.parse import quote

import typer
from httpx_sse import EventSource
from rich.syntax import Syntax

from hearth_cli.gateway import on_gateway
from hearth_cli.plain import aside, printable
from hearth_cli.terminal import console, say
from hearth_common.clients import KbClient
from hearth_common.errors import HearthError
from hearth_common.wire.base import Page
from hearth_common.wire.jobs import UNFINISHED, Job, JobDetail, RefineRequest
from hearth_common.wire.modelmgr import ModelsState

app = typer.Typer(invoke_without_command=True)

JobId = Annotated[str, typer.Argument(metavar="ID")]


@app.callback()
def list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_jobs()


@app.command("list")
def list_jobs(limit: int = 20) -> None:
    """Show the latest jobs, newest first."""

    async def run(hearth: KbClient) -> None:
        jobs = (await hearth.fetch(Page[Job], "GET", "/v1/jobs", limit=limit)).items
        for job in jobs:
            say(_line(job))
        if any(job.status in UNFINISHED for job in jobs):
            await _explain_wait(hearth)
        elif not jobs:
            aside("No jobs yet.")

    on_gateway(run)


@app.command()
def watch(job_id: JobId) -> None:
    """Follow a job to its end, and show its diff. Exits with 1 unless it is done."""
    on_gateway(lambda hearth: _watch(hearth, job_id))


@app.command()
def cancel(job_id: JobId) -> None:
    """Stop a job. Its note stays as it is."""
    _act(job_id, "/cancel")


@app.command()
def retry(job_id: JobId) -> None:
    """Queue a failed or cancelled job again."""
    _act(job_id, "/retry")


@app.command()
def accept(job_id: JobId) -> None:
    """Save a result that is on offer, over the edit that was made meanwhile."""
    _act(job_id, "/accept")


@app.command()
def now() -> None:
    """Start waiting jobs without a minute of quiet first."""
    on_gateway(lambda hearth: hearth.call("POST", "/v1/modelmgr/run-now"))


def refine(note: str, instructions: list[str]) -> None:
    """Have the large model improve a note now, and show the diff. Ctrl+C leaves the job running."""

    async def run(hearth: KbClient) -> None:
        started = await hearth.refine(RefineRequest(path=note, instructions=" ".join(instructions), now=True))
        await _watch(hearth, started.job_id)

    on_gateway(run)


async def _watch(hearth: KbClient, job_id: str) -> None:
    job = await hearth.job(job_id)
    async with hearth.stream("GET", f"/v1/jobs/{quote(job.id)}/events") as response:
        async for frame in EventSource(response).aiter_sse():
            job = JobDetail.model_validate_json(frame.data)
            aside(_line(job))
    if job.status != "done":
        raise HearthError(f"The job is {job.status}.")
    if job.diff:
        diff = printable(job.diff)
        console.print(
            Syntax(diff, "diff", background_color="default", word_wrap=True) if console.is_terminal else diff
        )
        aside(
            f"To save it: hearth jobs accept {job.id}"
            if job.offered
            else f"To undo: hearth kb undo {job.change}"
        )


async def _explain_wait(hearth: KbClient) -> None:
    state = await hearth.fetch(ModelsState, "GET", "/v1/modelmgr")
    for line in filter(None, [state.swapping, *dict.fromkeys(state.background)]):
        aside(line)


def _act(job_id: str, action: str) -> None:
    say(_line(on_gateway(lambda hearth: hearth.job(job_id, "POST", action))))


def _line(job: Job) -> str:
    progress = f" {job.done}/{job.total}" if job.total > 1 else ""
    return f"{job.id}  {job.status}{progress}  {job.kind} {job.path}  {job.message}".rstrip()
