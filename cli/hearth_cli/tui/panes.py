"""Beside and below the chat: the files that it has changed, and the commands that it has left running."""

from contextlib import suppress
from pathlib import Path

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.widgets import Static

from hearth_cli.tui.blocks import FULL_LINES, excerpt, plain
from hearth_cli.tui.chat import Chat
from hearth_common.errors import HearthError

SHOWN_BYTES = 60_000
SHOWN_CHARACTERS = 8000
TABS_AT_ONCE = 4
KEYS_AT_ONCE = 500
_SEQUENCES = {"enter": "\r", "backspace": "\x7f", "tab": "\t", "up": "\x1b[A", "down": "\x1b[B"}
_SEQUENCES |= {"right": "\x1b[C", "left": "\x1b[D"}


class FilesPane(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self._tabs, self._body = Static(classes="tabs"), Static()
        self._diffs: dict[str, list[str]] = {}
        self._folder: Path | None = None
        self._chosen = 0

    def compose(self) -> ComposeResult:
        yield from (self._tabs, VerticalScroll(self._body, can_focus=False))

    def show(self, diffs: dict[str, list[str]], folder: Path | None) -> None:
        """Turns to the file that was changed last."""
        self._diffs, self._folder = diffs, folder
        self.choose(len(diffs) - 1)

    def step(self, by: int) -> None:
        self.choose(self._chosen + by)

    def choose(self, place: int) -> None:
        if not (paths := list(self._diffs)):
            self._tabs.update("")
            return self._body.update(Text("No file has been changed in this chat.", "dim"))
        self._chosen = place % len(paths)
        first = self._chosen // TABS_AT_ONCE * TABS_AT_ONCE
        tabs = [
            plain(f" {Path(path).name} ", "reverse" if path == paths[self._chosen] else "dim")
            for path in paths[first : first + TABS_AT_ONCE]
        ]
        self._tabs.update(Text.assemble(*tabs, (f" {self._chosen + 1}/{len(paths)} · F6 F7", "dim")))
        return self._body.update(
            plain(f"{paths[self._chosen]}\n", "bold") + self._content(paths[self._chosen])
        )

    def _content(self, path: str) -> Text:
        if diffs := self._diffs[path]:
            return excerpt(
                "\n".join(diff.split("\n", 2)[-1].rstrip() for diff in diffs), FULL_LINES, diff=True
            )
        with suppress(OSError, UnicodeDecodeError):
            if (
                self._folder
                and (file := self._folder / path).is_file()
                and file.stat().st_size <= SHOWN_BYTES
            ):
                return excerpt(file.read_text(encoding="utf-8"), FULL_LINES)
        return Text("It is gone, too large to show, or not text.", "dim")


class CommandPane(VerticalScroll):
    """The latest command that runs in the background. While it has the focus, keys go to that."""

    def __init__(self) -> None:
        super().__init__()
        self.number: int | None = None
        self._output, self._text, self._offset = Static(), "", 0
        self._keys = ""

    def compose(self) -> ComposeResult:
        yield self._output

    def type(self, keys: str) -> None:
        self._keys += keys

    def on_key(self, event: events.Key) -> None:
        if event.key == "escape":
            self.screen.focus_next("Prompt")
        elif keys := _SEQUENCES.get(event.key, event.character):
            self.type(keys)
        else:
            return
        event.prevent_default()
        event.stop()

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        self.type(event.text)

    async def exchange(self, chat: Chat) -> bool:
        """Sends what was typed and shows what was printed. False if no command is running."""
        try:
            running = [each for each in await chat.items("terminals") if each["exit_code"] is None]
            if running and running[-1]["number"] != self.number:
                self.number, self._text, self._offset, self._keys = running[-1]["number"], "", 0, ""
                self.border_title = plain(running[-1]["command"].partition("\n")[0])
                self.anchor()
            if self.number is not None:
                await self._trade(chat, is_running=bool(running))
        except HearthError:
            running = []
        self.border_subtitle = ("Esc goes back" if self.has_focus else "F8 to type") if running else "Ended"
        self.display = self.number is not None
        return bool(running)

    async def _trade(self, chat: Chat, *, is_running: bool) -> None:
        keys, self._keys = self._keys[:KEYS_AT_ONCE], self._keys[KEYS_AT_ONCE:]
        if keys and is_running:
            await chat.call("POST", f"terminals/{self.number}", {"keys": keys})
        state = await chat.call(
            "GET", f"terminals/{self.number}", after=max(0, self._offset - SHOWN_CHARACTERS)
        )
        if (state["output"], state["offset"]) != (self._text, self._offset):
            self._text, self._offset = state["output"], state["offset"]
            self._output.update(excerpt(self._text[-SHOWN_CHARACTERS:], FULL_LINES, from_end=True))
