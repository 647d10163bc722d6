"""The stretch of time that a question names, in English."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

YEARS_BACK = 10

Span = tuple[date, date]
"""The first day, and the day after the last."""

_MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_COUNTS = {"a": 1, "an": 1, "a couple of": 2, "a few": 3, "few": 3} | {
    word: number
    for number, word in enumerate(
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 1
    )
}
_MONTH = rf"(?P<month>{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in _MONTHS)}|sept)\b\.?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
_AMOUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) (?P<unit>day|week|month|year)s?"


@dataclass(frozen=True)
class Period:
    words: str
    spans: list[Span]
    """The latest first. "In March" can mean any March."""


def period_in(text: str, now: datetime) -> Period | None:
    for pattern, spans_of in _FORMS:
        for match in pattern.finditer(text):
            parts = {name: value.lower() for name, value in match.groupdict().items() if value}
            if spans := spans_of(parts, now.date()):
                return Period(match[0], spans)
    return None


def _on_calendar(parts: dict[str, str], today: date) -> list[Span]:
    month = parts.get("month", "1")
    number = int(month) if month.isdigit() else [name[:3] for name in _MONTHS].index(month[:3]) + 1
    length = _units("day" if "day" in parts else "month" if "month" in parts else "year", 1)
    if "season" in parts:
        number, length = _SEASONS[parts["season"]], _units("month", 3)
    spans = []
    for year in [int(parts["year"])] if "year" in parts else range(today.year, today.year - YEARS_BACK, -1):
        try:
            first = date(year, number, int(parts.get("day", 1)))
        except ValueError:
            continue
        if "year" in parts or (first + length if "last" in parts else first) <= today:
            spans.append((first, first + length))
    return spans


def _this_or_last(parts: dict[str, str], today: date) -> list[Span]:
    unit, monday = parts["unit"], today - timedelta(today.weekday())
    if unit == "weekend":
        saturday = monday + timedelta(5 if today.weekday() >= 5 and "last" not in parts else -2)
        return [(saturday, saturday + timedelta(2))]
    first = {"week": monday, "month": today.replace(day=1), "year": today.replace(month=1, day=1)}[unit]
    first -= _units(unit, "last" in parts)
    return [(first, first + _units(unit, 1))]


def _recent(parts: dict[str, str], today: date) -> list[Span]:
    return [(today - _units(parts["unit"], _count(parts)), today + timedelta(1))]


def _ago(parts: dict[str, str], today: date) -> list[Span]:
    """People round, so it reaches half a unit to each side."""
    middle = today - _units(parts["unit"], _count(parts))
    slack = timedelta({"day": "few" in parts["count"], "week": 3, "month": 15, "year": 182}[parts["unit"]])
    return [(middle - slack, middle + slack + timedelta(1))]


def _one_day(parts: dict[str, str], today: date) -> list[Span]:
    back = 2 if "before" in parts else int("yesterday" in parts)
    if "weekday" in parts:
        back = (today.weekday() - _WEEKDAYS.index(parts["weekday"])) % 7 or 7
    return [(today - timedelta(back), today - timedelta(back - 1))]


def _count(parts: dict[str, str]) -> int:
    count = parts.get("count", "a")
    return _COUNTS.get(count) or int(count)


def _units(unit: str, count: int) -> relativedelta:
    days, months = {"day": (1, 0), "week": (7, 0), "month": (0, 1), "year": (0, 12)}[unit]
    return relativedelta(days=days * count, months=months * count)


_SEASON = rf"(?P<season>{'|'.join(_SEASONS)})"
_READERS: dict[str, Callable[[dict[str, str], date], list[Span]]] = {
    rf"{_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)": _on_calendar,
    rf"{_DAY}\.? (?:of )?{_MONTH}(?:,? ?{_YEAR})?": _on_calendar,
    rf"{_MONTH} (?:the )?{_DAY}(?:,? ?{_YEAR})?": _on_calendar,
    rf"{_MONTH},? (?:of )?{_YEAR}": _on_calendar,
    rf"{_SEASON},? (?:of )?{_YEAR}": _on_calendar,
    rf"(?:in|during|of|from|this|early|late|mid|around|(?P<last>last))[ -]{_MONTH}": _on_calendar,
    rf"(?:this|(?:in|during|over)(?: the)?|(?P<last>last)) {_SEASON}": _on_calendar,
    rf"(?:in|during|of|from) {_YEAR}": _on_calendar,
    rf"(?:past|last) {_AMOUNT}": _recent,
    r"(?:past|in the last) (?P<unit>week|month|year)": _recent,
    r"(?:this|(?P<last>last)) (?P<unit>weekend|week|month|year)": _this_or_last,
    rf"{_AMOUNT} ago": _ago,
    rf"(?:last|on) (?P<weekday>{'|'.join(_WEEKDAYS)})": _one_day,
    r"(?P<before>day before )?(?P<yesterday>yesterday|last night)|today|this (?:morning|afternoon)": _one_day,
}
_FORMS = [(re.compile(rf"\b(?:{form})(?!\w)", re.I | re.A), read) for form, read in _READERS.items()]
