"""Fires the schedules that are due."""

import asyncio
import time

from hearth_agent.inbox.runner import Runner
from hearth_agent.inbox.store import Inbox
from hearth_agent.schedules.store import Schedules
from hearth_common.errors import ConflictError
from hearth_common.tasks import Worker

LONGEST_NAP_SECONDS = 15  # a timer stands still while the machine sleeps, and the calendar does not
UNANSWERED = "It was still waiting for your permission when the next run was due."


class Clock:
    def __init__(self, schedules: Schedules, inbox: Inbox, runner: Runner) -> None:
        self._schedules = schedules
        self._inbox = inbox
        self._runner = runner
        self._alarm: asyncio.TimerHandle | None = None
        self.worker = Worker(self._catch_up)
        schedules.on_change = self.worker.wake
        inbox.listeners.append(self.worker.wake)

    def run_now(self, schedule_id: str) -> int:
        if self._inbox.under_way(schedule_id):
            raise ConflictError(
                "A run of this schedule is under way. Wait for it, or cancel it in the inbox."
            )
        return self._schedules.fire(schedule_id, by_hand=True)

    async def _catch_up(self) -> None:
        """One whose last run is still at work stays due, and fires when that ends."""
        next_due = self._schedules.next_due()
        for schedule_id in self._schedules.due():
            earlier = self._inbox.under_way(schedule_id)
            if earlier is None:
                self._schedules.fire(schedule_id)
            elif earlier.status == "waiting":
                await self._runner.cancel(earlier.id, UNANSWERED)
        if self._alarm:
            self._alarm.cancel()
        if next_due:
            nap = min(LONGEST_NAP_SECONDS, next_due - time.time())
            self._alarm = asyncio.get_running_loop().call_later(nap, self.worker.wake)
