from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from fastapi import FastAPI

from hearth_common.clients import ModelClient, Peers
from hearth_common.database import Database
from hearth_common.jobs.dispatch import lease_routes
from hearth_common.search.stores import vector_store
from hearth_common.service import service_app
from hearth_common.settings import Settings
from hearth_common.tasks import running
from hearth_kb.checks import check
from hearth_kb.parts import Parts
from hearth_kb.routes import backup, bridge, jobs, reading, writing
from hearth_kb.schema import MENDING, MIGRATIONS


def create_app(settings: Settings, peers: Peers) -> FastAPI:
    database = Database(settings.home / "kb.db", MIGRATIONS, MENDING)
    vectors = vector_store(settings, "kb")
    models = ModelClient.to("modelmgr", peers)
    parts = Parts(settings, database, vectors, models, peers)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(database), closing(vectors):
            parts.writer.recover()
            async with models, running(*parts.chores()):
                yield

    app = service_app("kb", peers.secret, lifespan, lambda: check(parts, settings))
    for module in (reading, writing, bridge):
        app.include_router(module.routes(parts), prefix="/v1/kb", tags=["kb"])
    app.include_router(reading.internal_routes(parts))
    app.include_router(backup.routes(parts, settings))
    app.include_router(jobs.routes(parts))
    app.include_router(lease_routes(parts.job_store))
    return app
