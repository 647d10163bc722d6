"""The browser app's files. They hold no data, so they need no token."""

import mimetypes
import re
from pathlib import Path
from typing import Any, override

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.middleware.gzip import GZipMiddleware

from hearth_common.errors import UnavailableError

STATIC = Path(__file__).parent / "static"
_APP_PAGES = ("/", "/chat/{id}", "/notes", "/memory", "/tasks/{part}", "/system/{part}")
PATHS = re.compile(
    "|".join([*(re.sub(r"\{\w+\}", "[^/]+", page) for page in _APP_PAGES), "/docs", "/assets/.+"])
)


class _Assets(StaticFiles):
    @override
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["cache-control"] = "max-age=31536000, immutable"  # each name holds its file's hash
        return response


def assets() -> GZipMiddleware:
    mimetypes.add_type("text/javascript", ".js")  # Windows takes it from the registry, often as text/plain
    return GZipMiddleware(_Assets(directory=STATIC / "assets", check_dir=False), compresslevel=6)


def page_routes() -> APIRouter:
    router = APIRouter(include_in_schema=False)

    async def app_page() -> FileResponse:
        return _page("index.html")

    for path in _APP_PAGES:
        router.get(path)(app_page)

    @router.get("/docs")
    async def api_page() -> FileResponse:
        return _page("docs.html")

    return router


def _page(name: str) -> FileResponse:
    if not (STATIC / name).is_file():
        raise UnavailableError("The web app has not been built. Run `make setup` in the checkout.")
    return FileResponse(STATIC / name, headers={"cache-control": "no-cache"})
