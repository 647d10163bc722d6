"""How quickly the `hearth` command starts and keeps up, on a real terminal, with an instant model."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from bench.report import heading, show, spread, timed
from tests.support.hearth import Hearth
from tests.support.scripted_ollama import ScriptedOllama, says, slowly
from tests.support.terminal import on_terminal
from tests.support.tour import REPLY

RUNS = 11
MESSAGES = 1000
KEYS = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÐÑÒÓÔÕÖØÙÚÛÜÝ" * 4  # on the screen only when they are typed


def usual(action) -> float:
    return median(timed(action) for _ in range(RUNS))


def until_typed(hearth, *arguments) -> float:
    """Until a key shows in the input."""
    started = time.perf_counter()
    with on_terminal(hearth, *arguments) as program:
        program.until("or /help")
        program.type("Ж")
        program.until("Ж")
        seconds = time.perf_counter() - started
        program.type("\x03\x04")
        program.until("\x1b[?1049l")
    return seconds


def typing_during_a_reply(hearth, ollama, session) -> str:
    ollama.responders["test:1b"] = lambda _: slowly(REPLY * 12)
    with on_terminal(hearth, "--session", session.id) as program:
        program.until("or /help")
        program.type("More\r")
        program.until("Writing")
        delays = []
        for key in KEYS:
            delays.append(timed(lambda key=key: (program.type(key), program.until(key))))
            program.type("\x7f")
            time.sleep(0.07)
    return spread(delays)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, ScriptedOllama() as ollama:
        ollama.responders["test:1b"] = lambda _: says(REPLY)
        with Hearth(
            Path(scratch), ollama_url=ollama.url, chat_model="test:1b", turn_policy="native"
        ) as hearth:
            hearth.start(seconds=600).settle()
            heading("The terminal")
            show("`hearth --help`", usual(lambda: hearth.run("--help")))
            show(
                "Importing Textual alone",
                usual(lambda: subprocess.run([sys.executable, "-c", "import textual.app"])),
            )
            show("Ready for typing", median(until_typed(hearth) for _ in range(RUNS)))
            direct = usual(lambda: hearth.session().say("Hello"))
            show("What `hearth ask` adds to a turn", usual(lambda: hearth.run("ask", "Hello")) - direct)
            session = hearth.session()
            for number in range(MESSAGES // 2):
                session.say(f"Question {number}")
            hearth.settle(600)
            resumed = median(until_typed(hearth, "--session", session.id) for _ in range(RUNS))
            show(f"Ready for typing in a chat of {MESSAGES:,} messages", resumed)
            show(
                "A key until it shows, while a reply streams into it",
                typing_during_a_reply(hearth, ollama, session),
            )


main()
