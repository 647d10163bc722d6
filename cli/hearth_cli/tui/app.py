"""Puts the chat, the input and the panes together, and routes keys and messages between them."""

import asyncio
import re
import time
from collections import deque
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import typer
from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Static

from hearth_cli import chatting
from hearth_cli.chat_options import ChatOptions
from hearth_cli.connection import Connection, Json, route_of
from hearth_cli.plain import printable
from hearth_cli.tui import local_command
from hearth_cli.tui.blocks import FULL_LINES, Detail, excerpt, plain
from hearth_cli.tui.chat import Chat, in_background
from hearth_cli.tui.commands import COMMANDS
from hearth_cli.tui.energy import Energy
from hearth_cli.tui.news import News
from hearth_cli.tui.panes import CommandPane, FilesPane
from hearth_cli.tui.permission import Permission
from hearth_cli.tui.phrases import Phrases
from hearth_cli.tui.prompt import Entry, Prompt, files_named_in
from hearth_cli.tui.status import state_of, status_line
from hearth_cli.tui.transcript import Transcript
from hearth_common.errors import HearthError
from hearth_common.place import Place

FRAME_SECONDS = 0.1  # any more often would take processor time from the model
TYPING_SECONDS = 0.7
COMMAND_POLL_SECONDS = 0.1
WIDE_COLUMNS = 140
RECALLED_MESSAGES = 200
_KEYS = {
    "ctrl+c": "interrupt",
    "ctrl+d": "leave",
    "ctrl+r": "show_more('reasoning')",
    "pageup": "page_up",
    "pagedown": "page_down",
    "f1": "help",
    "f2": "copy_mode",
    "f4": "show_more('tools')",
    "f5": "files",
    "f6": "other_file(-1)",
    "f7": "other_file(1)",
    "f8": "command_pane",
}


class HearthApp(App[None]):
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "Prompt"
    BINDINGS = [Binding(key, action, priority=True) for key, action in _KEYS.items()]

    def __init__(
        self, hearth: Connection, place: Place, options: ChatOptions, detail: Json, notices: list[str]
    ) -> None:
        super().__init__(ansi_color=True)
        self.theme = "ansi-dark"
        self.chat = Chat(hearth, detail)
        self.detail = Detail()
        self.phrases = Phrases(place.home / "phrases.txt")
        self.queued: deque[Entry] = deque()
        self._options, self._notices = options, notices
        self._energy = Energy()
        self._transcript, self._prompt = Transcript(self.detail), Prompt(list(COMMANDS))
        self._permission, self._files, self._command = Permission(), FilesPane(), CommandPane()
        self._queue, self._hint, self._status = Static(id="queue"), Static(id="hint"), Static(id="status")
        self._changed = asyncio.Event()
        self._shared: list[tuple[str, bytes]] = []
        """Outputs of `!` commands, which go with the next message."""
        self._news = News(hearth, self.say)
        self._is_sending = False
        self._files_wanted: bool | None = None
        self._files_shown: object = None
        self._typed_at = self._idle_at = time.monotonic()

    def compose(self) -> ComposeResult:
        yield Horizontal(self._transcript, self._files)
        yield from (self._command, self._permission, self._queue, self._prompt, self._hint, self._status)

    def on_mount(self) -> None:
        self._enter_chat()
        for notice in self._notices:
            self.say(notice, "yellow")
        for chore in (
            self._keep_drawing(),
            self._keep_time(),
            self._news.watch_models(self._show_status),
            self._news.watch_inbox(),
            self._load_history(),
        ):
            self.run_worker(chore)

    def say(self, text: str, style: str = "") -> None:
        if text.strip():
            self._transcript.say(excerpt(text, FULL_LINES, style))

    def as_text(self) -> str:
        return printable(
            "\n\n".join(f"> {turn.message['content']}\n\n{turn.text}" for turn in self.chat.log.turns)
        )

    async def start_new_chat(self) -> str:
        old, hearth = self.chat, self.chat.hearth
        options = replace(self._options.afresh(), directory=old.folder)
        detail = await in_background(
            lambda: hearth.call("GET", route_of(chatting.open_chat(hearth, options)))
        )
        self.chat, self._shared, self._command.number = Chat(hearth, detail), [], None
        self._take_back_queue()
        self.detail.exceptions.clear()
        await self._transcript.clear()
        self._enter_chat()
        return await in_background(lambda: old.leave(delete=old.is_throwaway(self._options)))

    async def redraw(self, *, anew: bool = False) -> None:
        log = self.chat.log
        await self._transcript.show(log.turns, anew=anew)
        request = log.running.request if log.running else None
        if request is not self._permission.request:
            self._permission.show(request)
            self._typed_at = time.monotonic()
            if self.focused in (self._permission, None):
                self._prompt.focus()
        if (changes := [(path, len(diffs)) for path, diffs in log.diffs.items()]) != self._files_shown:
            self._files_shown = changes
            self._files.show(log.diffs, self.chat.folder)
        is_roomy = bool(log.diffs) and self.size.width >= WIDE_COLUMNS
        self._files.display = is_roomy if self._files_wanted is None else self._files_wanted
        self._show_status()

    def on_resize(self) -> None:
        self._changed.set()

    def on_text_area_changed(self) -> None:
        self._typed_at, text = time.monotonic(), self._prompt.entry.text
        if text and not text.startswith(("/", "!")):
            self.chat.typed(text)
        choices = self._prompt.suggestions()[1]
        self._hint.display = bool(choices)
        if choices:
            self._hint.update(plain("  ".join(choices[: self.size.width])))

    def on_prompt_submitted(self, submitted: Prompt.Submitted) -> None:
        text = submitted.entry.text.strip()
        name = text.split()[0] if submitted.entry.shown.lstrip().startswith("/") else ""
        if re.match(r"\s*!(?!\[)", submitted.entry.shown):
            self._start(
                self._run_locally(text.removeprefix("!").removeprefix("!"), share=text[1:2] != "!"), "local"
            )
        elif name in COMMANDS:
            self._start(COMMANDS[name](self, text.removeprefix(name).strip()))
        elif name[1:].isalnum() and not Path(name).exists():
            self._prompt.put(submitted.entry)
            self.say(f"There is no command {name}. /help lists them.", "red")
        else:
            self.queued.append(submitted.entry)
            self._send_next()

    def on_permission_answered(self, answered: Permission.Answered) -> None:
        if "scope" in answered.answer:
            self.say("That answer is kept as a rule. /authorize shows it, and can take it back.", "yellow")
        self._prompt.focus()
        self._start(
            self._call("POST", f"/v1/agent/permission/{answered.request['request_id']}", answered.answer)
        )

    def action_interrupt(self) -> None:
        if self._command.has_focus:
            self._command.type("\x03")
        elif self.workers.cancel_group(self, "local"):
            self.say("Stopped.", "dim")
        elif self.chat.log.running:
            self._take_back_queue()
            self._start(self._call("POST", "cancel"))
        elif self._prompt.text:
            self._prompt.earlier.append(self._prompt.entry)
            self._prompt.clear()
        else:
            self._hint.update("Ctrl+D or /exit leaves.")
            self._hint.display = True

    def action_leave(self) -> None:
        if self._command.has_focus:
            self._command.type("\x04")
        elif self._prompt.text:
            self._prompt.action_delete_right()
        else:
            self.exit()

    async def action_show_more(self, what: str) -> None:
        setattr(self.detail, what, not getattr(self.detail, what))
        self.detail.exceptions.clear()
        await self.redraw(anew=True)

    async def action_page_up(self) -> None:
        await self._transcript.page_up()

    def action_page_down(self) -> None:
        self._transcript.scroll_page_down(animate=False)

    def action_help(self) -> None:
        self._start(COMMANDS["/help"](self, ""))

    def action_copy_mode(self) -> None:
        """The terminal's own selection and scrollback work on what is printed there."""
        with self.suspend(), suppress(EOFError, KeyboardInterrupt):
            print(f"{self.as_text()}\n\nCopy mode: select with the mouse. Any key goes back.", flush=True)
            typer.getchar()  # Ctrl+C comes as a key, and not as a signal that would end the program

    def action_files(self) -> None:
        self._files_wanted = self._files.display = not self._files.display

    def action_other_file(self, by: int) -> None:
        self._files_wanted = self._files.display = True
        self._files.step(by)

    def action_command_pane(self) -> None:
        (self._command if self._command.display and not self._command.has_focus else self._prompt).focus()

    def _enter_chat(self) -> None:
        self._prompt.folder = self.chat.folder or Path.cwd()
        if not self.chat.log.turns:
            self._transcript.say(
                Text.assemble(("Hearth", "bold yellow"), plain(f" in {self.chat.folder or 'its workspace'}"))
            )
        self.chat.follow(self._changed.set)
        self.run_worker(self.chat.read_ahead(), group="drafts", exclusive=True)
        self._changed.set()

    def _start(self, work: Awaitable[str], group: str = "default") -> None:
        async def show_outcome() -> None:
            try:
                self.say(await work)
            except (HearthError, OSError) as error:
                self.say(str(error), "red")
            self._changed.set()

        self.run_worker(show_outcome(), group=group)

    async def _call(self, method: str, path: str, body: Json | None = None) -> str:
        await self.chat.call(method, path, body)
        return ""

    def _send_next(self) -> None:
        if self.queued and not self._is_sending and not self.chat.log.running:
            self._is_sending = True
            self._start(self._send(self.queued.popleft()))
        self._show_status()

    async def _send(self, entry: Entry) -> str:
        try:
            named, missing = files_named_in(entry.shown, self._prompt.folder)
            files = [*self._shared, *await in_background(lambda: chatting.read_files(named))]
            origin = "pasted" if entry.pasted else "typed"
            await self.chat.send(
                {
                    "content": entry.text,
                    "origin": origin,
                    "attachments": chatting.attachments_of(files),
                    "plan": self.chat.plans,
                }
            )
        except HearthError, OSError:
            self.queued.appendleft(entry)
            self._take_back_queue()
            raise
        finally:
            self._is_sending = False
        self._shared = []
        self._transcript.anchor()
        return f"Not a file, so not attached: {', '.join(missing)}" if missing else ""

    def _take_back_queue(self) -> None:
        """Into the input, so that nothing is lost and nothing more is sent."""
        entries = [each for each in (*self.queued, self._prompt.entry) if each.text]
        self.queued.clear()
        shown, text = "\n".join(each.shown for each in entries), "\n".join(each.text for each in entries)
        self._prompt.put(Entry(shown, text, any(each.pasted for each in entries)))

    async def _run_locally(self, command: str, *, share: bool) -> str:
        heading = plain(f"$ {command}\n", "bold")
        line = self._transcript.say(heading)

        def show(output: str) -> None:
            line.update(heading + excerpt(output, FULL_LINES, from_end=True))

        show(output := await local_command.run(command, self._prompt.folder, show))
        if share:
            self._shared.append(("command output", f"$ {command}\n{output}".replace("\0", "").encode()))
        return ""

    def _show_status(self) -> None:
        log, progress = self.chat.log, self._news.models["progress"]
        phrase = self.phrases.pick(len(log.turns))
        state = state_of(log, phrase, time.monotonic() - self._idle_at)
        if self.chat.problem or (progress and not log.running):
            state = plain(
                f"● {self.chat.problem or progress[0]['step']}", "red" if self.chat.problem else "yellow"
            )
        model = next((each["model"] for each in self._news.models["roles"] if each["role"] == log.role), None)
        counts = {"queued": len(self.queued), "output to share": len(self._shared)}
        marks = [f"{count} {name}" for name, count in counts.items() if count] + ["unsaved"] * (
            not self.chat.saved
        )
        line = status_line(
            state, model or "", log, self.detail, marks, str(self._energy), self.size.width - 2
        )
        waiting = plain("\n".join(f"Queued: {' '.join(each.shown.split())}" for each in self.queued))
        if waiting != self._queue.content:
            self._queue.update(waiting)
            self._queue.display = bool(self.queued)
        if line != self._status.content:
            self._status.update(line, layout=False)

    async def _keep_drawing(self) -> None:
        seen: object = None
        while True:
            await self._changed.wait()
            self._changed.clear()
            log = self.chat.log
            if not log.running:
                self.chat.sent_here, self._idle_at = False, time.monotonic()
            had_text = bool(log.turns and log.turns[-1].text)
            await self.redraw()
            self._send_next()
            # A command in the background is there once its call has ended.
            if seen != (seen := (self.chat.id, len(log.turns), log.results)):
                self.run_worker(self._watch_command(), group="command", exclusive=True)
            await asyncio.sleep(FRAME_SECONDS if had_text else 0)

    async def _keep_time(self) -> None:
        was_running = False
        while True:
            await asyncio.sleep(TYPING_SECONDS / 2)
            turn = self.chat.log.running
            is_working = bool(turn and not turn.request)
            if is_working or was_running:
                await in_background(partial(self._energy.sample, goes_on=is_working))
            was_running, self._idle_at = is_working, self._idle_at if turn else time.monotonic()
            # A key that was meant for the message must not allow anything.
            is_still = not self._prompt.text and time.monotonic() - self._typed_at > TYPING_SECONDS
            if self._permission.request and self._prompt.has_focus and is_still:
                self._permission.focus()
            self._show_status()

    async def _watch_command(self) -> None:
        while await self._command.exchange(self.chat):  # noqa: ASYNC110
            await asyncio.sleep(COMMAND_POLL_SECONDS * (1 if self._command.has_focus else 4))
        if self._command.has_focus:
            self._prompt.focus()
        self._command.number = None

    async def _load_history(self) -> None:
        """From memory, and not from a file of its own, so that what is erased there is gone here too."""
        with suppress(HearthError):
            said = await self.chat.items("/v1/memory", kind="message", state="live", limit=RECALLED_MESSAGES)
            typed = [each["text"] for each in said if (each["speaker"], each["origin"]) == ("user", "typed")]
            self._prompt.earlier[:0] = [Entry(text, text) for text in reversed(dict.fromkeys(typed))]
