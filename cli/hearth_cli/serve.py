"""`hearth serve NAME`: one service in a process of its own."""

import asyncio
import importlib
from contextlib import ExitStack

from hearth_cli import home
from hearth_cli.entrance import owner_token
from hearth_cli.gateway import sign_in
from hearth_cli.servers import listen, serving, stop_signals, url_of
from hearth_cli.start_report import report_start
from hearth_cli.terminal import console
from hearth_common.clients import SERVICES, Client, peers_from
from hearth_common.errors import HearthError, InvalidError
from hearth_common.settings import Settings
from hearth_common.tasks import running

RETRY_SECONDS = 1


async def serve(settings: Settings, name: str) -> None:
    if name not in (*SERVICES, "gateway"):
        raise InvalidError(f"There is no service {name}. The services are gateway, {', '.join(SERVICES)}.")
    stopping, peers = stop_signals(), peers_from(settings)
    create_app = importlib.import_module(f"hearth_{name}.app").create_app
    with ExitStack() as stack:
        stack.enter_context(home.claim(settings, [name]))
        listener = listen(settings.host, settings.port)
        if name != "gateway":
            async with serving(create_app(settings, peers), listener):
                await stopping.wait()
            return
        url, token = url_of(listener), owner_token(settings.place)
        async with (
            serving(create_app(settings, peers, token), listener),
            Client("Hearth", url, token) as gateway,
        ):
            stack.enter_context(home.announced(settings, url, token))
            console.print(f"Hearth is running at {url}.")
            await sign_in(gateway)
            async with running(_report_once_up(gateway)):
                await stopping.wait()


async def relay(settings: Settings) -> None:
    from hearth_modelmgr.relay import start_relay

    stopping, server = stop_signals(), await start_relay(settings)
    await stopping.wait()
    server.close()


async def _report_once_up(gateway: Client) -> None:
    while True:
        try:
            return await report_start(gateway)
        except HearthError:
            await asyncio.sleep(RETRY_SECONDS)
