import re

import httpx
import psutil
import pytest

WEBSOCKET = {
    "connection": "Upgrade",
    "upgrade": "websocket",
    "sec-websocket-version": "13",
    "sec-websocket-key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}


@pytest.fixture
def stranger(hearth):
    with httpx.Client(base_url=hearth.url, trust_env=False) as client:
        yield client


def test_every_route_but_health_needs_the_owners_token(hearth, stranger):
    paths = hearth.get("/openapi.json")["paths"]
    routes = [(method, re.sub(r"\{\w+\}", "1", path)) for path, item in paths.items() for method in item]
    assert {path.split("/")[2] for path in paths if path != "/health"} >= {
        "agent",
        "kb",
        "memory",
        "modelmgr",
    }

    for headers in ({}, {"authorization": "Bearer wrong"}, {"authorization": "Bearer é".encode()}):
        answered = {
            path
            for method, path in routes
            if stranger.request(method, path, headers=headers).status_code != 401
        }
        assert answered == {"/health"}
    assert "hearth open" in stranger.get("/openapi.json").json()["error"]["message"]


@pytest.mark.parametrize("upgrade", [{}, WEBSOCKET], ids=["HTTP", "WebSocket"])
def test_a_foreign_host_or_origin_is_refused_even_with_the_token(hearth, upgrade):
    port = hearth.settings["port"]
    for foreign in [
        {"host": f"evil.example:{port}"},
        {"host": f"localhost.evil.example:{port}"},
        {"host": f"evil.example@localhost:{port}"},
        {"origin": "https://evil.example"},
        {"origin": "null"},
        {"origin": f"http://127.0.0.1:{port + 1}"},
    ]:
        for path in ("/", "/health", "/v1/agent/sessions"):
            assert hearth.http.get(path, headers=foreign | upgrade).status_code == 403, (foreign, path)


def test_its_own_names_and_those_the_owner_adds_are_accepted(unstarted):
    unstarted.settings["allowed_hosts"] = "Hearth.home.example, other.example"
    unstarted.start()
    for host in ("localhost:8900", "[::1]:8900", "hearth.home.example"):
        headers = {"host": host, "origin": f"http://{host}"}
        assert unstarted.http.get("/v1/agent/sessions", headers=headers).status_code == 200


def test_a_link_signs_in_once_and_the_cookie_lasts_until_revoked(hearth, stranger):
    link = hearth.printed_link()
    cookie = stranger.get(link).headers["set-cookie"].lower()
    assert "httponly" in cookie
    assert "samesite=strict" in cookie
    assert "set-cookie" not in stranger.get(link).headers

    hearth.restart()
    assert stranger.get("/v1/agent/sessions").status_code == 200
    hearth.http.delete("/v1/browsers").raise_for_status()
    assert stranger.get("/v1/agent/sessions").status_code == 401


def test_the_inner_services_answer_neither_strangers_nor_the_owners_token(hearth):
    sockets = psutil.Process(hearth.process.pid).net_connections()
    inner = {s.laddr for s in sockets if s.status == "LISTEN" and s.laddr.port != hearth.settings["port"]}
    assert len(inner) == 5
    for host, port in inner:
        assert host == "127.0.0.1"
        assert hearth.http.get(f"http://{host}:{port}/openapi.json").status_code == 401


def test_internal_routes_and_other_files_cannot_be_reached_through_the_gateway(hearth):
    for path in (
        "/internal/recall",
        "/api/chat",
        "/v1/memory/%2e%2e/%2e%2e/internal/recall",
        "/assets/%2e%2e/%2e%2e/app.py",
    ):
        for method in ("GET", "POST"):
            reply = hearth.http.request(method, path)
            assert reply.status_code in (400, 404, 405)
            assert reply.json()["error"]["message"]


def test_an_oversized_body_is_refused_in_the_usual_shape(hearth):
    body = b" " * (32 * 1024 * 1024 + 1)
    for content in (body, iter([body])):
        reply = hearth.http.post("/v1/tokens", content=content, headers={"content-type": "application/json"})
        assert (reply.status_code, reply.json()["error"]["code"]) == (413, "too_large")


@pytest.mark.parametrize(("depth", "status"), [(190, 200), (210, 400), (1_000_000, 400)])
def test_json_that_is_nested_too_deeply_is_refused(hearth, depth, status):
    body = f'{{"text": "{"[" * 500}", "more": {"[" * depth}{"]" * depth}}}'
    reply = hearth.http.post("/v1/memory", content=body, headers={"content-type": "application/json"})
    assert (reply.status_code, "at most 200 deep" in reply.text) == (status, status == 400)


def test_guessing_is_stopped_and_whoever_is_in_stays_in(hearth, stranger):
    def status(token):
        return stranger.get("/v1/kb/status", headers={"authorization": f"Bearer {token}"}).status_code

    unused = hearth.client().token
    assert {status("revoked") for _ in range(30)} == {401}
    assert {stranger.get(f"/signin?code={number}").status_code for number in range(9)} == {303}
    assert [status(f"guess{number}") for number in range(12)] == [401] * 10 + [429] * 2
    assert status(unused) == stranger.get(hearth.printed_link()).status_code == 429
    assert hearth.get("/v1/kb/status")["total"] == 2


def test_behind_https_a_phone_gets_a_link_and_a_secure_cookie(unstarted, stranger):
    hearth = unstarted.restart(allowed_hosts="desk.example")
    link = hearth.run("open", "--at", "https://desk.example/").stdout.split()[-1]
    proxied = {"host": "desk.example", "x-forwarded-proto": "https"}
    reply = stranger.get(link.removeprefix("https://desk.example"), headers=proxied)
    assert "Secure" in reply.headers["set-cookie"]


def test_the_data_folder_becomes_the_owners_alone(unstarted):
    unstarted.home.mkdir(mode=0o755)
    hearth = unstarted.start()
    assert hearth.home.stat().st_mode & 0o777 == 0o700
    assert {file.stat().st_mode & 0o777 for file in (*hearth.home.glob("*.db*"), hearth.home / "token")} == {
        0o600
    }
