"""The reminders that a case starts with or expects, at times relative to the start of the attempt."""

import re
from datetime import datetime, time, timedelta
from itertools import count, islice
from typing import Self

from cronsim import CronSim, CronSimError
from pydantic import BaseModel, ConfigDict, model_validator

from hearth_cli.connection import Json

TOLERANCE = timedelta(minutes=1)
MAX_SEARCH_DAYS = 366 * 8  # covers 29 February

_DELAY = re.compile(r"\+(\d{1,6})([mh])")
_DAY_AND_TIME = re.compile(r"(\+\d{1,3}d|[a-z]{3}|\d\d-\d\d) (\d\d:\d\d)(?:-(\d\d:\d\d))?")


class Reminder(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str
    at: str = ""
    cron: str = ""

    @model_validator(mode="after")
    def _validate_time(self) -> Self:
        if bool(self.at) == bool(self.cron):
            raise ValueError("a reminder needs either `at` or `cron`")
        now = datetime.now().astimezone()
        try:
            re.compile(self.text)
            _ = CronSim(self.cron, now) if self.cron else self.resolve_range(now, now)
        except (CronSimError, re.PatternError) as error:
            raise ValueError(f"invalid reminder: {error}") from error
        return self

    def resolve_range(self, started: datetime, finished: datetime) -> tuple[datetime, datetime]:
        """Return the time range that `at` allows for an attempt from `started` to `finished`."""
        if delay := _DELAY.fullmatch(self.at):
            offset = timedelta(minutes=int(delay[1]) * (60 if delay[2] == "h" else 1))
            return started + offset, finished + offset
        if match := _DAY_AND_TIME.fullmatch(self.at):
            for day_count in islice(count(), MAX_SEARCH_DAYS):
                day = started.date() + timedelta(days=day_count)
                spellings = [f"+{day_count}d", *(f"{day:%a %m-%d}".lower().split() if day_count else ())]
                if match[1] in spellings:
                    earliest, latest = (
                        datetime.combine(day, time.fromisoformat(clock or match[2])).astimezone()
                        for clock in match.group(2, 3)
                    )
                    return earliest, latest
        raise ValueError(f"at={self.at!r} is not like +20m, +1d 09:00, fri 17:00 or 03-14 09:00-11:00")

    def to_request(self, now: datetime) -> Json:
        when = self.cron or f"{self.resolve_range(now, now)[0]:%Y-%m-%d %H:%M}"
        return {"prompt": self.text, "when": when, "reminder": True}

    def matches(self, schedule: Json, started: datetime, finished: datetime) -> bool:
        runs = [datetime.fromisoformat(run) for run in schedule["next_runs"]]
        if not (runs and schedule["reminder"] and re.search(self.text, schedule["prompt"], re.I)):
            return False
        if self.cron:
            return len(runs) > 1 and runs == list(islice(CronSim(self.cron, finished), len(runs)))
        earliest, latest = self.resolve_range(started, finished)
        # On a Friday, "Friday at 17:00" may mean today or a week later.
        weeks = (0, 1) if self.at.startswith(f"{started:%a}".lower()) else (0,)
        return len(runs) == 1 and any(
            earliest - TOLERANCE <= runs[0] + timedelta(weeks=week) <= latest + TOLERANCE for week in weeks
        )
