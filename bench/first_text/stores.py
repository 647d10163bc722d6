"""A Hearth with a large vault and memory, and real vectors for all of it. It is filled once, and kept."""

import json
import shutil
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from bench.memory.histories import locomo
from bench.memory.scale import chatter
from bench.memory.stores import fill
from bench.vault.synthetic import Writer
from tests.support.hearth import Hearth
from tests.support.real_ollama import CACHE

NUM_CTX = 8192
TURNS = json.loads(Path(__file__).with_name("conversation.json").read_text(encoding="utf-8"))["turns"]
CONVERSATIONS = ["everyday", "recalling"]


def conversation(name: str, data: Path) -> list[dict]:
    """Most turns of the recalling one need a memory or a note."""
    if name == "recalling":
        return TURNS
    return [{"say": words} for words in json.loads((data / "conversation.json").read_bytes())]


@contextmanager
def large_hearth(data: Path, notes: int, memories: int, **settings):
    folder = CACHE / f"{notes}-notes-{memories}-memories"
    vault, is_filled = folder / "vault", (folder / "filled").exists()
    if not is_filled:
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(data / "vault", vault, copy_function=shutil.copyfile)
        Writer(data / "vault").vault(vault, max(0, notes - len(list(vault.rglob("*.md")))))
    with Hearth(folder, vault=vault, num_ctx=NUM_CTX, **settings) as hearth:
        hearth.start(seconds=600)
        if not is_filled:
            needed = [
                {
                    "id": "1",
                    "conversation": text,
                    "speaker": "user",
                    "text": text,
                    "at": "2023-05-01T10:00:00Z",
                }
                for turn in TURNS
                if (text := turn.get("memory"))
            ]
            fill(hearth, [*needed, *islice(chatter(locomo(data)), memories - len(needed))], 7200)
            (folder / "filled").touch()
        delete_chats(hearth)
        yield hearth


def delete_chats(hearth) -> None:
    """Or facts would be drawn from them, on the model that is being timed."""
    for left in hearth.get("/v1/agent/sessions")["items"]:
        hearth.http.delete(f"/v1/agent/session/{left['session_id']}")
    hearth.settle(600)


def reached(session, turns: list[dict]) -> str:
    """A clause on how many of the turns that need a memory or a note had it in their prompt."""
    shown, found, coming = "", [], iter(turns)
    for event in session.events_after(0):
        if event.name in ("context", "tool_result"):
            shown += json.dumps(event.data["sources"])
        elif event.name in ("completed", "error") and (turn := next(coming, {})).keys() - {"say"}:
            found.append((turn.get("memory") or turn["note"]) in shown)
    return f"; what it needed reached {sum(found)} of {len(found)}" if found else ""
