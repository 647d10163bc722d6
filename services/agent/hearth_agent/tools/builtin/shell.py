"""Running commands, to their end or on a terminal that stays open."""

import asyncio
import os
import re
import shutil
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from hearth_agent.shell.commands import Command, understand
from hearth_agent.shell.processes import NEEDS_BASH, Process
from hearth_agent.shell.sandbox import NO_SANDBOX, confinement
from hearth_agent.shell.terminals import Terminal
from hearth_agent.tools.base import ToolContext, ToolReturn
from hearth_agent.workspace import snapshots
from hearth_common.errors import InvalidError, UnavailableError
from hearth_common.tasks import in_thread, now
from hearth_common.wire.events import ToolOutput

MAX_SECONDS = 3600
STREAM_SECONDS = 0.1
STREAM_BYTES = 4000  # of each step's output, the end
MAX_STREAMED_CHARACTERS = 400_000
QUIET_SECONDS = 0.5
FIRST_OUTPUT_SECONDS = 3

NOT_ALL_HIDDEN = "The directory is too large for all of its secret files to be found and hidden."
_HINTS = {
    "is unreachable|name resolution|Could not resolve|EAI_AGAIN|Failed to connect|Connection refused": (
        "Without network=true a command has no network, and a server that it starts cannot be reached."
    ),
    "Read-only file system": "Only the working directory can be written, and .git only by git.",
}

Seconds = Annotated[float, Field(gt=0)]


async def bash(
    context: ToolContext,
    command: str,
    *,
    timeout: Seconds = 120,  # noqa: ASYNC109
    background: bool = False,
    network: bool = False,
) -> ToolReturn:
    """Run a shell command in the working directory."""
    workspace, shell = context.workspace, shutil.which("bash")
    if os.name != "posix" or shell is None:
        raise UnavailableError(NEEDS_BASH)
    if not os.path.isdir(workspace.root):  # noqa: ASYNC240
        raise InvalidError(f"The working directory {workspace.root} no longer exists.")
    if background:
        context.dependencies.terminals.check_room(context.session.id)
    parsed = await in_thread(understand, command, workspace)
    network = network or parsed.uses_network
    found, confined = await in_thread(
        lambda: (snapshots.survey(workspace), bool(context.dependencies.sandbox.program))
    )
    warnings = [] if parsed.only_reads else _undo_warnings(context, found, parsed, background)
    warnings += (
        [NOT_ALL_HIDDEN] * found.unfinished + ["It will have the network."] * network
        if confined
        else [NO_SANDBOX]
    )
    subjects = [command.strip()] if found.unfinished else parsed.subjects
    if network or parsed.dangers:
        subjects = [f"{command.strip()} ({'with the network, ' * network}in {workspace.root})"]
    facts = {
        "parts": parsed.parts,
        "dangers": parsed.dangers,
        "warnings": tuple(warnings),
        "unusual": network,
    }
    if await context.permit(command, *subjects, **facts):
        found = await in_thread(snapshots.survey, workspace)
    words = [shell, "-c", command]
    if confined:
        limits = await in_thread(confinement, workspace, found, network=network, git=parsed.uses_git)
        words = [*context.dependencies.sandbox.around(limits), *words]
    async with nullcontext() if parsed.only_reads else _watching(context, found):
        process = await Process.start(words, workspace.root, terminal=background)
        if background:
            opened = context.dependencies.terminals.add(context.session.id, command, process)
            return replace(await _news_of(opened), has_changed=True)
        try:
            finished = await _stream(context, process, min(timeout, MAX_SECONDS))
        finally:
            await process.stop()
    lines = [process.text().rstrip()]
    if not finished:
        lines.append(
            f"[Stopped after {timeout:g} s. For longer, add timeout in seconds, or background=true.]"
        )
    elif process.exit_code:
        hints = [hint for sign, hint in _HINTS.items() if confined and re.search(sign, lines[0][-2000:])]
        lines.append(" ".join([f"[Exit code {process.exit_code}.", *hints]) + "]")
    text = "\n".join(filter(None, lines)) or "Done, with no output."
    is_success = finished and not process.exit_code
    return ToolReturn(
        text,
        success=is_success,
        keep_tail=True,
        exit_code=process.exit_code if finished else None,
        has_changed=is_success
        and not parsed.only_reads
        and (parsed.has_untracked_effects or network or found.too_large),
    )


async def terminal(context: ToolContext, id: int, input: str = "", *, stop: bool = False) -> ToolReturn:
    """Read on from a command that bash started with background=true, and type input. stop=true ends it."""
    opened = context.dependencies.terminals.find(context.session.id, id)
    if stop:
        await opened.process.stop()
    if stop or not input:
        return await _news_of(opened)
    parsed = await in_thread(understand, input, context.workspace) if input.strip() else None
    details = f"Type into {opened.command}:\n{input}"
    await context.permit(details, details, dangers=parsed.dangers if parsed else ())
    async with _watching(context, await in_thread(snapshots.survey, context.workspace)):
        opened.process.type(input if input[-1] < " " else f"{input}\n")
        return await _news_of(opened)


def _watching(context: ToolContext, found: snapshots.Survey) -> AbstractAsyncContextManager[None]:
    return (
        nullcontext()
        if found.too_large
        else context.dependencies.history.watching_folder(context.session, context.workspace, found)
    )


def _undo_warnings(
    context: ToolContext, found: snapshots.Survey, command: Command, background: bool
) -> list[str]:
    if found.too_large:
        limits = f"{snapshots.MAX_ENTRIES:,} files or {snapshots.MAX_BYTES >> 30} GB"
        return [f"This cannot be undone: the working directory is too large, at over {limits}."]
    large = ", ".join(map(context.workspace.name_of, found.large[:5]))
    warnings = {
        f"Changes to files over {snapshots.MAX_FILE_BYTES >> 20} MB cannot be undone: {large}.": bool(large),
        "What it changes in the background cannot be undone.": background,
        "An undo restores files, but not git's history or index.": command.uses_git,
    }
    return [warning for warning, holds in warnings.items() if holds]


async def _stream(context: ToolContext, process: Process, seconds: float) -> bool:
    """False if the time ran out."""
    deadline, sent, room = now() + seconds, 0, MAX_STREAMED_CHARACTERS
    while not process.ended.done() and now() < deadline:
        await asyncio.wait([process.ended], timeout=min(STREAM_SECONDS, deadline - now()))
        if process.written > sent and room > 0:
            start = max(sent, process.written - STREAM_BYTES)
            text, sent = "…" * (start > sent) + process.text(start), process.written
            room -= len(text)
            context.session.append(ToolOutput(content=text))
    return process.ended.done()


async def _news_of(opened: Terminal) -> ToolReturn:
    """Waits until it has ended, or has printed something and gone quiet."""
    process, deadline = opened.process, now() + FIRST_OUTPUT_SECONDS
    while not process.ended.done() and now() < deadline:
        before = process.written
        await asyncio.wait([process.ended], timeout=QUIET_SECONDS)
        if process.written == before > opened.seen:
            break
    text, opened.seen = process.text(opened.seen).rstrip(), process.written
    state = (
        f'Still running. For more, call terminal {{"id": {opened.number}}}, with input to type or stop=true.'
    )
    if process.exit_code is not None:
        state = f"Ended with exit code {process.exit_code}."
    return ToolReturn(f"{text}\n[{state}]".lstrip("\n"), keep_tail=True)
