"""The open session: its log as it grows, from whichever front, and the calls that act on it."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from hearth_cli.chat_options import ChatOptions
from hearth_cli.connection import Connection, Json, events_in, route_of
from hearth_cli.tui.turns import Log
from hearth_common.errors import HearthError

REATTACH_SECONDS = 1
DRAFT_PAUSE_SECONDS = 0.18


async def in_background[T](work: Callable[[], T]) -> T:
    """Unlike with `asyncio.to_thread`, a call that is still waiting does not hold up the program's end."""
    loop = asyncio.get_running_loop()
    outcome: asyncio.Future[T] = loop.create_future()

    def run() -> None:
        try:
            settle = partial(outcome.set_result, work())
        except Exception as error:
            settle = partial(outcome.set_exception, error)
        with suppress(RuntimeError):  # the program has ended
            loop.call_soon_threadsafe(lambda: outcome.done() or settle())

    threading.Thread(target=run, daemon=True).start()
    return await outcome


class Chat:
    def __init__(self, hearth: Connection, detail: Json) -> None:
        self.hearth = hearth
        self.id: str = detail["session_id"]
        self.path = route_of(self.id)
        self.saved: bool = detail["saved"]
        self.folder = Path(detail["working_dir"]) if detail["working_dir"] else None
        self.problem: str | None = None
        """Why the log is not being followed."""
        self.log = Log()
        self.sent_here = False
        """The running turn was started in this terminal."""
        self.plans: bool | None = None
        """Whether to answer by plans. None leaves it to Hearth."""
        self._draft = ""
        self._drafted = asyncio.Event()
        self._left = threading.Event()
        for logged in detail["events"]:
            self.log.apply(logged["id"], logged["event"])

    async def call(self, method: str, path: str, body: Json | None = None, /, **query: object) -> Json:
        """A path that does not start with a slash is under the session's."""
        full = path if path.startswith("/") else f"{self.path}/{path}"
        return await in_background(lambda: self.hearth.call(method, full, body, **query))

    async def items(self, path: str, /, **query: object) -> list[Json]:
        return list((await self.call("GET", path, **query))["items"])

    async def send(self, message: Json) -> None:
        """Returns once the message is in the log. The rest of its turn comes through `follow`."""

        def post() -> tuple[int, Json]:
            with self.hearth.open("POST", f"{self.path}/chat", message) as response:
                return next(events_in(response), (0, {}))

        self._draft = ""
        self._drafted.clear()
        self.log.apply(*await in_background(post))
        self.sent_here = True

    def typed(self, text: str) -> None:
        self._draft = text
        self._drafted.set()

    async def read_ahead(self) -> None:
        """Sends the draft after each word, and when typing pauses. Even none has the chat so far read."""
        sent = None
        while True:
            if self._draft.strip() != sent:
                with suppress(HearthError):  # a lost draft costs only speed
                    await self.call("POST", "draft", {"content": (sent := self._draft.strip())})
            await self._drafted.wait()
            while self._drafted.is_set():
                self._drafted.clear()
                if self._draft[-1:].isalnum():
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._drafted.wait(), DRAFT_PAUSE_SECONDS)

    def follow(self, on_change: Callable[[], None]) -> None:
        """Until the chat is left. Events are applied on the caller's loop."""
        loop = asyncio.get_running_loop()

        def note(problem: str | None, *logged: tuple[int, Json]) -> None:
            self.problem = problem
            for each in logged:
                self.log.apply(*each)
            if not self._left.is_set():
                on_change()

        def read(after: int) -> None:
            while not self._left.is_set():
                try:
                    with self.hearth.open("GET", f"{self.path}/events", None, after, wait=True) as response:
                        loop.call_soon_threadsafe(note, None)
                        for after, event in events_in(response):
                            loop.call_soon_threadsafe(note, None, (after, event))
                except HearthError as error:
                    gone = "This chat has been deleted, or was unsaved. /new starts another."
                    loop.call_soon_threadsafe(note, gone if error.status == 404 else error.message)
                    self._left.wait(REATTACH_SECONDS)

        def read_while_running() -> None:
            with suppress(RuntimeError):  # the program has ended
                read(self.log.last_id)

        threading.Thread(target=read_while_running, daemon=True).start()

    def is_throwaway(self, options: ChatOptions) -> bool:
        """It was made here, and is unsaved or empty."""
        return options.session != self.id and not (self.saved and self.log.turns)

    def leave(self, *, delete: bool) -> str:
        """Blocks. Stops a turn that was started here, and says how to come back."""
        self._left.set()
        with suppress(HearthError):
            if delete:
                self.hearth.call("DELETE", self.path)
            elif self.log.running and self.sent_here:
                self.hearth.call("POST", f"{self.path}/cancel")
        return "" if delete else f"To continue: hearth --session {self.id}"
