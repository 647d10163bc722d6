"""`hearth memory`: what Hearth remembers, and changing or erasing it."""

import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import BaseModel

from hearth_cli.gateway import on_gateway
from hearth_cli.plain import aside
from hearth_cli.terminal import ProgressBars, say
from hearth_common.clients import Client
from hearth_common.errors import InvalidError, UnavailableError
from hearth_common.text import clip
from hearth_common.wire import memory as wire
from hearth_common.wire.base import IndexStatus, Page
from hearth_common.wire.modelmgr import Progress

LINE_TOKENS = 60
CHUNK_BYTES = 1 << 20

app = typer.Typer(no_args_is_help=True)

Id = Annotated[int, typer.Argument(metavar="ID", min=0)]
Count = Annotated[int, typer.Option("--limit", "-n", min=1, max=1000)]


@app.command("list")
def list_memories(
    messages: Annotated[bool, typer.Option("--messages", help="What was said, in place of facts.")] = False,
    category: wire.Category | None = None,
    entity: Annotated[int | None, typer.Option(help="An id from `hearth memory entities`.")] = None,
    state: wire.State = "live",
    pinned: Annotated[bool, typer.Option("--pinned")] = False,
    limit: Count = 50,
) -> None:
    """Show the latest facts."""
    only = {"category": category, "entity": entity, "pinned": pinned or None, "state": state, "limit": limit}
    found = _fetch(Page[wire.Memory], "GET", "", None, kind="message" if messages else "fact", **only)
    _show(
        found.items, "There are none. Facts are drawn while Hearth is idle; `hearth memory draw` starts now."
    )


@app.command()
def search(
    query: list[str],
    facts: Annotated[bool, typer.Option("--facts", help="Facts alone.")] = False,
    limit: Count = 10,
) -> None:
    """Search all that was said, by words, meaning and date."""
    found = _fetch(
        Page[wire.Found], "GET", "/search", q=" ".join(query), limit=limit, kind="fact" if facts else None
    )
    _show([each.model_copy(update={"text": _fitting(each)}) for each in found.items], "Nothing matches.")


@app.command()
def add(text: list[str]) -> None:
    """Save a fact."""
    say(f"Saved as fact {_fetch(wire.Saved, 'POST', '', wire.NewMemory(text=' '.join(text))).id}.")


@app.command()
def edit(
    id: Id,
    text: Annotated[
        list[str] | None, typer.Argument(help="The new wording. The old one becomes history.")
    ] = None,
    category: wire.Category | None = None,
    subcategory: str | None = None,
) -> None:
    """Change a fact."""
    change = wire.FactChange(text=text and " ".join(text), category=category, subcategory=subcategory)
    if change == wire.FactChange():
        raise InvalidError("Give the new wording, --category or --subcategory.")
    _show([_fetch(wire.Memory, "PATCH", f"/{id}", change)])


@app.command()
def pin(id: Id) -> None:
    """Have a fact open every new chat."""
    _show([_fetch(wire.Memory, "PATCH", f"/{id}", wire.FactChange(pinned=True))])


@app.command()
def unpin(id: Id) -> None:
    """Have a fact recalled only when it is relevant."""
    _show([_fetch(wire.Memory, "PATCH", f"/{id}", wire.FactChange(pinned=False))])


@app.command()
def history(id: Id) -> None:
    """Show how a fact has changed, and where you said it."""
    found = _fetch(wire.History, "GET", f"/{id}/history")
    _show(found.versions)
    for each in found.sources:
        place = f"Said in chat {each.conversation}" if each.conversation else "Saved"
        say(f"{place} on {each.at.astimezone():%Y-%m-%d}: {clip(each.text, LINE_TOKENS)}", "dim")


@app.command()
def entities(limit: Count = 50) -> None:
    """Show the people, places and projects that facts mention."""
    for each in _fetch(Page[wire.Entity], "GET", "/entities", limit=limit).items:
        say(f"{each.id:>6}  {', '.join([each.name, *each.aliases])}  ({each.kind}; facts: {each.facts})")


@app.command()
def restore(id: Id) -> None:
    """Bring back a fact that was forgotten by the model, replaced or archived."""
    _show([_fetch(wire.Memory, "POST", f"/{id}/restore")])


@app.command()
def forget(
    what: Annotated[str | None, typer.Argument(metavar="ID|last|all")] = None,
    chat: Annotated[str | None, typer.Option(metavar="ID", help="A whole chat.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Erase for good, from memory and from the chats."""
    request, subject = _to_erase((what or "").lower(), chat)
    if not yes:
        say(subject)
        typer.confirm("Erase that? It cannot be undone.", abort=True)
    done = _fetch(wire.Erased, "POST", "/erase", request)
    say("Erased." if done.erased else "Memory held nothing of that.")
    for backup in done.backups:
        say(f"This backup may still hold it: {backup}", "yellow")


@app.command()
def export() -> None:
    """Print all of memory as JSON."""

    async def copy(hearth: Client) -> None:
        async with hearth.stream("GET", "/v1/memory/export") as response:
            async for chunk in response.aiter_bytes():
                sys.stdout.buffer.write(chunk)

    on_gateway(copy)


@app.command("import")
def import_(
    file: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="A zip, or its conversations.json.")
    ],
) -> None:
    """Bring in an export of ChatGPT, Claude or Hearth. Repeating it adds only what is new."""
    last = on_gateway(lambda hearth: _upload(hearth, file))
    if last.messages:
        say(f"Read {last.messages} messages in {last.conversations} conversations. New: {last.added}.")
    if not last.done:
        raise InvalidError(last.error) if last.error else UnavailableError("Hearth stopped. Import it again.")
    status()


@app.command()
def draw(
    imported: Annotated[
        bool | None, typer.Option("--imported/--no-imported", help="Start or stop reading imported messages.")
    ] = None,
) -> None:
    """Have the model read for facts now, without waiting until Hearth is idle."""
    _fetch(wire.Drawing, "DELETE" if imported is False else "POST", "/drawing", imported=imported)
    status()


@app.command()
def status() -> None:
    """Show how much is remembered, and what is still being worked on."""
    index, drawing = _fetch(IndexStatus, "GET", "/status"), _fetch(wire.Drawing, "GET", "/drawing")
    say(f"Messages and facts: {index.total}.")
    if index.pending:
        say(f"Found by keywords alone until they are indexed: {index.pending}.")
    about = "about" if drawing.measured else "at a guess"
    if drawing.waiting:
        say(f"Yet to be read for facts: {drawing.waiting}, {about} {_duration(drawing.waiting_seconds)}.")
    if drawing.offered:
        say(
            f"Imported messages of yours that are not read for facts: {drawing.offered}. That would take the "
            f"model {about} {_duration(drawing.offered_seconds)}. To start: hearth memory draw --imported"
        )
    for problem in filter(None, (index.problem, drawing.problem)):
        aside(problem, "yellow")


def _fetch[Reply: BaseModel](
    reply: type[Reply], method: str, path: str, body: BaseModel | None = None, **query: Any
) -> Reply:
    given = {name: value for name, value in query.items() if value is not None}
    return on_gateway(lambda hearth: hearth.fetch(reply, method, f"/v1/memory{path}", body, **given))


def _show(memories: list[wire.Memory], if_none: str = "") -> None:
    for each in memories:
        say(_line(each), "" if each.state == "live" else "dim")
    if not memories:
        aside(if_none)


def _line(memory: wire.Memory) -> str:
    filed = "/".join(filter(None, (memory.category, memory.subcategory)))
    marks = ", ".join(filter(None, (filed, "pinned" * memory.pinned, memory.state.removeprefix("live"))))
    speaker = f"{memory.speaker}: " if memory.kind == "message" else ""
    text = speaker + clip(memory.text, LINE_TOKENS) + (f"  ({marks})" if marks else "")
    return f"{memory.id:>6}  {memory.at.astimezone():%Y-%m-%d}  {text}"


def _fitting(found: wire.Found) -> str:
    return found.excerpt if clip(found.text, LINE_TOKENS).endswith("…") else found.text


def _to_erase(what: str, chat: str | None) -> tuple[wire.EraseRequest, str]:
    if chat and not what:
        return wire.EraseRequest(conversation=chat), f"The chat {chat}, and the facts drawn from it."
    if what == "all" and not chat:
        return wire.EraseRequest(all=True), "All messages and facts, and all chats."
    if chat or not (what == "last" or what.isdecimal()):
        raise InvalidError("Give one of: an id, `last`, `all`, or --chat ID.")
    memory = _fetch(wire.Memory, "GET", f"/{what}")
    return wire.EraseRequest(id=memory.id), _line(memory)


async def _upload(hearth: Client, file: Path) -> wire.ImportProgress:
    from httpx_sse import EventSource

    last, size = wire.ImportProgress(), file.stat().st_size  # noqa: ASYNC240
    with ProgressBars() as bars, file.open("rb") as stream:

        async def chunks() -> AsyncIterator[bytes]:
            while chunk := stream.read(CHUNK_BYTES):
                bars.show([Progress(step="Sending", completed=stream.tell(), total=size)])
                yield chunk

        async with hearth.stream("POST", "/v1/memory/import-file", chunks()) as response:
            async for event in EventSource(response).aiter_sse():
                last = wire.ImportProgress.model_validate_json(event.data)
                bars.show([Progress(step="Importing", completed=last.read, total=last.size)])
    return last


def _duration(seconds: int) -> str:
    if seconds < 90:
        return f"{seconds} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
