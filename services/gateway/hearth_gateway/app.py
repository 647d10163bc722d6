from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing

from fastapi import FastAPI
from starlette.routing import Route, WebSocketRoute

from hearth_common.clients import Client, Peers
from hearth_common.database import Database
from hearth_common.service import Traced, base_app
from hearth_common.settings import Settings
from hearth_common.tasks import running
from hearth_gateway.attempts import Attempts
from hearth_gateway.body_limits import BodyLimits
from hearth_gateway.browsers import Browsers
from hearth_gateway.guard import Guard, cookie_name
from hearth_gateway.mcp_route import McpRoute
from hearth_gateway.pages import assets, page_routes
from hearth_gateway.proxy import Proxy
from hearth_gateway.routes import overview_routes, sign_in_routes, token_routes
from hearth_gateway.schema import MIGRATIONS
from hearth_gateway.settings_routes import settings_routes
from hearth_gateway.socket_proxy import SocketProxy
from hearth_gateway.tokens import Tokens

OTHER_PREFIXES = {"jobs": "kb", "backup": "kb", "audio": "voice"} | dict.fromkeys(
    ("schedules", "inbox", "research", "chat", "models"), "agent"
)


def create_app(settings: Settings, peers: Peers, token: str) -> FastAPI:
    database = Database(settings.home / "gateway.db", MIGRATIONS)
    browsers, tokens, attempts = Browsers(database), Tokens(database), Attempts()
    services = {name: Client.to(name, peers) for name in peers.urls}

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            stack.enter_context(closing(database))
            for service in services.values():
                await stack.enter_async_context(service)
            async with running(mcp.run()):
                yield

    app = base_app("gateway", lifespan, openapi_url=None)
    app.add_middleware(BodyLimits)  # the last one added is the first to see a request
    app.add_middleware(Guard, settings, token, browsers, tokens, attempts)
    app.add_middleware(Traced, service="gateway")
    mcp = McpRoute(app)
    app.router.routes.append(Route("/mcp", mcp, include_in_schema=False))
    for prefix, name in ({name: name for name in services} | OTHER_PREFIXES).items():
        for path in (f"/v1/{prefix}", f"/v1/{prefix}/{{rest:path}}"):
            app.router.routes.append(
                Route(path, Proxy(services[name], services["agent"]), include_in_schema=False)
            )
    app.router.routes.append(WebSocketRoute("/v1/voice", SocketProxy(services["voice"])))
    app.include_router(sign_in_routes(browsers, attempts, cookie_name(settings)))
    app.include_router(token_routes(tokens))
    app.include_router(settings_routes(settings))
    app.include_router(overview_routes(services))
    app.include_router(page_routes())
    app.mount("/assets", assets())
    return app
