"""What the terminal tells of unasked: the inbox, and trouble with the models."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from hearth_cli.chatting import inbox_line
from hearth_cli.connection import Connection, Json
from hearth_cli.tui.chat import in_background
from hearth_common.errors import HearthError

INBOX_POLL_SECONDS = 5
MODEL_POLL_SECONDS = 10


class News:
    def __init__(self, hearth: Connection, say: Callable[[str, str], None]) -> None:
        """`say` takes a line and its style."""
        self._hearth = hearth
        self._say = say
        self.models: Json = {"roles": [], "progress": []}

    async def watch_inbox(self) -> None:
        """It does not count as telling the owner, who may be looking at another window."""
        shown: set[tuple[int, str]] | None = None
        while True:
            with suppress(HearthError):
                unread = [each for each in (await self._get("/v1/inbox"))["items"] if not each["read"]]
                for item in reversed(unread if shown is not None else ()):
                    if (item["id"], item["status"]) not in (shown or ()):
                        self._say(inbox_line(item), "yellow")
                if shown is None and unread:
                    self._say(f"Unread in your inbox: {len(unread)}. /inbox shows them.", "yellow")
                shown = {(each["id"], each["status"]) for each in unread}
            await asyncio.sleep(INBOX_POLL_SECONDS)

    async def watch_models(self, on_change: Callable[[], None]) -> None:
        shown: set[str] = set()
        while True:
            with suppress(HearthError):
                self.models = await self._get("/v1/modelmgr")
                for problem in set(self.models["problems"]) - shown:
                    self._say(problem, "red")
                shown = set(self.models["problems"])
                on_change()
            await asyncio.sleep(MODEL_POLL_SECONDS if self.models.get("status") == "ok" else 1)

    def _get(self, path: str) -> Awaitable[Json]:
        return in_background(lambda: self._hearth.call("GET", path))
