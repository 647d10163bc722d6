"""Resolves a phrase that does not repeat to one instant."""

from datetime import UTC, datetime, time, timedelta, tzinfo

from dateutil.relativedelta import relativedelta

from hearth_agent.schedules.dates import resolve_date
from hearth_agent.schedules.errors import QuestionError, UnknownTimeError
from hearth_agent.schedules.parsed_phrase import ParsedPhrase
from hearth_agent.schedules.times_of_day import PERIOD_ENDS, is_after_midnight, resolve_times
from hearth_agent.schedules.timing import on_the_clock

_LAST_MINUTE = time(23, 59)


def resolve_instant(parsed: ParsedPhrase, now: datetime, zone: tzinfo) -> datetime:
    now, delay, offset = now.astimezone(zone), parsed.delay, parsed.offset
    if delay is not None and (parsed.has_date or offset or (parsed.has_time and has_time_part(delay))):
        raise QuestionError("That names two times. When exactly?")
    if delay is not None and not parsed.has_time:
        return add_duration(now, delay, zone)
    if offset is not None and not (parsed.clock_times if has_time_part(offset) else parsed.has_date):
        raise UnknownTimeError("An offset needs a date or a time to count from: “2 days before 5 March”.")
    time_of_day, *other_times = resolve_times(parsed)
    if other_times:
        raise QuestionError("That names several times. Should it be every day, or once? If once, when?")
    if delay is not None:
        return on_the_clock(now.date() + delay + timedelta(is_after_midnight(parsed)), time_of_day, zone)
    if offset is None and time_of_day <= now.time():
        later_time = _get_later_time_today(parsed, time_of_day, now)
        if later_time and resolve_date(parsed, now.date(), allow_today=True) == now.date():
            time_of_day = later_time
    is_upcoming = on_the_clock(now.date(), time_of_day, zone) > now
    day = resolve_date(parsed, now.date(), allow_today=is_upcoming or _is_midnight_tonight(parsed))
    if is_after_midnight(parsed) and parsed.has_date and not (day == now.date() and is_upcoming):
        day += timedelta(days=1)
    instant = on_the_clock(day, time_of_day, zone)
    return instant if offset is None else add_duration(instant, offset, zone)


def add_duration(instant: datetime, duration: relativedelta, zone: tzinfo) -> datetime:
    """Whole days keep the wall-clock time across a DST change. Any other `duration` is elapsed time."""
    if has_time_part(duration):
        return instant.astimezone(UTC) + duration
    local = instant.astimezone(zone)
    return on_the_clock(local.date() + duration, local.time(), zone)


def has_time_part(duration: relativedelta) -> bool:
    return bool(duration.hours or duration.minutes or duration.seconds)


def _is_midnight_tonight(parsed: ParsedPhrase) -> bool:
    """On a Friday, "Friday at midnight" is still to come although 00:00 has passed."""
    return parsed.has_date and is_after_midnight(parsed)


def _get_later_time_today(parsed: ParsedPhrase, elapsed_time: time, now: datetime) -> time | None:
    """Return the time that replaces a default which has already passed today, if there is one."""
    is_today = parsed.days_ahead == 0
    if parsed.clock_times:
        is_open = is_today or (parsed.clock_times[0].notation is None and not parsed.has_date)
        has_meridiem = parsed.day_period or parsed.clock_times[0].notation in ("am", "pm")
        if not is_open or has_meridiem or not 0 < elapsed_time.hour < 12:
            return None
        pm_time = elapsed_time.replace(hour=elapsed_time.hour + 12)
        return pm_time if pm_time > now.time() else None
    if not (is_today or parsed.day or parsed.is_weekend or parsed.weeks_ahead == 0):
        return None
    if now.time() >= PERIOD_ENDS.get(parsed.day_period or "", _LAST_MINUTE):
        return None
    return time(now.hour + 1, now.minute) if now.hour < 23 else _LAST_MINUTE
