"""Builds the `Timing` of a phrase that repeats."""

from dataclasses import replace
from datetime import date, datetime, tzinfo

from dateutil.relativedelta import relativedelta

from hearth_agent.schedules.errors import QuestionError, UnknownTimeError
from hearth_agent.schedules.instants import has_time_part
from hearth_agent.schedules.parsed_phrase import LAST_DAY, ParsedPhrase
from hearth_agent.schedules.times_of_day import is_after_midnight, resolve_times
from hearth_agent.schedules.timing import Timing
from hearth_agent.schedules.vocabulary import DAYS, POSITIONS, format_month
from hearth_common.errors import InvalidError

MIN_INTERVAL_SECONDS = 60


def build_recurrence(parsed: ParsedPhrase, start: datetime, zone: tzinfo) -> Timing:
    """Ignores the bounds in `parsed`, which `bounds` applies."""
    interval, start = parsed.interval, start.astimezone(zone)
    if interval is None and not (parsed.weekdays or parsed.day):
        raise QuestionError("How often should it run?")
    relative_dates = (parsed.days_ahead, parsed.weeks_ahead, parsed.months_ahead, parsed.years_ahead)
    if any(value is not None for value in (*relative_dates, parsed.delay, parsed.year)):
        raise QuestionError("Should it repeat, or happen once? Say only one of the two.")
    if parsed.offset is not None or (parsed.month and not parsed.day):
        raise UnknownTimeError("For a series with an offset or within one month, use cron.")
    if parsed.day == 0:
        raise ValueError("the day of the month starts at 1")
    if interval is not None and (has_time_part(interval) or not interval):
        return _build_fixed_interval(parsed, interval, start)
    if interval is None:
        interval = (
            relativedelta(weeks=1) if parsed.weekdays else relativedelta(months=12 if parsed.month else 1)
        )
    times = (
        resolve_times(parsed) if parsed.has_time or parsed.has_date else [start.time().replace(microsecond=0)]
    )
    if is_after_midnight(parsed) and parsed.weekdays:
        if len(times) > 1 or parsed.weekday_position:
            raise QuestionError("That time is on the day after. Which day and time do you mean?")
        parsed = replace(parsed, weekdays=[(weekday + 1) % 7 for weekday in parsed.weekdays])
    rule, description = _build_rule(parsed, interval, start)
    meaning = f"{description} at {_join_words([f'{time_of_day:%H:%M}' for time_of_day in times])}"
    return Timing(meaning=meaning, start=start.replace(microsecond=0), days=rule, times=times)


def _build_fixed_interval(parsed: ParsedPhrase, interval: relativedelta, start: datetime) -> Timing:
    seconds = int(((24 * interval.days + interval.hours) * 60 + interval.minutes) * 60 + interval.seconds)
    if seconds < MIN_INTERVAL_SECONDS or interval.months or interval.years:
        raise InvalidError("A schedule repeats at most once a minute, and in one unit of time.")
    if parsed.has_date or parsed.has_time:
        raise UnknownTimeError(
            "For an interval within certain days or hours, use cron, such as `0 9-17 * * 1-5`."
        )
    unit_seconds, unit = next(
        (size, unit) for size, unit in ((3600, "hour"), (60, "minute"), (1, "second")) if not seconds % size
    )
    return Timing(meaning=_format_interval(seconds // unit_seconds, unit), start=start, seconds=seconds)


def _build_rule(parsed: ParsedPhrase, interval: relativedelta, start: datetime) -> tuple[str, str]:
    """Return an iCalendar RRULE and its description."""
    weekdays, months = sorted(set(parsed.weekdays)), 12 * interval.years + interval.months
    codes = ",".join(DAYS[weekday][:2].upper() for weekday in weekdays or [start.weekday()])
    names = _join_words([DAYS[weekday].title() for weekday in weekdays or [start.weekday()]])
    if position := parsed.weekday_position:
        ordinal = next(word for word, number in POSITIONS.items() if number == position)
        return f"FREQ=MONTHLY;BYDAY={position}{codes}", f"on the {ordinal} {names} of each month"
    if months and not weekdays and not interval.days:
        return _build_monthly_rule(parsed, months, start)
    if months or parsed.day or (weekdays and interval.days % 7 and interval.days > 1):
        raise QuestionError("That repeats in two ways. On which days should it run?")
    if not weekdays and interval.days % 7:
        return f"FREQ=DAILY;INTERVAL={interval.days}", _format_interval(interval.days, "day")
    weeks = interval.days // 7 or 1
    days = "on weekdays" if weekdays == [0, 1, 2, 3, 4] else f"on {names}"
    return f"FREQ=WEEKLY;INTERVAL={weeks};BYDAY={codes}", f"{_format_interval(weeks, 'week')} {days}"


def _build_monthly_rule(parsed: ParsedPhrase, months: int, start: datetime) -> tuple[str, str]:
    day, month = parsed.day or start.day, parsed.month or start.month
    is_yearly = not months % 12
    if parsed.is_date_order_ambiguous:
        raise QuestionError(f"Do you mean {day} {format_month(month)} or {month} {format_month(day)}?")
    date(2000, month if is_yearly else 1, abs(day))  # raises ValueError if no year has that day
    # BYSETPOS selects the last day in a month that has fewer than `day` days.
    days = f"BYMONTHDAY={','.join(map(str, range(min(day, 28), day + 1)))};BYSETPOS=-1"
    if is_yearly:
        rule = f"FREQ=YEARLY;INTERVAL={months // 12};BYMONTH={month};{days}"
        day_name = "the last day of" if day == LAST_DAY else day
        return rule, f"{_format_interval(months // 12, 'year')} on {day_name} {format_month(month)}"
    if parsed.month:
        raise QuestionError("Should it repeat every month, or every year?")
    day_name = "its last day" if day == LAST_DAY else f"day {day}"
    return f"FREQ=MONTHLY;INTERVAL={months};{days}", f"{_format_interval(months, 'month')} on {day_name}"


def _format_interval(count: int, unit: str) -> str:
    return f"every {unit}" if count == 1 else f"every {count} {unit}s"


def _join_words(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
