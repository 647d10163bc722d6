"""What the status bar says while the model has not yet written anything."""

import re
from contextlib import suppress
from pathlib import Path

from hearth_cli.plain import printable

OWN = (
    "Stoking the fire",
    "Poking the embers",
    "Putting the kettle on",
    "Fetching kindling",
    "Working the bellows",
    "Letting it simmer",
    "Turning the spit",
    "Warming to it",
    "Striking a match",
    "Stirring the pot",
    "Splitting a log",
    "Watching the sparks",
)
PLAIN = "Thinking"
REQUEST = (
    "List eight playful status phrases about a fireplace, like 'Stoking the fire'. One a line, no other text."
)
MOST_WORDS = 5


class Phrases:
    """The file has one a line. If it is empty they are off, and without it they are Hearth's own."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self.all = list(OWN)
        with suppress(OSError):
            self.all = printable(file.read_text(encoding="utf-8-sig", errors="replace")).splitlines()

    def pick(self, number: int) -> str:
        return self.all[number % len(self.all)] if self.all else PLAIN

    def keep(self, phrases: list[str]) -> None:
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._file.write_text("\n".join(phrases), encoding="utf-8")
        self.all = phrases

    def add_from(self, reply: str) -> list[str]:
        lines = (re.sub(r"^[\W\d_]+|[\W_]+$", "", line) for line in printable(reply).splitlines())
        new = [
            line
            for line in dict.fromkeys(lines)
            if 1 < len(line.split()) <= MOST_WORDS and line not in self.all
        ]
        self.keep([*(self.all or OWN), *new])
        return new
