"""The commands. Each imports what it needs when it runs, so that no other pays for it."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from hearth_cli import chat_options as chat
from hearth_cli.lazy_group import LazyGroup
from hearth_cli.plain import printable
from hearth_common.errors import HearthError, InvalidError, server_extra

app = typer.Typer(cls=LazyGroup, rich_markup_mode=None, pretty_exceptions_enable=False)

OpenBrowser = Annotated[bool, typer.Option(help="Open the page, or only print its link.")]


@app.callback(invoke_without_command=True)
def chat_here(
    context: typer.Context,
    directory: chat.Directory = None,
    session: chat.Session = None,
    resume: chat.Resume = False,
    unsaved: chat.Unsaved = False,
    yolo: chat.Yolo = False,
    max_iterations: chat.Iterations = None,
    no_skills: chat.NoSkills = False,
    skills_paths: chat.SkillsPaths = None,
    no_agents_md: chat.NoAgentsMd = False,
    no_mcp: chat.NoMcp = False,
) -> None:
    """A personal AI agent that runs on your own machine. Without a command, it chats in this directory."""
    options = chat.ChatOptions.among(locals())
    if context.invoked_subcommand:
        if options != chat.ChatOptions():
            raise InvalidError(f"Put the options after `{context.invoked_subcommand}`.")
        return
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise InvalidError("Chatting needs a terminal. In a script or a pipe, use `hearth ask`.")
    from hearth_cli.tui.launch import chat_in_terminal

    chat_in_terminal(options)


@app.command()
def ask(
    message: Annotated[list[str] | None, typer.Argument(help="What is piped in is attached to it.")] = None,
    attach: Annotated[list[Path] | None, typer.Option(help="A file or an image. May be repeated.")] = None,
    role: Annotated[
        str | None, typer.Option(help="Switch the chat to this role's model. refine is the large one.")
    ] = None,
    plan: Annotated[
        bool | None, typer.Option(help="Answer by a plan, or never. By default, Hearth decides.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object at the end.")] = False,
    directory: chat.Directory = None,
    session: chat.Session = None,
    resume: chat.Resume = False,
    unsaved: chat.Unsaved = False,
    yolo: chat.Yolo = False,
    max_iterations: chat.Iterations = None,
    no_skills: chat.NoSkills = False,
    skills_paths: chat.SkillsPaths = None,
    no_agents_md: chat.NoAgentsMd = False,
    no_mcp: chat.NoMcp = False,
) -> None:
    """Do one turn. The answer goes to standard output; sources and tool calls go to standard error."""
    from hearth_cli.ask import ask_once

    options = chat.ChatOptions.among(locals())
    ask_once(" ".join(message or ()), attach or [], options, role, plan=plan, as_json=as_json)


@app.command()
def up(
    browser: OpenBrowser = True,
    link: Annotated[bool, typer.Option(help="Print a link that signs a browser in.")] = True,
    install_ollama: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="If this machine has no Ollama, install one here.")
    ] = None,
) -> None:
    """Run Hearth until Ctrl+C."""
    from hearth_cli.launcher import launch
    from hearth_common.settings import load_settings

    launch(load_settings(), install_ollama, browser=browser, link=link)


@app.command()
def serve(
    name: Annotated[str, typer.Argument(help="gateway, agent, memory, kb, voice or modelmgr.")],
) -> None:
    """Run one service, as compose does."""
    from hearth_cli.serve import serve as serve_one
    from hearth_cli.servers import run
    from hearth_common.settings import load_settings

    settings = load_settings()
    run(settings, serve_one(settings, name))


@app.command()
def worker() -> None:
    """Run jobs from Redis, as compose does."""
    from hearth_common.settings import load_settings

    with server_extra("hearth worker"):
        from hearth_cli.worker import work

    work(load_settings())


@app.command(hidden=True)
def relay() -> None:
    import asyncio

    from hearth_cli.serve import relay as relay_to_ollama
    from hearth_common.settings import load_settings

    asyncio.run(relay_to_ollama(load_settings()))


@app.command(hidden=True)
def prepare(volumes: Path, user: int, group: int) -> None:
    from hearth_cli.prepare import prepare as prepare_volumes
    from hearth_common.settings import load_settings

    prepare_volumes(load_settings(), volumes, user, group)


@app.command("open")
def open_page(
    browser: OpenBrowser = True,
    at: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Only print a link, for a device that reaches Hearth there."),
    ] = None,
) -> None:
    """Sign a browser in, with a link that works once."""
    from hearth_cli.gateway import on_gateway, sign_in

    on_gateway(lambda gateway: sign_in(gateway, browser=browser and not at, address=at))


@app.command()
def stop() -> None:
    """Stop the running Hearth."""
    from hearth_cli import background
    from hearth_common.place import read_place

    background.stop(read_place())


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if sys.platform == "win32" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # a pipe gets the old code page, which lacks most letters
    try:
        app(prog_name="hearth")
    except (HearthError, OSError) as error:
        sys.exit(f"hearth: {printable(str(error))}")
    except ValueError as error:
        from pydantic import ValidationError

        if not isinstance(error, ValidationError):
            raise
        fault = error.errors()[0]
        sys.exit(printable(f"hearth: {fault['input']!r} will not do as {fault['loc'][0]}. {fault['msg']}."))
