"""Tells the owner of what reaches the inbox: through a client that is listening, or else on the desktop."""

import asyncio
from contextlib import suppress

from hearth_agent.inbox import desktop
from hearth_agent.inbox.store import Inbox
from hearth_common.tasks import Worker
from hearth_common.wire.schedules import InboxChange, InboxItem

AT_ONCE = 20
WAIT_SECONDS = 25
CLIENT_SECONDS = 3  # for a client to say that it has told them

_HEADINGS = {"waiting": "Hearth needs your permission", "failed": "Hearth could not finish"}


class Announcer:
    def __init__(self, inbox: Inbox) -> None:
        self._inbox = inbox
        self._changed = asyncio.Event()
        self._listening = 0
        self.worker = Worker(self._catch_up)
        inbox.listeners += [self.worker.wake, self._changed.set]

    async def news(self) -> list[InboxItem]:
        """Waits a while for some."""
        self._listening += 1
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(WAIT_SECONDS):
                    while not self._inbox.unannounced(1):
                        self._changed.clear()
                        await self._changed.wait()
            return self._inbox.unannounced(AT_ONCE)
        finally:
            asyncio.get_running_loop().call_later(CLIENT_SECONDS, self._note_leaving)

    def _note_leaving(self) -> None:
        self._listening -= 1

    async def _catch_up(self) -> None:
        """Where there is no desktop, the news waits for the next client."""
        news = self._inbox.unannounced(AT_ONCE)
        if news and self._listening:
            await asyncio.sleep(CLIENT_SECONDS)
            news = [item for item in self._inbox.unannounced(AT_ONCE) if item in news]
        for item in reversed(news):
            heading = _HEADINGS.get(item.status, "Reminder" if item.kind == "reminder" else "Hearth")
            if not await desktop.notify(heading, f"{item.title}\n{item.text}".strip()):
                return
            self._inbox.mark(InboxChange(announced=True), item.id)
