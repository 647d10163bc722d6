from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI

from hearth_common.clients import Peers
from hearth_common.service import service_app
from hearth_common.settings import Settings
from hearth_common.tasks import running
from hearth_modelmgr.checks import Checks
from hearth_modelmgr.manager import Manager
from hearth_modelmgr.ollama import Ollama
from hearth_modelmgr.ollama_host import OllamaHost
from hearth_modelmgr.routes import internal_routes, public_routes
from hearth_modelmgr.schema import open_database


def create_app(settings: Settings, peers: Peers, host: OllamaHost | None = None) -> FastAPI:
    ollama = Ollama(settings.ollama_url, settings.ollama_socket)
    database = open_database(settings.home)
    manager = Manager(settings, database, ollama, host)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        try:
            async with (
                ollama,
                running(manager.first_run.run(), manager.embedder.load(), manager.background.tidier.run()),
            ):
                yield
                await manager.downloads.close()
                await manager.profiler.close()
        finally:
            database.close()
            if host:
                host.stop()

    app = service_app("modelmgr", peers.secret, lifespan, Checks(settings, manager, ollama).all)
    app.include_router(public_routes(manager))
    app.include_router(internal_routes(manager))
    return app
