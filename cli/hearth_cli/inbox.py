"""`hearth inbox` and `hearth research`."""

import asyncio
import json
from typing import Annotated

import typer

from hearth_cli.chatting import inbox_line
from hearth_cli.gateway import on_gateway
from hearth_cli.plain import aside
from hearth_cli.terminal import say
from hearth_common.clients import Client
from hearth_common.errors import HearthError
from hearth_common.settings import load_settings
from hearth_common.wire.schedules import UNDER_WAY, InboxChange, InboxItem, InboxPage, SearchEngine

POLL_SECONDS = 0.25

app = typer.Typer(invoke_without_command=True)

Number = Annotated[int, typer.Argument(metavar="ID")]


@app.callback()
def list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_items()


@app.command("list")
def list_items(limit: int = 20) -> None:
    """Show the latest, newest first. A star marks what is unread."""
    items = on_gateway(lambda hearth: hearth.fetch(InboxPage, "GET", "/v1/inbox", limit=limit)).items
    zone = load_settings().timezone
    for item in items:
        due = f"{item.due_at.astimezone(zone):%Y-%m-%d %H:%M}"
        say(f"{item.id:>4} {' ' if item.read else '*'} {due}  {inbox_line(dict(item))}")
    if not items:
        aside("Your inbox is empty.")


@app.command()
def show(number: Number) -> None:
    """Wait for one, show it and mark it as read. Exits with 1 unless it is done."""
    on_gateway(lambda hearth: _show(hearth, number))


@app.command()
def cancel(number: Number) -> None:
    """Stop a run. Its schedule goes on."""
    item = on_gateway(lambda hearth: hearth.fetch(InboxItem, "POST", f"/v1/inbox/{number}/cancel"))
    say(inbox_line(dict(item)))


@app.command()
def read() -> None:
    """Mark all as read."""
    on_gateway(lambda hearth: hearth.call("PATCH", "/v1/inbox", InboxChange(read=True)))


def research(question: list[str]) -> None:
    async def run(hearth: Client) -> None:
        engine = await hearth.fetch(SearchEngine, "GET", "/v1/research")
        body = json.dumps({"question": " ".join(question)}).encode()
        item = await hearth.fetch(InboxItem, "POST", "/v1/research", body)
        aside(f"Searching through {engine.name}. Ctrl+C leaves it running, as {item.id} in the inbox.")
        await _show(hearth, item.id)

    on_gateway(run)


async def _show(hearth: Client, number: int) -> None:
    route = f"/v1/inbox/{number}"
    while (item := await hearth.fetch(InboxItem, "GET", route)).status in set(UNDER_WAY) - {"waiting"}:  # noqa: ASYNC110
        await asyncio.sleep(POLL_SECONDS)
    await hearth.call("PATCH", route, InboxChange(read=True))
    if item.status != "done":
        raise HearthError(f"{inbox_line(dict(item))} {item.text}".strip())
    say(item.text or item.title)
    if item.session_id:
        aside(f"To see all of it, or go on: hearth --session {item.session_id}")
