import os
import sys
import threading

import psutil
import pytest

from tests.support.hearth import CHECKOUT, free_port, until, wait_for
from tests.support.scripted_ollama import Model, says

FAKE_OLLAMA = f"""#!{sys.executable}
import os, sys, threading
sys.path.insert(0, {str(CHECKOUT)!r})
from tests.support.scripted_ollama import ScriptedOllama
assert sys.argv[1:] == ["serve"] and os.environ["OLLAMA_NO_CLOUD"] == "1" and "HEARTH_TOKEN" not in os.environ
with ScriptedOllama(int(os.environ["OLLAMA_HOST"].removeprefix("127.0.0.1:"))):
    threading.Event().wait()
"""
FAKE_MICROMAMBA = f"""#!{sys.executable}
import pathlib, sys
program = pathlib.Path(sys.argv[sys.argv.index("--prefix") + 1], "bin", "ollama")
program.parent.mkdir(parents=True)
program.write_text({FAKE_OLLAMA!r})
program.chmod(0o755)
"""


@pytest.fixture
def unconfigured(unstarted):
    del unstarted.settings["chat_model"]
    return unstarted


def roles(hearth):
    return {role["role"]: role for role in hearth.get("/v1/modelmgr")["roles"]}


def set_up_with(hearth, **programs):
    """Starts Hearth as `make run` does, with no Ollama running and only `programs` on the PATH."""
    folder = hearth.folder / "bin"
    folder.mkdir()
    for name, script in programs.items():
        (folder / name).write_text(script)
        (folder / name).chmod(0o755)
    hearth.variables["PATH"] = os.fspath(folder)
    hearth.settings |= {"ollama_url": f"http://127.0.0.1:{free_port()}", "token": "t" * 32}
    return hearth.start(["up", "--no-browser", "--install-ollama", "tools"])


@pytest.mark.parametrize(
    "programs", [{"ollama": FAKE_OLLAMA}, {"micromamba": FAKE_MICROMAMBA}], ids=["on PATH", "installed"]
)
def test_ollama_is_started_when_none_runs_and_stopped_with_hearth(unstarted, programs):
    hearth = set_up_with(unstarted, **programs)
    (child,) = psutil.Process(hearth.process.pid).children()
    assert hearth.health() == "ok"
    assert "cloud features off" in hearth.get("/v1/modelmgr")["notices"][0]
    hearth.stop()
    assert not child.is_running()


@pytest.mark.parametrize("programs", [{}, {"conda": "#!/bin/sh\nexit 1"}], ids=["no manager", "it fails"])
def test_with_no_way_to_install_ollama_the_official_command_is_printed(unstarted, programs):
    hearth = set_up_with(unstarted, **programs)
    assert hearth.health() == "degraded"
    wait_for(lambda: "Install it with `" in hearth.output)


def test_an_installed_model_stands_in_for_the_default_and_says_so(unconfigured, ollama):
    ollama.models |= {
        "huge:400b": Model(size=10**12),
        "toolless:9b": Model(size=5 * 10**9, capabilities=("completion",)),
        "far:cloud": Model(size=4 * 10**9, listing={"remote_host": "https://models.example"}),
        "good:4b": Model(size=3 * 10**9),
    }
    unconfigured.settings |= {"model_memory_gb": 8, "code_model": "TEST:1B"}
    found = roles(unconfigured.start())

    assert found["chat"]["note"] == "gemma4:e4b is not installed, so good:4b answers."
    assert (found["refine"]["model"], found["code"]["model"]) == ("good:4b", "test:1b")
    assert "gemma4:26b is not installed" in found["refine"]["note"]
    assert [offer["model"] for offer in unconfigured.get("/v1/modelmgr")["offers"]] == ["gemma4:e2b"]


def test_with_no_model_the_default_is_pulled_and_a_message_waits_for_it(unconfigured, ollama):
    del ollama.models["test:1b"]
    rest = threading.Event()
    layers = [{"digest": "a", "total": 900, "completed": 450}, {"digest": "b", "total": 100}]
    ollama.pull_replies.append([*layers, rest, {"status": "success"}])
    ollama.will(says("Hello."))
    hearth = unconfigured.start(ready=False)

    progress = {"step": "Downloading gemma4:e4b", "completed": 450, "total": 1000, "pull": None}
    wait_for(lambda: progress in hearth.get("/v1/modelmgr")["progress"])
    assert hearth.health() == "starting"
    with hearth.session().stream("Hello") as events:
        assert "setting up" in until(events, "status").data["message"]
        rest.set()
        assert until(events, "completed").data["stats"]["model"] == "gemma4:e4b"


def test_when_the_pull_fails_it_says_why_and_imports_the_starter(unconfigured, ollama, weights):
    del ollama.models["test:1b"]
    ollama.pull_replies.append([{"error": "no such host"}])
    unconfigured.settings["starter_model"] = weights
    hearth = unconfigured.start()

    assert hearth.health() == "ok"
    assert roles(hearth)["chat"]["note"] == "gemma4:e4b is not installed, so tiny:135m answers."
    wait_for(lambda: "no such host" in hearth.output and "tiny:135m answers" in hearth.output)


def test_an_offered_model_can_be_pulled_and_takes_its_role(hearth, ollama):
    ollama.pull_replies.extend([[{"status": "pulling manifest"}], [{"status": "success"}]])
    hearth.post("/v1/modelmgr/pull", model="gemma4:e2b")
    assert "Could not download gemma4:e2b" in wait_for(lambda: hearth.get("/v1/modelmgr")["problems"])[0]
    hearth.post("/v1/modelmgr/pull", model="gemma4:e2b")
    wait_for(lambda: roles(hearth)["fast"]["model"] == "gemma4:e2b")
    assert hearth.get("/v1/modelmgr")["problems"] == []
