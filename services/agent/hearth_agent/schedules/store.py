"""The owner's schedules."""

import secrets
import sqlite3
from collections.abc import Callable
from datetime import UTC, datetime, tzinfo
from itertools import islice

from dateutil import tz
from pydantic import AwareDatetime

from hearth_agent.inbox.store import Inbox
from hearth_agent.schedules.timing import Timing, on_the_clock, spelled
from hearth_agent.schedules.understanding import understand
from hearth_agent.schedules.zones import load_zone, normalize_zone_name
from hearth_common.database import Database
from hearth_common.errors import InvalidError, NotFoundError
from hearth_common.wire.base import Wire
from hearth_common.wire.schedules import NewSchedule, Schedule, ScheduleChange, Times, ToolGrant, When

MAX_SCHEDULES = 500
TIMES_SHOWN = 5


class Stored(Wire):
    """It is stored as written here."""

    id: str
    prompt: str
    when: str
    timezone: str | None
    since: datetime
    """From when `when` was counted."""
    timing: Timing
    reminder: bool
    working_dir: str | None
    grants: list[ToolGrant]
    paused: bool = False
    due: AwareDatetime | None
    """None once it has ended."""


class Schedules:
    def __init__(self, database: Database, inbox: Inbox, zone: tzinfo | None) -> None:
        self._database = database
        self._inbox = inbox
        self._zone = zone
        self.on_change: Callable[[], None] = lambda: None

    def zone(self, name: str | None = None) -> tzinfo:
        return load_zone(name) if name else self._zone or tz.tzlocal()

    def preview(self, when: When) -> Times:
        timing, name = self._timing(when)
        return self._times(timing, name, self._first_due(timing, name))

    def create(self, new: NewSchedule) -> Schedule:
        if self._database.query("SELECT count(*) FROM schedules")[0][0] >= MAX_SCHEDULES:
            raise InvalidError(f"There may be at most {MAX_SCHEDULES} schedules. Delete some.")
        timing, name = self._timing(new)
        is_reminder = new.prompt.lower().startswith("remind me") if new.reminder is None else new.reminder
        given = dict(new) | {
            "timezone": name,
            "reminder": is_reminder,
            "since": new.start or datetime.now(UTC),
        }
        return self._save(
            Stored(**given, id=secrets.token_hex(3), timing=timing, due=self._first_due(timing, name))
        )

    def change(self, schedule_id: str, change: ScheduleChange) -> Schedule:
        old, given = self._stored(schedule_id), {name: value for name, value in change if value is not None}
        new = Stored(**dict(old) | given)
        new.working_dir = new.working_dir or None
        if change.start or new.when != old.when or normalize_zone_name(new.timezone) != old.timezone:
            new.since = change.start or (old.since if new.when == old.when else datetime.now(UTC))
            new.timing, new.timezone = self._timing(
                When(when=new.when, timezone=new.timezone, start=new.since)
            )
            is_bounded = new.timing.until or new.timing.has_start_date or old.timing.has_start_date
            if new.timing.days and new.timing.days == old.timing.days and not (change.start or is_bounded):
                new.timing.start = old.timing.start  # "every other Friday" keeps to its weeks
            new.due = self._first_due(new.timing, new.timezone)
        elif old.paused and not new.paused:  # what fell in the pause is not made up for, unless it was all
            new.due = self._next_due(new.timing, new.timezone) or old.due
        return self._save(new)

    def delete(self, schedule_id: str) -> Schedule:
        shown = self.one(schedule_id)
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM schedules WHERE id = ?", (schedule_id,))
        return shown

    def one(self, schedule_id: str) -> Schedule:
        return self._shown(self._stored(schedule_id))

    def all(self) -> list[Schedule]:
        return [self._shown(each) for each in self.stored()]

    def stored(self) -> list[Stored]:
        """The next to run comes first."""
        return self._select("TRUE ORDER BY due IS NULL, due, rowid")

    def follow_the_zone(self) -> None:
        """The owner's may have changed since the next times were worked out."""
        with self._database.transaction() as connection:
            for stored in self._select("due > ?", datetime.now(UTC).timestamp()):
                stored.due = self._next_due(stored.timing, stored.timezone) or stored.due
                _write(connection, stored)

    def next_due(self) -> float | None:
        """A time after now, as `time.time` counts."""
        query = "SELECT min(due) FROM schedules WHERE due > ?"
        due: float | None = self._database.query(query, datetime.now(UTC).timestamp())[0][0]
        return due

    def due(self) -> list[str]:
        return [each.id for each in self._select("due <= ? ORDER BY due", datetime.now(UTC).timestamp())]

    def fire(self, schedule_id: str, *, by_hand: bool = False) -> int:
        """Queues one run, however many were missed, and moves on to the next time in the same transaction."""
        stored, now = self._stored(schedule_id), datetime.now(UTC)
        with self._database.transaction() as connection:
            run = self._inbox.add(
                connection,
                "reminder" if stored.reminder else "task",
                stored.prompt,
                now if by_hand else stored.due or now,
                stored.id,
                stored.working_dir,
            )
            if not by_hand:
                stored.due = self._next_due(stored.timing, stored.timezone)
                _write(connection, stored)
                if stored.reminder and not stored.due:  # the inbox has all that there is to it
                    connection.execute("DELETE FROM schedules WHERE id = ?", (stored.id,))
        return run

    def behind(self, session_id: str) -> Stored | None:
        """The schedule of which that session is a run."""
        return next(
            iter(self._select("id = (SELECT schedule_id FROM runs WHERE session_id = ?)", session_id)), None
        )

    def _timing(self, when: When) -> tuple[Timing, str | None]:
        zone = self.zone(name := normalize_zone_name(when.timezone))
        start = when.start or datetime.now(UTC)
        if not 1970 < start.year < 9000:
            raise InvalidError("`start` is too far from now.")
        start = start if start.tzinfo else on_the_clock(start, start.time(), zone)
        return understand(when.when, start, zone), name

    def _first_due(self, timing: Timing, name: str | None) -> datetime:
        if due := self._next_due(timing, name):
            return due
        passed = f"{spelled(timing.start, self.zone(name))} has passed. Name a later time."
        raise InvalidError("That time never comes." if timing.repeats else passed)

    def _next_due(self, timing: Timing, name: str | None) -> datetime | None:
        return next(timing.after(datetime.now(UTC), self.zone(name)), None)

    def _times(self, timing: Timing, name: str | None, due: datetime | None) -> Times:
        zone = self.zone(name)
        runs = [due, *islice(timing.after(max(due, datetime.now(UTC)), zone), TIMES_SHOWN - 1)] if due else []
        return Times(
            meaning=timing.meaning, next_runs=[each.astimezone(zone).replace(microsecond=0) for each in runs]
        )

    def _shown(self, stored: Stored) -> Schedule:
        times = self._times(stored.timing, stored.timezone, None if stored.paused else stored.due)
        return Schedule(**dict(stored), **dict(times))

    def _save(self, stored: Stored) -> Schedule:
        with self._database.transaction() as connection:
            _write(connection, stored)
        self.on_change()
        return self._shown(stored)

    def _stored(self, schedule_id: str) -> Stored:
        for stored in self._select("id = ?", schedule_id):
            return stored
        raise NotFoundError(f"There is no schedule {schedule_id}. `hearth schedule` lists them.")

    def _select(self, condition: str, *parameters: object) -> list[Stored]:
        rows = self._database.query(f"SELECT data FROM schedules WHERE {condition}", *parameters)
        return [Stored.model_validate_json(data) for (data,) in rows]


def _write(connection: sqlite3.Connection, stored: Stored) -> None:
    due = stored.due.timestamp() if stored.due and not stored.paused else None
    connection.execute(
        "INSERT INTO schedules VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET due = ?2, data = ?3",
        (stored.id, due, stored.model_dump_json()),
    )
