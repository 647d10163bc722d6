"""When a schedule is due. Days and times of day are those of its zone, through changes of the clock."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import count, dropwhile, takewhile

from cronsim import CronSim
from dateutil.rrule import rrulestr
from pydantic import AwareDatetime

from hearth_agent.schedules.zones import load_zone
from hearth_common.wire.base import Wire


class Timing(Wire):
    """It is stored as written here. With none of `seconds`, `days` and `cron`, it is due once, at `start`."""

    meaning: str
    start: AwareDatetime
    seconds: int | None = None
    days: str | None = None
    """An iCalendar rule."""
    times: list[time] = []
    cron: str | None = None
    until: AwareDatetime | None = None
    """The inclusive end of a series."""
    zone: str | None = None
    """The zone that the phrase named. It overrides the schedule's zone."""
    has_start_date: bool = False
    """`start` comes from "starting …" in the phrase."""

    @property
    def repeats(self) -> bool:
        return bool(self.seconds or self.days or self.cron)

    def after(self, moment: datetime, zone: tzinfo) -> Iterator[datetime]:
        # Python compares two times of one zone by the clock on the wall, so all of this is done in UTC.
        moment = max(moment.astimezone(UTC), self.start.astimezone(UTC) - timedelta(microseconds=1))
        zone = load_zone(self.zone) if self.zone else zone
        runs = dropwhile(moment.__ge__, (run.astimezone(UTC) for run in self._from(moment, zone)))
        return takewhile(self.until.astimezone(UTC).__ge__, runs) if self.until else runs

    def _from(self, moment: datetime, zone: tzinfo) -> Iterator[datetime]:
        start = self.start.astimezone(UTC)
        if self.cron:
            yield from CronSim(self.cron, moment.astimezone(zone))
        elif self.seconds:
            step = timedelta(seconds=self.seconds)
            yield from (start + number * step for number in count((moment - start) // step + 1))
        elif self.days:
            first, recent = (datetime.combine(each.astimezone(zone), time()) for each in (start, moment))
            for day in rrulestr(self.days, dtstart=first).xafter(recent, inc=True):
                yield from sorted({on_the_clock(day, each, zone) for each in self.times})
        else:
            yield start


def on_the_clock(day: date, at: time, zone: tzinfo) -> datetime:
    """A time that the clock skips comes as much later. One that it shows twice is the first of the two."""
    wall = datetime.combine(day, at, zone)
    moment = wall.astimezone(UTC)
    skipped = wall.replace(tzinfo=None) - moment.astimezone(zone).replace(tzinfo=None)
    return moment + max(skipped, timedelta())


def spelled(moment: datetime, zone: tzinfo) -> str:
    local = moment.astimezone(zone)
    return f"{local:%a} {local.day} {local:%b %Y at %H:%M %Z}"
