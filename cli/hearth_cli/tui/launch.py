import asyncio
import gc
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from hearth_cli import background
from hearth_cli.chat_options import ChatOptions
from hearth_cli.chatting import open_chat
from hearth_cli.connection import Connection, Json, route_of
from hearth_cli.entrance import entrance
from hearth_cli.plain import aside
from hearth_common.errors import HearthError
from hearth_common.place import read_place

if TYPE_CHECKING:
    from hearth_cli.tui.app import HearthApp

KILL_SECONDS = 0.2
HUNG_UP = 129  # the exit code that a shell gives for SIGHUP


def chat_in_terminal(options: ChatOptions) -> None:
    gc.disable()  # collecting while Textual is imported only slows the start
    place, notices = read_place(), []
    if (found := entrance(place)) is None:
        aside("Starting Hearth…")
        found = background.start(place)
        notices.append("Started Hearth. It runs on when you leave, until `hearth stop`.")
    hearth = Connection(*found)
    with ThreadPoolExecutor(1) as meanwhile:
        opening = meanwhile.submit(_open, hearth, options, notices)
        from hearth_cli.tui.app import HearthApp
    options, detail = opening.result()
    app = HearthApp(hearth, place, options, detail, notices)
    gc.freeze()
    gc.enable()
    try:
        asyncio.run(_run(app, options))
    finally:
        if last_words := app.chat.leave(delete=app.chat.is_throwaway(options)):
            aside(last_words)
    if app.return_code:
        raise SystemExit(app.return_code)


async def _run(app: HearthApp, options: ChatOptions) -> None:
    def leave_at_once() -> None:
        app.chat.leave(delete=app.chat.is_throwaway(options))
        os._exit(HUNG_UP)

    def hang_up() -> None:
        """The terminal is gone, and putting it back in order would fail or block."""
        app.workers.cancel_all()
        loop.call_later(KILL_SECONDS, leave_at_once)

    loop = asyncio.get_running_loop()
    if sys.platform != "win32":
        loop.add_signal_handler(signal.SIGHUP, hang_up)
        loop.add_signal_handler(signal.SIGTERM, app.exit)
    await app.run_async()


def _open(hearth: Connection, options: ChatOptions, notices: list[str]) -> tuple[ChatOptions, Json]:
    """In the current directory, unless Hearth cannot work there."""
    here = options if options.directory or options.session else replace(options, directory=Path.cwd())
    try:
        session_id, options = open_chat(hearth, here), here
    except HearthError as error:
        if here is options or error.code != "invalid":
            raise
        session_id = open_chat(hearth, options)
        notices.append(f"{error.message} This chat works in Hearth's workspace.")
    return options, hearth.call("GET", route_of(session_id))
