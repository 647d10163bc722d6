import re

from tests.support.scripted_ollama import calls, says

OWNERS_ALONE = {
    "/v1/browsers",
    "/v1/signin-links",
    "/v1/settings",
    "/v1/settings/1",
    "/v1/tokens",
    "/v1/tokens/1",
    "/v1/modelmgr",
    "/v1/modelmgr/probe",
    "/v1/modelmgr/pull",
    "/v1/modelmgr/roles/1",
    "/v1/modelmgr/run-now",
    "/v1/modelmgr/swaps",
    "/v1/memory/1/forget",
    "/v1/memory/1/history",
    "/v1/memory/1/restore",
    "/v1/memory/categories",
    "/v1/memory/drawing",
    "/v1/memory/entities",
    "/v1/memory/entities/1",
    "/v1/memory/erase",
    "/v1/memory/export",
    "/v1/memory/import-file",
    "/v1/memory/last",
    "/v1/agent/examples",
    "/v1/agent/folders",
    "/v1/agent/mcp",
    "/v1/agent/mcp/trust",
    "/v1/agent/permission/1",
    "/v1/agent/rules",
    "/v1/agent/rules/1",
    "/v1/agent/session/1/export",
    "/v1/agent/session/1/images/1",
    "/v1/agent/session/1/model",
    "/v1/agent/session/1/outputs/1",
    "/v1/agent/session/1/permissions",
    "/v1/agent/session/1/rating",
    "/v1/agent/session/1/terminals",
    "/v1/agent/session/1/terminals/1",
    "/v1/agent/session/1/undo",
    "/v1/agent/sessions/import",
    "/v1/agent/skills",
    "/v1/voice",
    "/v1/doctor",
    "/v1/backup",
    "/v1/schedules",
    "/v1/schedules/1",
    "/v1/schedules/1/run",
    "/v1/schedules/preview",
    "/v1/inbox",
    "/v1/inbox/1",
    "/v1/inbox/1/cancel",
    "/v1/inbox/news",
    "/v1/research",
    "/v1/audio/speech",
    "/v1/audio/transcriptions",
    "/v1/memory/1",
    "/v1/kb/vault",
    "/v1/kb/projects",
    "/v1/kb/projects/1",
    "/v1/kb/summaries",
    "/v1/kb/summaries/start",
    "/v1/kb/summaries/pause",
}


def test_each_scope_opens_its_own_routes_and_no_others(hearth):
    paths = hearth.get("/openapi.json")["paths"]
    routes = {(method, re.sub(r"\{\w+\}", "1", path)) for path, item in paths.items() for method in item}

    def opened_by(*scopes):
        client = hearth.client(*scopes)
        return {route for route in routes if client.http.request(*route).status_code != 403}

    usual = opened_by()
    assert {(method, path) for method, path in usual if method != "get"} == {("post", "/v1/kb/claude-md")}
    assert {path.split("/")[2] for _, path in usual - {("get", "/health")}} == {"kb"}
    for scope, areas in [
        ("notes:write", {"kb", "jobs"}),
        ("memory", {"memory"}),
        ("chat", {"agent", "chat", "models"}),
    ]:
        assert {path.split("/")[2] for _, path in opened_by(scope) - usual} == areas
    assert {path for _, path in routes - opened_by("notes:write", "memory", "chat")} == OWNERS_ALONE


def test_a_client_cannot_name_itself_the_owner(hearth):
    hearth.put("/v1/kb/notes/Diary.md", content="#private")
    headers = {"hearth-caller": "{}", "hearth-scopes": "notes:write"}
    client = hearth.client()
    assert client.http.get("/v1/kb/notes/Diary.md", headers=headers).status_code == 404
    assert client.http.delete("/v1/kb/notes/Garage.md", headers=headers).status_code == 403


def test_a_token_lasts_until_it_is_revoked_and_is_not_stored(hearth):
    token = hearth.run("token", "create", "editor", "--scope", "memory").stdout.strip()
    headers = {"authorization": f"Bearer {token}"}
    assert hearth.restart().http.get("/v1/memory", headers=headers).status_code == 200
    assert not any(token.encode() in file.read_bytes() for file in hearth.home.glob("gateway.db*"))
    token_id, rest = hearth.run("token", "list").stdout.split(maxsplit=1)
    assert rest == "editor  notes:read, memory\n"
    hearth.run("token", "revoke", token_id)
    assert hearth.http.get("/v1/memory", headers=headers).status_code == 401


def test_a_client_has_only_its_own_sessions_and_the_tools_of_its_scopes(hearth, ollama):
    hearth.post("/v1/memory", text="I am allergic to peanuts.")
    client, other = hearth.client("chat"), hearth.client("chat")
    own = client.session()
    for foreign in (hearth.session(), other.session()):
        for method, route in [("GET", ""), ("GET", "/events"), ("POST", "/cancel"), ("DELETE", "")]:
            assert client.http.request(method, foreign.path + route).status_code == 404
    assert [item["session_id"] for item in client.get("/v1/agent/sessions")["items"]] == [own.id]

    ollama.will(calls("delete_note", note="Garage"), says("No."))
    turn = own.say("I want to eat peanuts.")
    assert (turn.recalled, turn.one("user_message")["origin"]) == ([], "client")
    assert "There is no tool delete_note" in turn.one("tool_result")["output"]
    ollama.will(says("Hello."))
    hearth.session().say("Hi")
    assert not any("want to eat" in item["text"] for item in hearth.get("/v1/memory")["items"])
