"""Schemathesis calls every route with what the OpenAPI document allows, and with what it does not."""

import json
import os
import subprocess
import sys

from tests.support import refining
from tests.support.isolation import isolated
from tests.support.say import install_say
from tests.support.scripted_ollama import says
from tests.support.sites import sites

EXAMPLES, EXAMPLES_IN_SHORT = 100, 4
WAITS = "^/v1/inbox/news$"  # for 25 s
HOOKS = 'import schemathesis; schemathesis.serializer.alias("application/jsonl", "text/plain")'


def configuration(hearth):
    """Names things that exist, so that calls get past "not found". Deletions get made-up names."""
    hearth.post("/v1/kb/append", path="Garage.md", content="Pump the tyres.")
    known = {
        "agent/session/": {"path.id": hearth.session().id, "query.wait": False},
        "memory/.id": {"path.id": hearth.post("/v1/memory", text="My locker is 42")["id"]},
        "jobs/": {"path.id": refining.refine(hearth)},
        "schedules/.id": {"path.id": hearth.post("/v1/schedules", prompt="Remind me", when="daily")["id"]},
        "kb/(section|outline|backlinks)": {"query.path": "Garage.md"},
    }
    lines = ['hooks = "hooks.py"']
    for route, values in known.items():
        lines += ["[[operations]]", f'include-path-regex = "^/v1/{route}"', 'exclude-method = "DELETE"']
        lines += [f'parameters."{name}" = {json.dumps(value)}' for name, value in values.items()]
    return "\n".join(lines)


@isolated
def test_no_request_gets_a_server_error(unstarted, ollama, tmp_path, full, monkeypatch):
    install_say(tmp_path)  # no voice can be downloaded here
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    refining.install(ollama)
    ollama.responders["test:1b"] = lambda _: says("Noted.")
    ollama.pull_replies.extend([[{"error": "file does not exist"}]] * 10_000)
    with sites() as site:
        hearth = unstarted.restart(tts_voice="say", **site.settings, **refining.SETTINGS)
        (tmp_path / "hooks.py").write_text(HOOKS)
        (tmp_path / "schemathesis.toml").write_text(configuration(hearth))
        options = {
            "--header": f"authorization: {hearth.http.headers['authorization']}",
            "--checks": "not_a_server_error",
            "--phases": "coverage,fuzzing,stateful" if full else "fuzzing",
            "--max-examples": str(EXAMPLES if full else EXAMPLES_IN_SHORT),
            "--exclude-path-regex": WAITS,
            "--seed": "11",
            "--warnings": "off",
            "--suppress-health-check": "all",
        }
        done = subprocess.run(
            [sys.executable, "-m", "schemathesis.cli", "run", f"{hearth.url}/openapi.json"]
            + [word for option in options.items() for word in option],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    print(done.stdout[-20_000:], done.stderr)
    assert done.returncode == 0
