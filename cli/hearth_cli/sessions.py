"""`hearth sessions`: chats by directory, as files, and taking back what one did."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hearth_cli.chat_options import Directory
from hearth_cli.connection import route_of
from hearth_cli.gateway import on_gateway
from hearth_cli.terminal import say
from hearth_common.wire.agent import SessionCreated, SessionSummary, UndoRequest
from hearth_common.wire.base import Page
from hearth_common.wire.events import FilesRestored

app = typer.Typer(no_args_is_help=True)

SessionId = Annotated[str, typer.Argument(metavar="ID")]


@app.command("list")
def list_sessions(directory: Directory = None) -> None:
    """Show the latest chats."""
    query = {"empty": False} | ({"working_dir": str(directory)} if directory else {})
    for each in on_gateway(
        lambda hearth: hearth.fetch(Page[SessionSummary], "GET", "/v1/agent/sessions", **query)
    ).items:
        place = f"  ({each.working_dir})" if each.working_dir else ""
        say(f"{each.session_id}  {each.updated_at.astimezone():%Y-%m-%d %H:%M}  {each.title}{place}")


@app.command()
def export(session_id: SessionId) -> None:
    """Print a chat as JSONL."""
    sys.stdout.buffer.write(on_gateway(lambda hearth: hearth.call("GET", f"{route_of(session_id)}/export")))


@app.command("import")
def import_(file: Path, directory: Directory = None) -> None:
    """Bring an exported chat in, and print its new id."""
    content, query = file.read_bytes(), {"working_dir": str(directory)} if directory else {}
    say(
        on_gateway(
            lambda hearth: hearth.fetch(SessionCreated, "POST", "/v1/agent/sessions/import", content, **query)
        ).session_id
    )


@app.command()
def undo(
    session_id: SessionId,
    turn: Annotated[int | None, typer.Option(help="By default, the last with changes.")] = None,
) -> None:
    """Take back what a turn did to files."""
    request = UndoRequest(turn=turn)
    done = on_gateway(
        lambda hearth: hearth.fetch(FilesRestored, "POST", f"{route_of(session_id)}/undo", request)
    )
    say(done.summary + f" To take that back, add --turn {done.redo}." * bool(done.restored))
