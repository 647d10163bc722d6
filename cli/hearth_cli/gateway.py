"""The running Hearth, as a client sees it."""

import asyncio
import subprocess
import sys
from collections.abc import Awaitable, Callable

from hearth_cli.entrance import required_entrance
from hearth_cli.terminal import console
from hearth_common.clients import Client, KbClient
from hearth_common.settings import Settings, load_settings
from hearth_common.wire.gateway import SignInLink


def connect(settings: Settings) -> KbClient:
    return KbClient("Hearth", *required_entrance(settings.place))


def on_gateway[T](action: Callable[[KbClient], Awaitable[T]]) -> T:
    async def run() -> T:
        async with connect(load_settings()) as gateway:
            return await action(gateway)

    return asyncio.run(run())


async def sign_in(
    gateway: Client, *, link: bool = True, browser: bool = False, address: str | None = None
) -> None:
    """The browser gets a link of its own. `address` is where another device reaches this Hearth."""
    if link:
        console.print(f"Sign in with this link, which works once: {await _new_link(gateway, address)}")
    if browser:
        _open_browser(await _new_link(gateway))


async def _new_link(gateway: Client, address: str | None = None) -> str:
    link = await gateway.fetch(SignInLink, "POST", "/v1/signin-links")
    return (address or gateway.url).rstrip("/") + link.path


def _open_browser(link: str) -> None:
    # In a process of its own: some browsers hold the call until they close, or take over the terminal.
    subprocess.Popen(
        [sys.executable, "-I", "-m", "webbrowser", "-t", link],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
