"""Each file tool's time through the gateway, beside the program that does the same job."""

import argparse
import random
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from bench.report import heading, show
from tests.support.hearth import Hearth
from tests.support.scripted_ollama import ScriptedOllama, calls, says

REPEATS = 5
LINES_PER_FILE = 100
SETTLE_SECONDS = 2.5  # a file that has only just changed is read again at each snapshot
# Other agents undo a command through a second git repository, with a snapshot before and after.
SNAPSHOT = "git --git-dir=../shadow --work-tree=. add -A && git --git-dir=../shadow write-tree"


def lay_out(folder: Path, count: int) -> None:
    chance = random.Random(count)
    for number in range(count):
        (file := folder / f"part{number % 40}/unit{number % 400}/file{number}.py").parent.mkdir(
            parents=True, exist_ok=True
        )
        file.write_text(
            "".join(f"value_{chance.getrandbits(40)} = compute({line})\n" for line in range(LINES_PER_FILE))
        )
    subprocess.run(["git", "init", "-q", "--bare", "../shadow"], cwd=folder, check=True)
    time.sleep(SETTLE_SECONDS)


def compare(hearth: Hearth, ollama: ScriptedOllama, folder: Path) -> list[tuple[str, float, float]]:
    def by_hearth(name: str, arguments: dict) -> float:
        ollama.will(calls(name, **arguments), says("Done."))
        result = hearth.session(working_dir=str(folder), yolo=True).say("Go").one("tool_result")
        assert result["success"], result
        return result["duration_ms"] / 1000

    def by_program(command: str) -> float:
        started = time.perf_counter()
        subprocess.run(["bash", "-c", command], cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - started

    change, snapshots = {"command": "date +%N > stamp"}, f"{SNAPSHOT} && date +%N > stamp && {SNAPSHOT}"
    jobs = [
        ("First command ÷ git snapshots", "bash", change, snapshots, 1),
        ("Later command ÷ git snapshots", "bash", change, snapshots, REPEATS),
        ("`glob` ÷ find", "glob", {"pattern": "file77*.py"}, "find . -iname 'file77*.py'", REPEATS),
        ("`grep` ÷ grep", "grep", {"pattern": "value_12345"}, "grep -rniI value_12345 .", REPEATS),
    ]
    return [
        (
            label,
            median(by_hearth(name, arguments) for _ in range(times)),
            median(by_program(command) for _ in range(times)),
        )
        for label, name, arguments, command, times in jobs
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.files", description=__doc__)
    parser.add_argument("--files", type=int, nargs="+", default=[2000, 20_000])
    counts = parser.parse_args().files
    with (
        tempfile.TemporaryDirectory() as scratch,
        ScriptedOllama() as ollama,
        Hearth(
            Path(scratch),
            ollama_url=ollama.url,
            chat_model="test:1b",
            turn_policy="native",
            embed_model="ollama:embed",
        ) as hearth,
    ):
        hearth.start()
        for count in counts:
            lay_out(folder := Path(scratch, str(count), "work"), count)
            heading(f"File tools among {count:,} files, beside native programs")
            for row in compare(hearth, ollama, folder):
                show(*row)


main()
