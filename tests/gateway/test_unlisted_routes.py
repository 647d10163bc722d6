"""The walks in test_access.py and test_tokens.py go by the OpenAPI document. These are the other routes."""

import importlib
from concurrent.futures import ProcessPoolExecutor

from fastapi.routing import iter_route_contexts
from websockets import InvalidStatus

from hearth_common.clients import SERVICES, Peers
from hearth_common.settings import Settings
from hearth_gateway.app import OTHER_PREFIXES
from tests.support.talker import voice_socket

PAGES = ["/", "/chat/{id}", "/notes", "/memory", "/tasks/{part}", "/system/{part}", "/docs"]
# What no token, a client token and the owner's get.
CLASSES = {
    **{("GET", page): (200, 200, 200) for page in PAGES},
    ("GET", "/assets"): (401, 403, 404),
    ("GET", "/signin"): (303, 303, 303),
    ("GET", "/openapi.json"): (401, 200, 200),
    ("GET", "/mcp"): (401, 405, 405),
    ("WS", "/v1/voice"): (401, 403, 101),
}


def unlisted(app):
    return {
        (method, route.path)
        for route in iter_route_contexts(app.routes)
        if not getattr(route, "include_in_schema", False)
        for method in route.methods or ["WS" if "WebSocket" in type(route.original_route).__name__ else "GET"]
    }


def reachable(home):
    """The gateway's own, and those of the services under a prefix that it passes on."""
    settings = Settings(home=home, embed_model="ollama:embed", _env_file=None)
    peers = Peers(dict.fromkeys(SERVICES, "http://127.0.0.1:1"), "secret")
    apps = {name: importlib.import_module(f"hearth_{name}.app") for name in (*SERVICES, "gateway")}
    proxies = {
        f"/v1/{prefix}{rest}" for prefix in (*SERVICES, *OTHER_PREFIXES) for rest in ("", "/{rest:path}")
    }
    own = unlisted(apps.pop("gateway").create_app(settings, peers, "token"))
    inner = {route for module in apps.values() for route in unlisted(module.create_app(settings, peers))}
    return {route for route in own if route[0] == "WS" or route[1] not in proxies} | {
        route for route in inner if route[1].startswith("/v1/")
    }


def status_of(hearth, method, path, authorization):
    headers = {"authorization": authorization}
    if method != "WS":
        with hearth.http.stream(method, path, headers=headers) as reply:
            return reply.status_code
    try:
        with voice_socket(hearth, additional_headers=headers):
            return 101
    except InvalidStatus as refusal:
        return refusal.response.status_code


def test_each_is_classified_and_answers_as_its_class_says(hearth, tmp_path):
    with ProcessPoolExecutor(1) as apart:  # an app that never runs never closes its database
        assert apart.submit(reachable, tmp_path / "apps").result() == CLASSES.keys()
    callers = [
        "",
        f"Bearer {hearth.client('chat', 'memory', 'notes:write').token}",
        hearth.http.headers["authorization"],
    ]
    assert {route: tuple(status_of(hearth, *route, each) for each in callers) for route in CLASSES} == CLASSES
