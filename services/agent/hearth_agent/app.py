from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from fastapi import FastAPI

from hearth_agent.container import Container
from hearth_agent.routes import (
    completions,
    extensions,
    inbox,
    learning,
    permissions,
    schedules,
    sessions,
    work,
)
from hearth_agent.schema import MENDING, MIGRATIONS
from hearth_common.clients import Peers
from hearth_common.database import Database
from hearth_common.prompts import ignored_overrides
from hearth_common.service import service_app
from hearth_common.settings import Settings
from hearth_common.tasks import running
from hearth_common.wire.doctor import Finding


def create_app(settings: Settings, peers: Peers) -> FastAPI:
    saved, unsaved = Database(settings.home / "agent.db", MIGRATIONS, MENDING), Database(None, MIGRATIONS)
    container = Container(settings, peers, saved, unsaved)
    dependencies = container.registry.dependencies

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(saved), closing(unsaved):
            container.sessions.resume()
            dependencies.schedules.follow_the_zone()
            container.servers.running_for(None)
            async with (
                dependencies.models,
                dependencies.memory,
                dependencies.kb,
                running(*container.create_background_tasks()),
            ):
                yield
                await container.runner.close()
                await container.turns.shut_down()
                await dependencies.terminals.close()
                await container.servers.close()

    async def run_checks() -> list[Finding]:
        ignored = [Finding(name="Prompts", message=message, level="warning") for message in ignored_overrides]
        return [*await dependencies.sandbox.check(), *ignored]

    app = service_app("agent", peers.secret, lifespan, run_checks)
    for module in (sessions, permissions, work, extensions, learning):
        app.include_router(module.routes(container), prefix="/v1/agent", tags=["agent"])
    for module in (schedules, inbox, completions):
        app.include_router(module.routes(container))
    app.post("/internal/erasures", include_in_schema=False)(container.erasures.confirm)
    return app
