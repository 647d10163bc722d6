"""`hearth kb` and `hearth claude-md`."""

from pathlib import Path
from typing import Annotated

import typer

from hearth_cli.gateway import on_gateway
from hearth_cli.jobs import refine
from hearth_cli.plain import aside
from hearth_cli.terminal import say
from hearth_common.clients import KbClient
from hearth_common.errors import HearthError, InvalidError
from hearth_common.wire import kb
from hearth_common.wire.base import Page

app = typer.Typer(no_args_is_help=True)
app.command()(refine)


@app.command()
def add(
    files: Annotated[list[Path], typer.Argument(help="PDF, DOCX, HTML, Markdown or text files.")],
    folder: Annotated[str, typer.Option(help="Where in the vault.")] = "Imports",
) -> None:
    """Turn documents into notes."""

    async def upload(hearth: KbClient) -> int:
        failures = 0
        for file in files:
            try:
                _show(
                    await hearth.upload(
                        kb.Receipt, "/v1/kb/upload", file.name, file.read_bytes(), folder=folder
                    )
                )
            except (HearthError, OSError) as error:
                failures += 1
                aside(str(error) if file.name in str(error) else f"{file.name}: {error}", "red")
        return failures

    if failures := on_gateway(upload):
        raise InvalidError(f"Not added: {failures} of {len(files)}.")


@app.command()
def search(
    words: list[str],
    tag: Annotated[str, typer.Option(help="Only notes with this tag.")] = "",
    folder: Annotated[str, typer.Option(help="Only notes in this folder.")] = "",
    limit: int = 5,
) -> None:
    """Find sections by keywords and by meaning."""
    hits = on_gateway(lambda hearth: hearth.search(" ".join(words), limit, tag, folder))
    for hit in hits:
        say(f"{hit.path} > {hit.heading}", "bold", link=hit.url)
        say(f"  {hit.summary}")
    if not hits:
        aside("No note matches.")


@app.command()
def status() -> None:
    """Show how far indexing has come, and any file that was left out."""
    state = on_gateway(lambda hearth: hearth.fetch(kb.VaultStatus, "GET", "/v1/kb/status"))
    say(f"Notes: {state.total:,}.")
    if state.pending:
        say(f"Not yet searchable by keywords: {state.unread:,}. By meaning: {state.pending:,}.")
    for line in filter(None, [state.problem, *state.notices]):
        say(line, "yellow")


@app.command()
def history(
    path: Annotated[str | None, typer.Argument(help="Only this note's.")] = None, limit: int = 20
) -> None:
    """List the changes made through Hearth, newest first."""
    query = {"limit": limit} | ({"path": path} if path else {})
    changes = on_gateway(lambda hearth: hearth.fetch(Page[kb.Change], "GET", "/v1/kb/history", **query)).items
    for change in changes:
        undone = " (undone)" if change.undone else ""
        say(f"{change.id:>5}  {change.at.astimezone():%Y-%m-%d %H:%M}  {change.by}: {change.summary}{undone}")
    if not changes:
        aside("No changes yet.")


@app.command()
def undo(
    change: Annotated[
        int | None, typer.Argument(min=1, max=2**62, help="From `history`. By default, the latest.")
    ] = None,
) -> None:
    """Take a change back."""
    _show(on_gateway(lambda hearth: hearth.undo(kb.Undo(id=change))))


@app.command()
def summarise(
    start: Annotated[
        bool | None, typer.Option("--start/--pause", help="Without either, only the estimate.")
    ] = None,
) -> None:
    """Have the fast model summarise every section."""
    method, action = ("GET", "") if start is None else ("POST", "/start" if start else "/pause")
    state = on_gateway(lambda hearth: hearth.fetch(kb.Summarising, method, f"/v1/kb/summaries{action}"))
    time = (
        f"{'about' if state.measured else 'at a guess'} {state.estimate_seconds / 60:,.0f} min of model time"
    )
    say(f"Sections without a summary: {state.missing:,} of {state.total:,}, {time}.")
    aside(
        state.problem
        or ("Running whenever nobody chats. --pause stops it." if state.running else "--start begins.")
    )


def claude_md(
    project: Annotated[
        str | None, typer.Argument(help="A tag or a `project` property. By default, the directory's name.")
    ] = None,
    directory: Annotated[Path, typer.Option("--directory", "-d", help="Where to write the file.")] = Path(),
    agents: Annotated[bool, typer.Option("--agents", help="Write AGENTS.md instead.")] = False,
    lines: Annotated[int, typer.Option(min=20, max=kb.MAX_BRIDGE_BYTES, help="The budget.")] = 200,
    refresh: Annotated[bool, typer.Option(help="Rewrite the file whenever its notes change.")] = True,
    show: Annotated[bool, typer.Option("--print", help="Print the text and write nothing.")] = False,
    registered: Annotated[bool, typer.Option("--list", help="List the files that are refreshed.")] = False,
) -> None:
    if registered:
        for each in on_gateway(KbClient.projects):
            say(f"{each.project}: {each.file} {each.problem or ''}".rstrip())
        return
    request = kb.BridgeRequest(
        project=project or directory.resolve().name,
        file="AGENTS.md" if agents else "CLAUDE.md",
        max_lines=lines,
        refresh=refresh,
    )

    async def generate(hearth: KbClient) -> kb.BridgeReply:
        preview = await hearth.bridge(request)
        if not (preview.notes or preview.left_out or not refresh):
            raise InvalidError(
                f"No public note belongs to {request.project}. Give some that tag or `project` property."
            )
        return (
            preview
            if show
            else await hearth.bridge(request.model_copy(update={"directory": str(directory.resolve())}))
        )

    reply = on_gateway(generate)
    say(reply.content.rstrip() if show else f"Wrote {reply.written}. Notes in it: {len(reply.notes)}.")
    if reply.left_out:
        aside(f"Did not fit, or not whole: {', '.join(reply.left_out)}. --lines raises the budget.", "yellow")


def _show(receipt: kb.Receipt) -> None:
    say(receipt.summary, link=receipt.url)
    for notice in receipt.notices:
        aside(notice, "yellow")
