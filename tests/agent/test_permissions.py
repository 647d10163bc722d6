from tests.support.hearth import until, wait_for
from tests.support.notes import write
from tests.support.scripted_ollama import calls, says
from tests.support.work import Worker


def test_allowing_a_command_allows_nothing_that_is_chained_or_substituted(worker, project):
    worker.turn(calls("bash", command="ls"))
    assert worker.turn(calls("bash", command="ls"), scope="session").one("permission_required")
    assert worker.request("bash", command="ls -l") is None
    for command in ("ls && touch x", "ls $(touch x)"):
        assert worker.request("bash", command=command)["details"] == command
    assert not (project / "x").exists()
    assert Worker(worker.hearth, worker.ollama, project).request("bash", command="ls")
    assert worker.request("bash", command="touch x\r\x1b[2Kls")["details"] == r"touch x\r\x1b[2Kls"


def test_always_outlives_a_restart_until_it_is_revoked_and_a_denial_outranks_yolo(
    worker, hearth, ollama, project
):
    worker.turn(calls("bash", command="touch a"), scope="always")
    worker.turn(calls("bash", command="touch b"), allow=False, scope="always")
    hearth.restart()
    later, reckless = Worker(hearth, ollama, project), Worker(hearth, ollama, project, yolo=True)
    assert later.request("bash", command="touch a") is None
    for command in ("touch b", "ls; env touch 'b'", "sh -c 'touch b'"):
        assert "did not allow" in reckless.output("bash", command=command)
    later.turn(calls("bash", command='./ship.sh "a b" *.log > out'), allow=False, scope="always")
    assert "did not allow" in reckless.output("bash", command="cd . && timeout 5 ./ship.sh 'a b' *.log")
    assert reckless.request("bash", command="rm -rf a") is None
    assert list(project.iterdir()) == []

    allowed, denied, _ = hearth.get("/v1/agent/rules")["items"]
    assert (allowed["subject"], denied["allow"]) == ("touch a", False)
    assert "touch a" not in hearth.run("rules", "--revoke", allowed["id"]).stdout
    assert later.request("bash", command="touch a")


def test_wide_answers_stop_at_what_is_outside_or_dangerous(worker, project, tmp_path):
    write(tmp_path, {"other.txt": "theirs", "project/own.txt": "ours"})
    (project / "link").symlink_to(tmp_path)
    assert worker.request("read", path="own.txt") is None
    for tool, arguments in [
        ("read", {"path": "link/other.txt"}),
        ("list_dir", {"path": ".."}),
        ("glob", {"pattern": "../*.txt"}),
    ]:
        assert "outside" in worker.request(tool, **arguments)["warnings"][0]
    assert worker.request("web_fetch", url="https://pages.example/a")["subjects"] == ["pages.example"]

    worker.turn(calls("write", path="a", content="1"), scope="session", covers="tool")
    assert worker.request("write", path="b", content="1") is None
    assert worker.request("write", path="../c", content="1")
    assert not (tmp_path / "c").exists()

    worker.turn(calls("bash", command="true"), scope="session", covers="all")
    assert worker.request("edit", path="../other.txt", old="theirs", new="ours") is None
    assert worker.request("bash", command="rm -rf a")["dangerous"]


def test_a_request_waits_for_a_later_client_and_holds_up_no_other_chat(worker, hearth, ollama, project):
    ollama.will(
        calls("bash", command="touch x"), says("Meanwhile."), says("Made."), calls("bash", command="touch y")
    )
    with worker.session.stream("Go") as events:
        asked = until(events, "permission_required")
    assert hearth.get(f"{worker.session.path}/permissions")["items"] == [asked.data]
    other = hearth.session()
    other.draft("Half a thought")
    wait_for(lambda: any("Half a thought" in each["messages"][-1]["content"] for each in ollama.read_aheads))
    assert other.say("Hello").text == "Meanwhile."

    route = f"/v1/agent/permission/{asked.data['request_id']}"
    assert hearth.client("chat").http.post(route, json={"allow": True}).status_code == 403
    hearth.post(route, allow=True)
    assert worker.session.events_after(asked.id).text == "Made."
    assert hearth.http.post(route, json={"allow": True}).status_code == 404

    with worker.session.stream("Again") as events:
        until(events, "permission_required")
    worker.session.cancel()
    assert hearth.get(f"{worker.session.path}/permissions")["items"] == []
    assert [path.name for path in project.iterdir()] == ["x"]


def test_a_clients_session_has_no_files_whatever_it_asks_for(hearth, ollama, project):
    write(project, {"AGENTS.md": "The owner's", "a.txt": "The owner's"})
    worker = Worker(hearth.client("chat"), ollama, project, yolo=True)
    for tool in ("read", "read_file", "bash", "web_fetch", "use_skill"):
        assert "There is no tool" in worker.output(tool, path="a.txt")
    assert "The owner's" not in str(ollama.chats)
