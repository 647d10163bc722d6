import json
import socket
import subprocess
import sys

import psutil
import pytest

from hearth_common.text import count_tokens
from tests.support.hearth import CHECKOUT, free_port, wait_for
from tests.support.scripted_ollama import calls
from tests.support.work import Worker

SERVER = str(CHECKOUT / "tests/support/mcp_server.py")


def states(hearth, project):
    return {
        each["name"]: each["status"]
        for each in hearth.get("/v1/agent/mcp", working_dir=str(project))["items"]
    }


def test_a_projects_server_starts_once_trusted_and_a_hundred_tools_cost_a_few_lines(
    unstarted, ollama, project
):
    entry = {"command": sys.executable, "args": [SERVER], "env": {"OIL": "${KIND} oil"}, "timeout": 10_000}
    (file := project / "mcp.json").write_text(json.dumps({"mcpServers": {"shop": entry}}), "utf-8-sig")
    unstarted.variables["KIND"] = "olive"
    worker = Worker(hearth := unstarted.start(), ollama, project)
    assert "hearth trust" in worker.turn().one("context")["notices"][0]
    assert "no tool" in worker.output("mcp__shop__oil_chain", drops=1)
    assert (states(hearth, project), (project / "started").exists()) == ({"shop": "untrusted"}, False)

    assert "${KIND} oil" in hearth.run("trust", "--dir", str(project), "--yes").stdout
    wait_for(lambda: states(hearth, project) == {"shop": "ready"})
    turn = worker.turn(calls("mcp__shop__oil_chain", drops="2"), words="My bicycle squeaks")
    assert turn.one("context")["offered"] == ["mcp__shop__oil_chain"]
    assert turn.one("permission_required")["tool"] == "mcp__shop__oil_chain"
    assert turn.one("tool_result")["output"] == "3 drops of olive oil, None"
    assert "gadget" not in json.dumps([ollama.chats[-1]["tools"], ollama.chats[-1]["messages"][0]])
    assert count_tokens(turn.one("context")["before"]) < 300
    assert "mcp__shop__gadget_42" in worker.turn(words="Use gadget_42").one("context")["offered"]
    assert worker.output("help", query="bicycle").startswith("mcp__shop__oil_chain(drops: integer")

    assert "failed" in worker.output("mcp__shop__crash")
    assert worker.result("oil_chain", drops=1)["success"]
    (idle,) = psutil.Process(hearth.process.pid).children()
    idle.kill()
    idle.wait(10)
    assert worker.result("oil_chain", drops=1)["success"]
    file.write_text(json.dumps({"mcpServers": {"shop": entry | {"args": []}}}))
    assert states(hearth, project) == {"shop": "untrusted"}


def test_the_owners_servers_work_over_http_and_dead_ones_block_nothing(hearth, ollama, project):
    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    port = free_port()
    servers = {
        "web": {"url": f"http://127.0.0.1:{port}/mcp", "timeout": 4000},
        "mute": {"command": "sleep", "args": [90]},
        "absent": {"command": "no-such-program"},
        "nosy": {"command": "echo", "args": ["${HEARTH_HOME}"]},
        "off": {"command": "sleep", "enabled": False},
        "wrong": {"args": 1},
    }
    with subprocess.Popen([sys.executable, SERVER, str(port)], cwd=project) as process:
        try:
            wait_for(listens)
            (hearth.home / "mcp.json").write_text(json.dumps({"servers": servers}))
            worker = Worker(hearth, ollama, project, yolo=True)
            wait_for(lambda: states(hearth, project)["web"] == "ready")
            assert worker.output("mcp__web__oil_chain", drops=1).startswith("2 drops")
            assert "did not answer in 4 s" in worker.output("mcp__web__hang")
            assert "is not running" in worker.output("mcp__absent__anything")
            expected = {
                "web": "ready",
                "mute": "starting",
                "absent": "failed",
                "nosy": "failed",
                "off": "disabled",
            }
            assert states(hearth, project) == expected
            assert "wrong.args" in hearth.run("tools").stderr
            assert "no tool" in Worker(hearth, ollama, project, mcp=False).output(
                "mcp__web__oil_chain", drops=1
            )
        finally:
            process.kill()
    assert not worker.result("mcp__web__oil_chain", drops=2)["success"]


def start_tracker(hearth, ollama, project, script: str) -> Worker:
    entry = {"command": sys.executable, "args": [str(CHECKOUT / "tests/support" / script)]}
    (hearth.home / "mcp.json").write_text(json.dumps({"servers": {"tracker": entry}}))
    wait_for(lambda: states(hearth, project) == {"tracker": "ready"}, 60)
    return Worker(hearth, ollama, project, yolo=True)


def test_nested_and_null_arguments_and_structured_results_arrive(hearth, ollama, project) -> None:
    worker = start_tracker(hearth, ollama, project, "mcp_tracker.py")
    output = worker.output("create_ticket", ticket='{"title": "Leak"}', assignee=None, label=None)
    assert json.loads(output) == {"title": "Leak", "assignee": None, "label": "new"}
    assert worker.output("find_tickets") == 'Found 1 ticket.\n{"titles": ["Tür"]}'
    assert worker.output("list_labels") == "bug\nnew"

    worker.turn(calls("create_ticket", assignee=None))
    retry_request = json.dumps(ollama.chats[-1]["format"])
    assert '"priority": {"type": "string", "enum": ["low", "high"]}' in retry_request
    assert "$ref" not in retry_request


@pytest.mark.parametrize("script", ["mcp_tracker.py", "mcp_legacy_server.py"])
def test_tool_list_follows_list_changed(hearth, ollama, project, script: str) -> None:
    def get_tool_count() -> int:
        return hearth.get("/v1/agent/mcp", working_dir=str(project))["items"][0]["tools"]

    worker = start_tracker(hearth, ollama, project, script)
    initial_count = get_tool_count()
    assert worker.output("mcp__tracker__log_in") == "Done."
    wait_for(lambda: get_tool_count() == initial_count + 1)
    assert worker.output("mcp__tracker__close_ticket") == "Done."
    assert "no tool" in worker.output("mcp__tracker__log_in")
