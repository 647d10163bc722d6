"""How long a shortcut takes through the gateway, from the request to the end of its turn."""

import tempfile
from pathlib import Path

from bench.report import heading, show, spread, timed
from tests.support.hearth import Hearth
from tests.support.scripted_ollama import ScriptedOllama

RUNS = 60
SCHEDULES = (10, 100)


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        ScriptedOllama() as ollama,
        Hearth(Path(scratch), ollama_url=ollama.url, chat_model="test:1b", turn_policy="native") as hearth,
    ):
        hearth.start(seconds=600).settle(600)

        def measure(words: str, label: str = "") -> None:
            session = hearth.session()
            show(f'"{words}"{label}', spread([timed(lambda: session.say(words)) for _ in range(RUNS)]))

        heading("Shortcuts")
        for words in ("what time is it", "show skills", "system info"):
            measure(words)
        for count in SCHEDULES:
            while len(hearth.get("/v1/schedules")["items"]) < count:
                hearth.post("/v1/schedules", prompt="Remind me to stretch", when="weekdays at 09:00")
            measure("list tasks", f", with {count}")


main()
