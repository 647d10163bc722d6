"""What every service's HTTP app has in common: one error shape, a request id, and a secret."""

import logging
import re
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hearth_common import callers
from hearth_common.errors import HearthError, InvalidError
from hearth_common.logs import REQUEST_HEADER, new_request_id, request_id
from hearth_common.wire.base import MAX_SQLITE_INTEGER, ErrorBody, ErrorDetail, Page
from hearth_common.wire.doctor import CHECKS, Finding

HEALTH = "/health"

Lifespan = Callable[[FastAPI], AbstractAsyncContextManager[None]]
Checks = Callable[[], Awaitable[list[Finding]]]
Limit = Annotated[int, Query(ge=1, le=1000)]
Cursor = Annotated[
    int | None, Query(ge=0, le=MAX_SQLITE_INTEGER, description="The `next_cursor` of the previous page.")
]
EVENT_STREAM: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {"text/event-stream": {}}}},
}
SearchText = Annotated[str, Query(min_length=1, max_length=4000)]


async def _caller_of(request: Request) -> callers.Caller:
    return callers.Caller.model_validate_json(request.headers.get(callers.HEADER, "{}"))


CalledBy = Annotated[callers.Caller, Depends(_caller_of)]


def base_app(name: str, lifespan: Lifespan, openapi_url: str | None = "/openapi.json") -> FastAPI:
    app = FastAPI(
        title=name,
        lifespan=lifespan,
        openapi_url=openapi_url,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        responses={"4XX": {"model": ErrorBody, "description": "The message says what to do."}},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    for kind in (HearthError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _handle)
    return app


def service_app(name: str, secret: str, lifespan: Lifespan, checks: Checks | None = None) -> FastAPI:
    """An app behind the gateway. It answers only callers that hold the services' secret."""
    app = base_app(name, lifespan)
    app.add_middleware(_RequireSecret, secret=secret)
    app.add_middleware(Traced, service=name)

    @app.get(HEALTH, include_in_schema=False)
    async def answer() -> None:
        """That it answers is all that a health check learns."""

    @app.post(CHECKS, include_in_schema=False)
    async def check() -> Page[Finding]:
        return Page(items=await checks() if checks else [])

    return app


def error_response(error: HearthError) -> JSONResponse:
    body = ErrorBody(error=ErrorDetail(code=error.code, message=error.message))
    return JSONResponse(body.model_dump(), status_code=error.status)


def bearer_token(headers: Headers) -> str:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return given.strip() if scheme.lower() == "bearer" else ""


def bears(headers: Headers, token: str) -> bool:
    return secrets.compare_digest(bearer_token(headers).encode(), token.encode())


async def _handle(request: Request, error: Exception) -> JSONResponse:
    match error:
        case HearthError():
            return error_response(error)
        case RequestValidationError():
            faults = "; ".join(_describe(fault) for fault in error.errors()[:5])
            return error_response(InvalidError(f"Fix the request. {faults}.", status=422))
        case HTTPException():
            message = f"{error.detail}: {request.method} {request.url.path}. The API is described at /docs."
            code = "not_found" if error.status_code == 404 else "invalid"
            return error_response(HearthError(message, code=code, status=error.status_code))
    message = f"Hearth hit a bug. Its log has the details, under {request_id.get()}; please report it."
    return error_response(HearthError(message))


def _describe(fault: dict[str, Any]) -> str:
    if isinstance(fault.get("input"), bytes):
        return "Send the body as JSON, with the header Content-Type: application/json"
    return f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"


class Traced:
    """Gives a request its id, and logs it by its route: a path or a query may hold the owner's words."""

    def __init__(self, app: ASGIApp, service: str) -> None:
        self._app = app
        self._log = logging.getLogger(f"hearth.{service}")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        given = Headers(raw=scope.get("headers", [])).get(REQUEST_HEADER, "")
        request_id.set(given if re.fullmatch(r"[\w-]{2,64}", given, re.ASCII) else new_request_id())
        started = time.perf_counter()

        async def send_traced(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)[REQUEST_HEADER] = request_id.get()
            if message["type"] in ("http.response.start", "websocket.accept"):
                route = getattr(scope.get("route"), "path", "-")
                answer = scope.get("method", "WS"), route, message.get("status", 101)
                self._log.info("%s %s %d in %.1f ms", *answer, (time.perf_counter() - started) * 1000)
            await send(message)

        await self._app(scope, receive, send_traced)


class _RequireSecret:
    def __init__(self, app: ASGIApp, secret: str) -> None:
        self._app = app
        self._secret = secret

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if (
            scope["type"] != "lifespan"
            and scope["path"] != HEALTH
            and not bears(Headers(scope=scope), self._secret)
        ):
            message = "This is one of Hearth's inner services. Call the gateway instead."
            app = error_response(HearthError(message, code="unauthorized", status=401))
        await app(scope, receive, send)
