"""Runs the benchmarks one after another, and prints all their rows as one table."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.report import HEADER, ROWS_FILE

WITH_DATA = ["first_text", "voice", "vault", "memory", "web", "tool_calls"]
BENCHMARKS = [*WITH_DATA, "terminal", "shortcuts", "files", "swap", "tasks"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument(
        "data", type=Path, nargs="?", help="a folder with vault/, locomo/ and conversation.json"
    )
    parser.add_argument("--only", nargs="+", default=BENCHMARKS, choices=BENCHMARKS)
    options, passed_on = parser.parse_known_args()
    if not options.data and (lacking := [name for name in options.only if name in WITH_DATA]):
        parser.error(f"{lacking[0]} needs the folder of data; see docs/performance.md")
    if passed_on and len(options.only) > 1:
        parser.error(f"{passed_on[0]} is for one benchmark; choose it with --only")
    with tempfile.TemporaryDirectory() as scratch:
        (rows := Path(scratch, "rows")).touch()
        failed = []
        for name in options.only:
            command = [sys.executable, "-u", "-m", f"bench.{name}", *[options.data] * (name in WITH_DATA)]
            variables = os.environ | {ROWS_FILE: str(rows)}
            if subprocess.run([*command, *passed_on], env=variables, stdout=sys.stderr).returncode:
                failed.append(name)
        print(HEADER, rows.read_text(encoding="utf-8"), sep="\n", end="")
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


main()
