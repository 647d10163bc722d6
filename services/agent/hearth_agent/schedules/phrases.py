"""Parses an English time phrase into a `ParsedPhrase`."""

import re
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, Literal

from dateutil.relativedelta import relativedelta

from hearth_agent.schedules.normalization import normalize_phrase
from hearth_agent.schedules.parsed_phrase import LAST_DAY, ClockTime, ParsedPhrase
from hearth_agent.schedules.vocabulary import (
    DAY_PERIOD,
    DURATION,
    MONTH,
    MONTHS,
    ORDINAL,
    POSITIONS,
    STOP_WORDS,
    UNIT,
    UNITS,
    WEEKDAY,
    parse_month,
    parse_weekday,
)

type Rule = Callable[[ParsedPhrase, re.Match[str]], None]

FIRST_24H_HOUR = 6
"""From this hour on, `H:MM` is read in 24-hour notation."""

_RULES: list[tuple[re.Pattern[str], Rule]] = []
_MERIDIEMS: dict[str | None, Literal["am", "pm"]] = {"am": "am", "pm": "pm"}
_SINGLE_VALUE_FIELDS = (
    *("delay", "offset", "interval", "day", "month", "days_ahead", "weeks_ahead", "months_ahead"),
    *("day_period", "starting", "until", "duration", "run_count"),
)
_OF_MONTH = r"of (?:the|every 1) month"
_ANY_WEEKDAY = rf"\b(?:{WEEKDAY}|weekday|weekend)s?\b"
_TIMES_PER_WEEKDAY = re.compile(
    rf"{_ANY_WEEKDAY}.*\d.*{_ANY_WEEKDAY}.*\d|\d.*{_ANY_WEEKDAY}.* and .*\d.*{_ANY_WEEKDAY}"
)
_CLAUSE = r"(.+?)(?=,? (?:every|starting|until|till|for) |$)"


def parse_phrase(phrase: str) -> ParsedPhrase:
    """Text after a semicolon corrects the text before it, as the answer to a question does."""
    segments = (_parse_segment(normalize_phrase(segment)) for segment in phrase.split(";"))
    return reduce(ParsedPhrase.apply_correction, segments)


def _parse_segment(text: str) -> ParsedPhrase:
    parsed = ParsedPhrase()
    for pattern, rule in _CLAUSE_RULES:
        text = pattern.sub(partial(_apply_rule, rule, parsed), text)
    parsed.repeats = "every" in text.split()
    parsed.has_conflict |= bool(_TIMES_PER_WEEKDAY.search(text))
    for pattern, rule in _RULES:
        text = pattern.sub(partial(_apply_rule, rule, parsed), text)
    parsed.unknown_words += [word for word in re.findall(r"[^\s,.!?&]+", text) if word not in STOP_WORDS]
    return parsed


def _apply_rule(rule: Rule, parsed: ParsedPhrase, match: re.Match[str]) -> str:
    previous = {name: getattr(parsed, name) for name in _SINGLE_VALUE_FIELDS}
    rule(parsed, match)
    parsed.has_conflict |= any(value not in (None, getattr(parsed, name)) for name, value in previous.items())
    return " "


def _parse_duration(text: str) -> relativedelta:
    amounts: dict[str, Any] = {
        unit: float(number)
        for number, word in re.findall(rf"([\d.]+) ?({UNIT})", text)
        for unit, spellings in UNITS.items()
        if re.fullmatch(spellings, word)
    }
    return relativedelta(**amounts).normalized()


def _parse_bound(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    is_month = match[2].split()[0] in MONTHS and not re.search(r"\d", match[2])
    bound = _parse_segment(f"in {match[2]}" if is_month else match[2])
    is_point_in_time = (bound.has_date or bound.has_time or bound.delay) and not bound.repeats
    parsed.unknown_words += bound.unknown_words or ([] if is_point_in_time else [match[0]])
    parsed.has_conflict |= bound.has_conflict or bound.has_end or bound.starting is not None
    if match[1] == "starting":
        parsed.starting = bound
    else:
        parsed.until = bound


def _parse_series_duration(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    parsed.duration = _parse_duration(match[1])


def _parse_run_count(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    parsed.run_count = int(match[1])


_CLAUSE_RULES: list[tuple[re.Pattern[str], Rule]] = [
    (re.compile(rf"\b(until|till|ending|starting) (?:from )?(?=\S){_CLAUSE}"), _parse_bound),
    (re.compile(rf"\bfor ({DURATION})"), _parse_series_duration),
    (re.compile(r"\b(?:for )?(?<![:.])(\d{1,3}) times\b(?! (?:1|per|every) )"), _parse_run_count),
]


def _register_rule(pattern: str) -> Callable[[Rule], Rule]:
    """Rules run in the order of registration. Each removes the text that it matches."""

    def register(rule: Rule) -> Rule:
        _RULES.append((re.compile(rf"(?<![\w:/])(?:{pattern})(?![\w:/])"), rule))
        return rule

    return register


@_register_rule(rf"(?:in )?({DURATION}) (?:from now|later)|(?:in|after) ({DURATION})(?:'? time)?(?! from)")
def _parse_delay(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    parsed.delay = _parse_duration(match[1] or match[2])


@_register_rule(rf"(?<!every )({DURATION}) (from|after|before)(?= (?!at )\w)")
def _parse_offset(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    duration = _parse_duration(match[1])
    parsed.offset = -duration if match[2] == "before" else duration


@_register_rule(rf"({'|'.join(POSITIONS)}) (?:({WEEKDAY})|day) {_OF_MONTH}")
def _parse_position_in_month(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    parsed.interval = relativedelta(months=1)
    if match[2]:
        parsed.weekday_position, parsed.weekdays = POSITIONS[match[1]], [parse_weekday(match[2])]
    else:
        parsed.day = POSITIONS[match[1]]


@_register_rule(
    r"(end|last day|start|beginning|first day) of (?:the )?"
    rf"(?:(this |next |every 1 )?(week|month|year)|({MONTH})(?: (\d{{4}}))?)"
)
def _parse_period_boundary(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    is_end, qualifier, unit = match[1] in ("end", "last day"), (match[2] or "").strip(), match[3]
    if unit == "week":
        parsed.weekdays.append(parse_weekday("friday" if is_end else "monday"))
    else:
        parsed.day = LAST_DAY if is_end else 1
    if unit == "year":
        parsed.month = 12 if is_end else 1
    if match[4]:
        parsed.month, parsed.year = parse_month(match[4]), int(match[5] or 0) or None
    if qualifier == "every 1":
        parsed.interval = _parse_duration(f"1 {unit}")
    elif qualifier == "next":
        setattr(parsed, f"{unit}s_ahead", 1)


@_register_rule(rf"every ({DURATION})")
def _parse_interval(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    parsed.interval = _parse_duration(match[1])


@_register_rule(rf"every (\d) ({WEEKDAY})s?")
def _parse_week_interval(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    parsed.interval = relativedelta(weeks=int(match[1]))
    parsed.weekdays.append(parse_weekday(match[2]))


@_register_rule(r"(next )?week[ -]?end(s?)")
def _parse_weekend(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    parsed.weekdays += [5, 6]
    parsed.is_weekend, parsed.is_next_weekday = True, bool(match[1])
    parsed.repeats |= bool(match[2])


@_register_rule(r"(?:week|work|working|business) ?days?")
def _parse_workdays(parsed: ParsedPhrase, _: re.Match[str]) -> None:
    parsed.weekdays += range(5)
    parsed.repeats = True


@_register_rule(rf"({WEEKDAY})s? ?(?:-|–|to|through|thru) ?({WEEKDAY})s?")
def _parse_weekday_range(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    first, last = parse_weekday(match[1]), parse_weekday(match[2])
    parsed.weekdays += [(first + step) % 7 for step in range((last - first) % 7 + 1)]
    parsed.repeats = True


@_register_rule(rf"(next )?({WEEKDAY})(s?)")
def _parse_named_weekday(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    parsed.weekdays.append(parse_weekday(match[2]))
    parsed.is_next_weekday |= bool(match[1])
    parsed.repeats |= bool(match[3])


@_register_rule(r"(this|next) (week|month|year)|(week|month|year) after next")
def _parse_relative_period(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    setattr(parsed, f"{match[2] or match[3]}s_ahead", {"this": 0, "next": 1}.get(match[1], 2))


@_register_rule(r"(today)|(day after )?tomorrow")
def _parse_relative_day(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    parsed.days_ahead = 0 if match[1] else 2 if match[2] else 1


@_register_rule(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})")
def _parse_iso_date(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    parsed.year, parsed.month, parsed.day = map(int, match.groups())


@_register_rule(r"(\d{1,2})/(\d{1,2})(?:/(\d{4}|\d\d))?|(\d{1,2})[.-](\d{1,2})[.-](\d{4})")
def _parse_numeric_date(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    day, month, year = (int(group or 0) for group in match.group(*((1, 2, 3) if match[1] else (4, 5, 6))))
    parsed.day, parsed.month = (month, day) if month > 12 else (day, month)
    parsed.year = 2000 + year if 0 < year < 100 else year or None
    parsed.is_date_order_ambiguous = "." not in match[0] and day != month and max(day, month) <= 12


@_register_rule(
    rf"(?<!at )(?<!\d\.)(\d{{1,2}})(?:st|nd|rd|th|\.)? ?(?:day )?(?:of )?({MONTH})(?:\.?,? (\d{{4}}))?"
)
def _parse_day_and_month(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    parsed.day, parsed.month, parsed.year = int(match[1]), parse_month(match[2]), int(match[3] or 0) or None


@_register_rule(rf"({MONTH})\.? ?(?:the )?(\d{{1,2}})(?:st|nd|rd|th)?(?! [ap]m)(?:,? (\d{{4}}))?")
def _parse_month_and_day(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    parsed.day, parsed.month, parsed.year = int(match[2]), parse_month(match[1]), int(match[3] or 0) or None


@_register_rule(rf"in ({'|'.join(MONTHS)})(?: (\d{{4}}))?")
def _parse_month_only(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    parsed.month, parsed.year = parse_month(match[1]), int(match[2] or 0) or None


@_register_rule(rf"{ORDINAL}(?: day)?( {_OF_MONTH})?")
def _parse_day_of_month(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    parsed.day = int(match[1])
    if match[2]:
        parsed.interval = relativedelta(months=1)


@_register_rule(
    r"(?:(half|quarter|5|10|20|25)|(\d\d?)(?: min(?:ute)?s?|(?= past))) (past|to) (\d\d?) ?([ap]m)?"
)
def _parse_spoken_time(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    minutes = {"half": 30, "quarter": 15}.get(match[1]) or int(match[1] or match[2])
    if minutes > 59 or int(match[4]) > 24:
        raise ValueError("the hour or the minute is out of range")
    hour = int(match[4]) % 12 + 12 * (match[5] == "pm") if match[5] else int(match[4])
    hour, minute = divmod(60 * hour + (minutes if match[3] == "past" else -minutes), 60)
    is_24h = match[5] or int(match[4]) > 12
    parsed.clock_times.append(
        ClockTime(hour % 24, minute, "24h") if is_24h else ClockTime(hour or 12, minute)
    )


@_register_rule(
    r"(?<!\bin )(?<!every )(?<!\.)(\d{1,2})(?:([:.h]| (?=\d\d(?![:.]\d)))(\d\d)(?::[0-5]\d)?)? ?([ap]m)?"
)
def _parse_clock_time(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    hour, has_separator = int(match[1]), match[2] in (":", ".", "h")
    is_24h = hour > 12 or match[1].startswith("0") or (has_separator and hour >= FIRST_24H_HOUR)
    notation = _MERIDIEMS.get(match[4])
    parsed.clock_times.append(ClockTime(hour, int(match[3] or 0), notation or ("24h" if is_24h else None)))


# A leading "am" with text after it is German.
@_register_rule(rf"({DAY_PERIOD})(s?)|(?!^am .)(am|pm)")
def _parse_day_period(parsed: ParsedPhrase, match: re.Match[str]) -> None:
    parsed.day_period = match[1] or match[3]
    if match[2]:
        parsed.repeats = True
        if parsed.interval is None and not parsed.has_date:
            parsed.interval = relativedelta(days=1)
