from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from fastapi import FastAPI

from hearth_common.clients import ModelClient, Peers
from hearth_common.database import Database
from hearth_common.search.stores import vector_store
from hearth_common.service import service_app
from hearth_common.settings import Settings
from hearth_common.tasks import running
from hearth_memory.parts import Parts
from hearth_memory.routes import exchange, internal, memories
from hearth_memory.schema import MENDING, MIGRATIONS


def create_app(settings: Settings, peers: Peers) -> FastAPI:
    database = Database(settings.home / "memory.db", MIGRATIONS, MENDING)
    vectors = vector_store(settings, "memory")
    models = ModelClient.to("modelmgr", peers)
    parts = Parts(settings, database, vectors, models)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(database), closing(vectors):
            async with models, running(*parts.chores()):
                yield

    app = service_app("memory", peers.secret, lifespan)
    for module in (exchange, memories):  # `/{id}` comes last
        app.include_router(module.routes(parts), prefix="/v1/memory", tags=["memory"])
    app.include_router(internal.routes(parts))
    return app
