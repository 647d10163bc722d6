from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import VerticalGroup, VerticalScroll
from textual.message import Message
from textual.timer import Timer
from textual.widgets import Static

from hearth_cli import chatting
from hearth_cli.connection import Json
from hearth_cli.plain import printable
from hearth_cli.tui.blocks import plain

WORD_SECONDS = 0.4  # between two keys of a word
UNSCROLLED_LINES = 7


class Permission(VerticalGroup, can_focus=True):
    """A request, answered by one key. All of what it asks can be scrolled to."""

    @dataclass
    class Answered(Message):
        request: Json
        answer: Json

    def __init__(self) -> None:
        super().__init__()
        self.request: Json | None = None
        self._pending = ""
        self._timer: Timer | None = None
        self._is_passing_on = False
        self._details, self._choices = Static(), Static()
        self._scroller = VerticalScroll(self._details, can_focus=False)

    def compose(self) -> ComposeResult:
        yield from (self._scroller, self._choices)

    def show(self, request: Json | None) -> None:
        self.request, self.display = request, request is not None
        if request:
            styles = chatting.DIFF_STYLES if request["details"].startswith("--- ") else {}
            lines = printable(request["details"]).split("\n")
            self._details.update(Text("\n").join(Text(line, styles.get(line[:1], "")) for line in lines))
            self._scroller.scroll_home(animate=False)
            self.border_title = plain(f"Allow {request['tool']}?", "bold")
            self.set_class(request["dangerous"], "dangerous")
        self._choose("")

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self._show_choices(has_focus)

    def on_key(self, event: events.Key) -> None:
        key, pending = event.character or "", self._pending
        if event.key in ("up", "down"):
            self._scroller.scroll_relative(y=-3 if event.key == "up" else 3, animate=False)
        elif event.key == "enter" and pending:
            self._answer()
        elif event.key in ("escape", "backspace"):
            self._choose("n" if event.key == "escape" and not pending else "")
        elif key.lower() in chatting.ANSWERS and not pending and not self._is_passing_on:
            self._choose(key)
        elif event.is_printable or event.key == "enter":
            self._pass_on(event)

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        self._pass_on(events.Paste(event.text))

    def on_blur(self) -> None:
        self._is_passing_on = False
        self._choose("")

    def _choose(self, key: str) -> None:
        """Yes and no count unless more is typed at once. A rule, or a dangerous yes, needs Enter."""
        if self._timer:
            self._timer.stop()
        self._pending = key
        if self.request and key.lower() in ("n",) + ("y",) * (not self.request["dangerous"]):
            self._timer = self.set_timer(WORD_SECONDS, self._answer)
        self._show_choices(self.has_focus)

    def _answer(self) -> None:
        if self.request and self._pending:
            self.post_message(self.Answered(self.request, chatting.ANSWERS[self._pending.lower()]))
        self._choose("")

    def _pass_on(self, event: events.Key | events.Paste) -> None:
        """It was a message that was being begun, and no answer."""
        prompt, self._is_passing_on = self.screen.query_one("Prompt"), True
        if self._pending:
            prompt.post_message(events.Key(self._pending, self._pending))
        prompt.post_message(
            events.Key(event.key, event.character) if isinstance(event, events.Key) else event
        )
        self._choose("")
        prompt.focus()

    def _show_choices(self, has_focus: bool) -> None:
        if request := self.request:
            lines = [plain(each, "red" if request["dangerous"] else "yellow") for each in request["warnings"]]
            lines.append(
                plain(chatting.keys_for(request)) if has_focus else Text("Shift+Tab to answer", "dim")
            )
            self._choices.update(Text("\n").join(lines))
            more = "↑ ↓ scroll" * (request["details"].count("\n") >= UNSCROLLED_LINES)
            self.border_subtitle = (
                plain(f"Enter confirms [{self._pending}]", "bold") if self._pending else more
            )
