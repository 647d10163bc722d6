"""`hearth schedule`."""

import json
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from hearth_cli.gateway import on_gateway
from hearth_cli.plain import aside
from hearth_cli.terminal import say
from hearth_common.wire.base import Page
from hearth_common.wire.schedules import InboxItem, Schedule

app = typer.Typer(invoke_without_command=True)

Id = Annotated[str, typer.Argument(metavar="ID")]
Zone = Annotated[str | None, typer.Option(help="Such as Europe/Berlin. By default, yours.")]
Reminder = Annotated[bool | None, typer.Option(help="Only show the prompt, with no model.")]
Directory = Annotated[Path | None, typer.Option("--dir", "-C", help="Where it works.", resolve_path=True)]
Allowed = Annotated[
    list[str] | None,
    typer.Option(
        metavar="TOOL[:SUBJECT]", help="What a run may do unasked, such as bash:git. May be repeated."
    ),
]


@app.callback()
def list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_schedules()


@app.command("list")
def list_schedules() -> None:
    """Show them all, the next to run first."""
    schedules = on_gateway(lambda hearth: hearth.fetch(Page[Schedule], "GET", "/v1/schedules")).items
    for schedule in schedules:
        _show(schedule, times=1)
    if not schedules:
        aside('Nothing is scheduled. Try: hearth schedule add "in 20 minutes" "Remind me to stretch"')


@app.command()
def add(
    when: Annotated[str, typer.Argument(help='Such as "weekdays at 09:00", "every 2h", or cron.')],
    prompt: list[str],
    timezone: Zone = None,
    reminder: Reminder = None,
    directory: Directory = None,
    allow: Allowed = None,
) -> None:
    """Schedule a prompt. One that starts with "Remind me" needs no model."""
    fields = {"when": when, "prompt": " ".join(prompt), "timezone": timezone, "reminder": reminder}
    _send("POST", "", **fields, working_dir=directory and str(directory), grants=_grants(allow))


@app.command()
def edit(
    schedule_id: Id,
    when: str | None = None,
    prompt: str | None = None,
    timezone: Zone = None,
    reminder: Reminder = None,
    directory: Directory = None,
    allow: Allowed = None,
) -> None:
    """Change what is given. --allow replaces all that it was allowed; --allow "" leaves nothing."""
    fields = {"when": when, "prompt": prompt, "timezone": timezone, "reminder": reminder}
    _send("PATCH", schedule_id, **fields, working_dir=directory and str(directory), grants=_grants(allow))


@app.command()
def pause(schedule_id: Id) -> None:
    """Skip its runs until it is resumed."""
    _send("PATCH", schedule_id, paused=True)


@app.command()
def resume(schedule_id: Id) -> None:
    """Go on from its next time."""
    _send("PATCH", schedule_id, paused=False)


@app.command()
def run(schedule_id: Id) -> None:
    """Run it now, besides its usual times."""
    item = on_gateway(lambda hearth: hearth.fetch(InboxItem, "POST", f"{_route(schedule_id)}/run"))
    aside(f"Started. To see the result: hearth inbox show {item.id}")


@app.command()
def delete(schedule_id: Id) -> None:
    """Delete it. Its runs stay in the inbox."""
    on_gateway(lambda hearth: hearth.call("DELETE", _route(schedule_id)))


def _route(schedule_id: str) -> str:
    return f"/v1/schedules/{quote(schedule_id, safe='')}".removesuffix("/")


def _grants(allowed: list[str] | None) -> list[dict[str, str | None]] | None:
    pairs = (each.partition(":") for each in allowed or () if each)
    return [{"tool": tool, "subject": subject or None} for tool, _, subject in pairs] if allowed else None


def _send(method: str, schedule_id: str, **fields: object) -> None:
    body = json.dumps({name: value for name, value in fields.items() if value is not None}).encode()
    _show(on_gateway(lambda hearth: hearth.fetch(Schedule, method, _route(schedule_id), body)), times=5)


def _show(schedule: Schedule, times: int) -> None:
    state = " (paused)" if schedule.paused else "" if schedule.next_runs else " (ended)"
    say(f"{schedule.id}  {' '.join(schedule.prompt.split())}", "bold")
    say(f"        {'Reminds' if schedule.reminder else 'Runs'} {schedule.meaning}{state}")
    for moment in schedule.next_runs[:times] if schedule.next_runs[1:] else ():
        say(f"        {moment:%a %Y-%m-%d %H:%M %z}", "dim")
    for grant in schedule.grants:
        say(f"        May use {grant.tool} {grant.subject or ''}".rstrip())
