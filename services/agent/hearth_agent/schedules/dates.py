"""Resolves the date of a phrase that does not repeat."""

from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from hearth_agent.schedules.errors import QuestionError
from hearth_agent.schedules.parsed_phrase import LAST_DAY, ParsedPhrase
from hearth_agent.schedules.vocabulary import DAYS, format_month

_SEARCH_DAYS = 8 * 366  # the longest gap between two leap days
_ONE_DAY = timedelta(days=1)


def resolve_date(parsed: ParsedPhrase, today: date, *, allow_today: bool) -> date:
    """`allow_today` is whether a phrase that fits many dates, such as "Friday", may resolve to `today`."""
    if parsed.is_date_order_ambiguous and parsed.day and parsed.month:
        raise QuestionError(
            f"Do you mean {parsed.day} {format_month(parsed.month)} "
            f"or {parsed.month} {format_month(parsed.day)}?"
        )
    if len(set(parsed.weekdays)) > 1 and not parsed.is_weekend:
        raise QuestionError("That names several days. Should it be every week, or once? If once, when?")
    if 0 in (parsed.day, parsed.month):
        raise ValueError("the day and the month start at 1")
    result = _select_date(parsed, today, today if allow_today else today + _ONE_DAY)
    is_consistent = (
        (not parsed.weekdays or result.weekday() in parsed.weekdays)
        and (parsed.day is None or _matches_day(result, parsed.day))
        and parsed.month in (None, result.month)
        and parsed.year in (None, result.year)
    )
    if not is_consistent:
        name = f"{DAYS[result.weekday()].title()} {result.day} {format_month(result.month)}"
        raise QuestionError(f"That day is {name}. Which day do you mean?")
    return result


def _select_date(parsed: ParsedPhrase, today: date, earliest: date) -> date:
    if parsed.days_ahead is not None:
        return today + timedelta(days=parsed.days_ahead)
    if parsed.year or parsed.years_ahead is not None:
        if not parsed.month and (parsed.day or parsed.weekdays or not parsed.years_ahead):
            raise QuestionError("In which month?")
        year = parsed.year or today.year + (parsed.years_ahead or 0)
        return _get_day_in_month(date(year, parsed.month or 1, 1), parsed.day)
    if parsed.months_ahead is not None:
        if not parsed.day and (parsed.weekdays or not parsed.months_ahead):
            raise QuestionError("On which day of the month?")
        return _get_day_in_month(today + relativedelta(months=parsed.months_ahead), parsed.day)
    if parsed.day or parsed.month:
        for candidate in (earliest + timedelta(days=offset) for offset in range(_SEARCH_DAYS)):
            if parsed.month in (None, candidate.month) and _matches_day(candidate, parsed.day or 1):
                return candidate
        raise ValueError("that day is not in the month")
    if parsed.weeks_ahead is not None:
        if not (parsed.weekdays or parsed.weeks_ahead):
            raise QuestionError("On which day of this week?")
        return today + timedelta(7 * parsed.weeks_ahead - today.weekday() + min(parsed.weekdays, default=0))
    if parsed.weekdays:
        return _select_weekday(parsed, today, earliest)
    return earliest


def _select_weekday(parsed: ParsedPhrase, today: date, earliest: date) -> date:
    if not parsed.is_next_weekday:
        return earliest + timedelta(min((weekday - earliest.weekday()) % 7 for weekday in parsed.weekdays))
    days_ahead = (min(parsed.weekdays) - today.weekday()) % 7 or 7
    is_tomorrow_in_this_week = days_ahead == 1 and today.weekday() < 6
    return today + timedelta(days_ahead + 7 * is_tomorrow_in_this_week)


def _get_day_in_month(month: date, day: int | None) -> date:
    return month + relativedelta(day=31) if day == LAST_DAY else month.replace(day=day or 1)


def _matches_day(candidate: date, day: int) -> bool:
    return (candidate + _ONE_DAY).day == 1 if day == LAST_DAY else candidate.day == day
