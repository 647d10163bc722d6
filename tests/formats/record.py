"""Records what this Hearth stores: `python -m tests.formats.record NAME`. A recording is never changed."""

import json
import sys
import tempfile
from pathlib import Path

from tests.support import tour
from tests.support.hearth import Hearth
from tests.support.notes import write
from tests.support.scripted_ollama import ScriptedOllama, calls, says

SETTINGS = {
    "chat_model": "test:1b",
    "turn_policy": "native",
    "embed_model": "ollama:embed",
    "model_memory_gb": 64,
}
LISTS = [
    "/v1/agent/sessions",
    "/v1/agent/rules",
    "/v1/memory",
    "/v1/memory/entities",
    "/v1/kb/history",
    "/v1/jobs",
    "/v1/tokens",
    "/v1/schedules",
    "/v1/inbox",
]
BY_THE_MACHINE = ("next_runs", "url")


def _lasting(value):
    if isinstance(value, dict):
        return {key: _lasting(each) for key, each in value.items() if key not in BY_THE_MACHINE}
    return list(map(_lasting, value)) if isinstance(value, list) else value


def _fill(hearth, ollama):
    write(
        hearth.home / "vault",
        {"Garage.md": "# Bicycle\nOil the chain.\n", "Kitchen/Sourdough.md": "# Baking\nHot.\n"},
    )
    tour.prepare(hearth, ollama)
    for each in hearth.get("/v1/agent/sessions")["items"]:
        hearth.post(f"/v1/agent/session/{each['session_id']}/cancel")
    for each in hearth.get("/v1/schedules")["items"]:
        hearth.http.patch(f"/v1/schedules/{each['id']}", json={"paused": True}).raise_for_status()
    hearth.put("/v1/settings/num_ctx", value=4096)
    hearth.put("/v1/modelmgr/roles/code", model="test:1b")
    write(hearth.home / "workspace", {"plan.txt": "Before"})
    ollama.replies.clear()
    ollama.will(calls("edit", path="plan.txt", old="Before", new="After"), says("Done."))
    turn = (session := hearth.session(yolo=True)).say("Go on")[0].id
    hearth.put(f"{session.path}/rating", turn=turn, correction="I changed plan.txt.")
    hearth.restart().settle()


def main():
    (folder := Path(__file__).with_name(sys.argv[1])).mkdir()
    with (
        tempfile.TemporaryDirectory(prefix="recording-") as scratch,
        ScriptedOllama() as ollama,
        Hearth(Path(scratch), ollama_url=ollama.url, token="x" * 32, **SETTINGS) as hearth,
    ):
        _fill(hearth, ollama)
        chats = [f"/v1/agent/session/{each['session_id']}" for each in hearth.get(LISTS[0])["items"]]
        seen = {route: _lasting(hearth.get(route)) for route in (*LISTS, *chats)}
        (folder / "seen.json").write_text(json.dumps(seen, ensure_ascii=False), encoding="utf-8")
        exports = {
            "backup.tar.gz": "/v1/backup",
            "memory.json": "/v1/memory/export",
            "chat.jsonl": f"{chats[0]}/export",
        }
        for name, route in exports.items():
            (folder / name).write_bytes(hearth.http.get(route).raise_for_status().content)


if __name__ == "__main__":
    main()
