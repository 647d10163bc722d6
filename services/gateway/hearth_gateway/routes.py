import asyncio
import json

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse, RedirectResponse

from hearth_common.callers import Grant
from hearth_common.clients import Client
from hearth_common.errors import HearthError
from hearth_common.wire.base import Page
from hearth_common.wire.doctor import CHECKS, Finding
from hearth_common.wire.gateway import HealthReport, NewToken, SignInLink, TokenCreated
from hearth_common.wire.modelmgr import ModelsState
from hearth_gateway import openapi
from hearth_gateway.attempts import Attempts
from hearth_gateway.browsers import Browsers
from hearth_gateway.tokens import Tokens

COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow
HEALTH_SECONDS = 1.5


def sign_in_routes(browsers: Browsers, attempts: Attempts, cookie_name: str) -> APIRouter:
    router = APIRouter(tags=["gateway"])

    @router.post("/v1/signin-links")
    async def create_sign_in_link() -> SignInLink:
        """A link that signs one browser in. It works once, within ten minutes."""
        return SignInLink(path=f"/signin?code={browsers.new_code()}")

    @router.get("/signin", include_in_schema=False)
    async def sign_in(request: Request, code: str = "") -> RedirectResponse:
        if refusal := attempts.refusal(request, code):
            raise refusal
        response = RedirectResponse("/", status_code=303)  # without a cookie, the page says what to do
        if cookie := browsers.sign_in(code):
            by_https = request.headers.get("x-forwarded-proto") == "https"
            response.set_cookie(
                cookie_name, cookie, max_age=COOKIE_SECONDS, secure=by_https, httponly=True, samesite="strict"
            )
        else:
            attempts.note(request, code, worked=False)
        return response

    @router.delete("/v1/browsers", status_code=204)
    async def sign_out_browsers() -> None:
        """Signs every browser out."""
        browsers.sign_out_all()

    return router


def token_routes(tokens: Tokens) -> APIRouter:
    router = APIRouter(prefix="/v1/tokens", tags=["gateway"])

    @router.post("")
    async def create_token(request: NewToken) -> TokenCreated:
        """A token for a script or another agent. It never sees a private note."""
        return tokens.create(request)

    @router.get("")
    async def list_tokens() -> Page[Grant]:
        return Page(items=tokens.all())

    @router.delete("/{id}", status_code=204)
    async def revoke_token(id: str) -> None:
        tokens.revoke(id)

    return router


def overview_routes(services: dict[str, Client]) -> APIRouter:
    router = APIRouter(tags=["gateway"])

    @router.get("/health", openapi_extra={"security": []})
    async def read_health() -> HealthReport:
        """`degraded` means that a service, a model or Ollama is missing. See `GET /v1/modelmgr`."""
        try:
            async with asyncio.timeout(HEALTH_SECONDS):
                for name in services.keys() - {"modelmgr"}:
                    await services[name].call("GET", "/health")
                return HealthReport(
                    status=(await services["modelmgr"].fetch(ModelsState, "GET", "/v1/modelmgr")).status
                )
        except HearthError, TimeoutError:
            return HealthReport(status="degraded")

    @router.post("/v1/doctor")
    async def run_checks() -> Page[Finding]:
        """Checks all that Hearth depends on. It loads the chat model, and has it read three short prompts."""
        findings = []
        for name, service in services.items():
            try:
                findings += (await service.fetch(Page[Finding], "POST", CHECKS)).items
            except HearthError as error:
                findings.append(Finding(name=name, message=error.message, level="failed"))
        return Page(items=findings)

    @router.get("/openapi.json", include_in_schema=False)
    async def read_openapi(request: Request) -> JSONResponse:
        documents = [json.loads(await service.call("GET", "/openapi.json")) for service in services.values()]
        return JSONResponse(openapi.merge([request.app.openapi(), *documents]))

    return router
