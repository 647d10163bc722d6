"""The input: several lines, history, completion, and large pastes folded away."""

import os
import re
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.widgets import TextArea

from hearth_cli.plain import printable

FOLDED_LINES, FOLDED_CHARACTERS = 3, 200
OWN_WORDS = 2  # a name, a code or an address that is pasted is still the owner's word

_FOLDED = re.compile(r"\[pasted #\d+: [^\]]*\]")
_EDITS = {each.key: each.action for each in Binding.make_bindings(TextArea.BINDINGS)}
_MENTION = re.compile(r"(?<!\S)@((?:\\ |\S)*)")


@dataclass(frozen=True)
class Entry:
    shown: str
    """With large pastes folded. Only here does a `/`, `!` or `@` mean something."""
    text: str
    pasted: bool = False


def files_named_in(text: str, folder: Path) -> tuple[list[Path], list[str]]:
    """With `@`, and perhaps punctuation after the name. Also those that only look like paths."""
    files, missing = [], []
    for written in _MENTION.findall(text):
        spellings = (written.replace("\\ ", " "), written.rstrip(".,;:?!)").replace("\\ ", " "))
        paths = [path for each in spellings if os.path.isfile(path := folder / os.path.expanduser(each))]
        files += paths[:1]
        missing += [spellings[1]] * (not paths and bool(re.search("[./]", spellings[1])))
    return list(dict.fromkeys(files)), missing


class Prompt(TextArea):
    @dataclass
    class Submitted(Message):
        entry: Entry

    def __init__(self, commands: list[str]) -> None:
        super().__init__(placeholder="Message Hearth, or /help", highlight_cursor_line=False, compact=True)
        self.cursor_blink = False
        self.folder = Path.cwd()
        self.earlier: list[Entry] = []
        """The oldest first."""
        self._commands = commands
        self._folded: dict[str, str] = {}
        self._numbers = count(1)
        self._pasted = False
        self._back = 0
        self._unsent = Entry("", "")

    @property
    def entry(self) -> Entry:
        return Entry(
            self.text,
            _FOLDED.sub(lambda found: self._folded.get(found[0], found[0]), self.text),
            self._pasted,
        )

    def put(self, entry: Entry) -> None:
        self.text, self._pasted = printable(entry.shown), entry.pasted
        self.move_cursor(self.document.end)

    def suggestions(self) -> tuple[str, list[str]]:
        """The word before the cursor, if it is a command or a file, and what it may become."""
        row, column = self.cursor_location
        before = self.document[row][:column]
        if re.fullmatch(r"/\w*", self.text):
            return self.text, [each for each in self._commands if each.startswith(self.text)]
        mention = next((found for found in _MENTION.finditer(before) if found.end() == column), None)
        return (mention[0], self._paths(mention[1].replace("\\ ", " "))) if mention else ("", [])

    def on_text_area_changed(self) -> None:
        self._pasted = self._pasted and bool(self.text)

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        text = re.sub(r"\r\n?", "\n", event.text)
        is_large = text.strip().count("\n") + 1 >= FOLDED_LINES or len(text) >= FOLDED_CHARACTERS
        self._pasted |= is_large or len(text.split()) > OWN_WORDS
        self._type(self._fold(text) if is_large else printable(text))

    async def on_key(self, event: events.Key) -> None:
        row, column = self.cursor_location
        match event.key:
            case "enter" if self.document[row][:column].endswith("\\"):
                self.action_delete_left()
                self._type("\n")
            case "enter":
                self._submit()
            case "ctrl+j" | "shift+enter" | "alt+enter":
                self._type("\n")
            case "tab":
                self._complete()
            case "up" if self.navigator.is_first_wrapped_line(self.cursor_location):
                self._recall(self._back + 1)
            case "down" if self._back and self.navigator.is_last_wrapped_line(self.cursor_location):
                self._recall(self._back - 1)
            case "backspace" | "ctrl+w" | "delete" if span := self._placeholder_at(event.key == "delete"):
                self.delete((row, span[0]), (row, span[1]))
            # As a binding it would wait, and keys typed after it would overtake it.
            case key if key in _EDITS:
                await self.run_action(_EDITS[key])
            case _:
                return
        event.prevent_default()
        event.stop()

    def _placeholder_at(self, forwards: bool) -> tuple[int, int] | None:
        row, column = self.cursor_location
        spans = (found.span() for found in _FOLDED.finditer(self.document[row]))
        return next((span for span in spans if span[0] < column + forwards <= span[1]), None)

    def _type(self, text: str) -> None:
        self.move_cursor(self.replace(text, *self.selection).end_location)

    def _submit(self) -> None:
        if (entry := self.entry).text.strip():
            self.earlier, self._back = [*(each for each in self.earlier if each != entry), entry], 0
            self.post_message(self.Submitted(entry))
            self.put(Entry("", ""))

    def _recall(self, back: int) -> None:
        if back <= len(self.earlier):
            self._unsent = self._unsent if self._back else self.entry
            self._back = back
            self.put(self.earlier[-back] if back else self._unsent)

    def _fold(self, text: str) -> str:
        lines = len(text.strip().split("\n"))
        name = f"[pasted #{next(self._numbers)}: {lines} line{'s' * (lines > 1)}, {len(text):,} characters]"
        self._folded[name] = text
        return name

    def _complete(self) -> None:
        word, choices = self.suggestions()
        if len(shared := os.path.commonprefix(choices)) >= len(word) and choices:
            row, column = self.cursor_location
            ending = " " * (len(choices) == 1 and not shared.endswith("/"))
            self.move_cursor(
                self.replace(shared + ending, (row, column - len(word)), (row, column)).end_location
            )

    def _paths(self, typed: str) -> list[str]:
        parent, slash, start = typed.rpartition("/")
        try:
            with os.scandir(self.folder / os.path.expanduser(parent + slash)) as entries:
                names = [
                    entry.name + "/" * entry.is_dir()
                    for entry in entries
                    if entry.name.lower().startswith(start.lower())
                    and (start or entry.name[0] != ".")
                    and entry.name.isprintable()
                ]
        except OSError, ValueError:
            return []
        return ["@" + f"{parent}{slash}{name}".replace(" ", "\\ ") for name in sorted(names)]
