"""`hearth up`: every service in one process, calling each other over local HTTP."""

import gc
import secrets
from contextlib import AsyncExitStack
from pathlib import Path

import hearth_agent.app
import hearth_gateway.app
import hearth_kb.app
import hearth_memory.app
import hearth_modelmgr.app
import hearth_voice.app
from hearth_cli import home
from hearth_cli.entrance import owner_token
from hearth_cli.gateway import sign_in
from hearth_cli.servers import listen, run, serving, stop_signals, url_of
from hearth_cli.start_report import report_start
from hearth_cli.terminal import console
from hearth_common.clients import SERVICES, Client, Peers
from hearth_common.settings import Settings
from hearth_common.tasks import running
from hearth_modelmgr.ollama_host import OllamaHost


def launch(settings: Settings, install_ollama: Path | None, *, browser: bool, link: bool) -> None:
    with home.claim(settings, ["gateway", *SERVICES]):
        run(settings, _serve(settings, _ollama_host(settings, install_ollama), browser=browser, link=link))


def _ollama_host(settings: Settings, install_folder: Path | None) -> OllamaHost | None:
    """An Ollama at an address that the owner chose is theirs to run, unless they asked for set-up."""
    usual = settings.ollama_url == Settings.model_fields["ollama_url"].default
    if usual or (settings.ollama_is_local and install_folder):
        return OllamaHost(settings.home / "ollama.log", install_folder and install_folder.resolve())
    return None


async def _serve(settings: Settings, ollama_host: OllamaHost | None, *, browser: bool, link: bool) -> None:
    stopping = stop_signals()
    front = listen(settings.host, settings.port)
    inner = {name: listen("127.0.0.1", 0) for name in SERVICES}
    peers = Peers({name: url_of(listener) for name, listener in inner.items()}, secrets.token_urlsafe(32))
    url, token = url_of(front), owner_token(settings.place)
    # Callees first, so that they are the last to stop.
    apps = [
        (hearth_modelmgr.app.create_app(settings, peers, ollama_host), inner["modelmgr"]),
        (hearth_memory.app.create_app(settings, peers), inner["memory"]),
        (hearth_kb.app.create_app(settings, peers), inner["kb"]),
        (hearth_agent.app.create_app(settings, peers), inner["agent"]),
        (hearth_voice.app.create_app(settings, peers), inner["voice"]),
        (hearth_gateway.app.create_app(settings, peers, token), front),
    ]
    async with AsyncExitStack() as stack:
        for app, listener in apps:
            await stack.enter_async_context(serving(app, listener))
        gc.freeze()  # or each full collection would go through all the modules, in the middle of a request
        gateway = await stack.enter_async_context(Client("Hearth", url, token))
        stack.enter_context(home.announced(settings, url, token))
        console.print(f"Hearth is running at {url}. Ctrl+C stops it.")
        await sign_in(gateway, link=link, browser=browser)
        async with running(report_start(gateway)):
            await stopping.wait()
