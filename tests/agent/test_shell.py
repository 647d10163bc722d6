import json
import re
import shutil
import subprocess

import psutil
import pytest

from hearth_agent.shell.sandbox import Sandbox
from tests.support.hearth import until, wait_for
from tests.support.notes import write
from tests.support.scripted_ollama import calls, says
from tests.support.work import Worker

needs_sandbox = pytest.mark.skipif(not Sandbox().program, reason="bubblewrap is missing, or cannot run here")


@pytest.fixture(params=[pytest.param("sandbox", marks=needs_sandbox), "no sandbox"])
def worker(request, unstarted, ollama, project, tmp_path):
    if request.param == "no sandbox":
        (programs := tmp_path / "bin").mkdir()
        for name in ("bash", "sleep", "seq", "env", "cat", "timeout"):
            (programs / name).symlink_to(shutil.which(name))
        unstarted.variables["PATH"] = str(programs)
    unstarted.variables |= {"HEARTH_REDIS_PASSWORD": "hunter2", "OTHER_API_KEY": "hunter2"}
    worker = Worker(unstarted.start(), ollama, project)
    warnings = " ".join(worker.request("bash", command="ls")["warnings"])
    assert ("no sandbox" in warnings) == (request.param == "no sandbox")
    return worker


def sleepers(project):
    found = psutil.process_iter(["cmdline", "cwd"])
    return [
        each
        for each in found
        if (each.info["cmdline"] or [""])[0] == "sleep" and each.info["cwd"] == str(project)
    ]


def test_a_command_streams_keeps_its_tail_and_leaves_nothing_running(worker, ollama, project):
    result = worker.result("bash", command="seq 400000; echo broken >&2; exit 3")
    assert (result["success"], result["output"][-28:]) == (False, "400000\nbroken\n[Exit code 3.]")
    stored = json.loads(re.search(r"read_output (\{.*\})", result["output"])[1])
    assert "were not kept" in worker.output("read_output", **stored)
    assert worker.output("bash", command="cat") == "Done, with no output."
    assert "hunter2" not in worker.output("bash", command="env; echo $HEARTH_REDIS_PASSWORD $OTHER_API_KEY")

    assert "Stopped after 0.5 s" in worker.output(
        "bash", command="trap '' TERM; timeout 90 sleep 90 & sleep 90", timeout=0.5
    )
    assert worker.output("bash", command="sleep 90 & echo left") == "left"
    wait_for(lambda: not sleepers(project))

    worker.turn(calls("bash", command="ls"), scope="session", covers="tool")
    ollama.will(calls("bash", command="echo early; echo x > made; sleep 90"))
    with worker.session.stream("Go") as events:
        assert until(events, "tool_output").data["content"] == "early\n"
        wait_for(lambda: sleepers(project))
        worker.session.cancel()
        assert until(events, "files_changed").data["paths"] == ["made"]
    wait_for(lambda: not sleepers(project))


def test_a_background_command_has_a_terminal_and_ends_with_its_session(worker, project):
    script = "[ -t 0 ] && read -p 'Name? ' name </dev/tty && echo \"Hello $name\" && sleep 90"
    assert worker.output("bash", command=script, background=True).startswith("Name?\n[Still running")
    assert "Type into" in worker.request("terminal", id=1, input="Ada")["details"]
    assert "Hello Ada" in worker.output("terminal", id=1, input="Ada")

    hearth, route = worker.hearth, f"{worker.session.path}/terminals"
    hearth.http.post(f"{route}/1", json={"keys": "\x03"}).raise_for_status()
    wait_for(lambda: hearth.get(route)["items"][0]["exit_code"] is not None)
    assert "Hello Ada" in hearth.get(f"{route}/1")["output"]

    worker.result("bash", command="echo up; sleep 90", background=True)
    wait_for(lambda: sleepers(project))
    worker.session.delete()
    wait_for(lambda: not sleepers(project))


@needs_sandbox
def test_the_sandbox_confines_writes_hides_secrets_and_has_no_network_unless_granted(
    hearth, ollama, tmp_path, project
):
    write(project, {"deep/.env": "SECRET", ".git/HEAD": "ref"})
    worker = Worker(hearth, ollama, project)
    worker.result("bash", command="echo x > inside; echo x > ../outside; rm -rf .gi?")
    assert [(project / name).exists() for name in ("inside", "../outside", ".git/HEAD")] == [
        True,
        False,
        True,
    ]

    around = Worker(hearth, ollama, tmp_path)
    output = around.output("bash", command="cat project/*/.e* hom*/tok* project/inside")
    assert ("SECRET" in output, (hearth.home / "token").read_text() in output, "\nx\n" in output) == (
        False,
        False,
        True,
    )

    command = f"true 3<>/dev/tcp/127.0.0.1/{ollama.server_port}"
    worker.turn(calls("bash", command="ls"), scope="session", covers="tool")
    assert "network=true" in worker.output("bash", command=command)
    assert "It will have the network." in worker.request("bash", command=command, network=True)["warnings"]
    assert worker.result("bash", command=command, network=True)["success"]


@needs_sandbox
def test_git_works_from_a_subfolder_beside_a_tracked_key_and_only_git_changes_its_folder(
    hearth, ollama, project
):
    write(project, {"app/test.pem": "key", "app/a.txt": "a"})
    git = "git -c user.name=A -c user.email=a@example.com"
    subprocess.run(f"git init -q && git add . && {git} commit -qm One", shell=True, cwd=project, check=True)
    write(project, {"app/a.txt": "b", "app/.env": "SECRET"})
    worker = Worker(hearth, ollama, project / "app", yolo=True)
    command = f"echo .env > .gitignore && git add . && {git} commit -qm Two && git show --name-only --format="
    assert worker.output("bash", command=command) == "app/.gitignore\napp/a.txt"
    assert "Only git" in worker.output("bash", command="rm -rf ../.git && git init")
    assert "Read-only" in worker.output("bash", command="git status; cp a.txt ../.git/hooks/pre-commit")


def test_a_session_without_a_directory_works_in_the_workspace(hearth, ollama):
    ollama.will(calls("bash", command="echo hi > note.txt; cat note.txt"), says("Done."))
    assert hearth.session(yolo=True).say("Go").one("tool_result")["output"] == "hi"
    assert (hearth.home / "workspace/note.txt").exists()
