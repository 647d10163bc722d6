"""Resolves the times of day of a phrase, with defaults for those that it leaves vague."""

from datetime import time

from hearth_agent.schedules.parsed_phrase import ClockTime, ParsedPhrase

DEFAULT_TIME = time(9)
PERIOD_DEFAULTS = {
    "morning": time(9),
    "am": time(9),
    "afternoon": time(15),
    "pm": time(15),
    "evening": time(18),
    "night": time(20),
}
PERIOD_ENDS = {"morning": time(12), "am": time(12), "afternoon": time(18)}
FIRST_AM_HOUR = 7
"""Without am or pm, hours from this one to 11 are before noon, and the others after noon."""


def resolve_times(parsed: ParsedPhrase) -> list[time]:
    """Return at least one time, in ascending order."""
    times = {_resolve_time(clock_time, parsed.day_period) for clock_time in parsed.clock_times}
    return sorted(times) or [PERIOD_DEFAULTS.get(parsed.day_period or "", DEFAULT_TIME)]


def uses_default_time(parsed: ParsedPhrase) -> bool:
    lacks_meridiem = any(clock_time.notation is None for clock_time in parsed.clock_times)
    return not parsed.clock_times or (lacks_meridiem and not parsed.day_period)


def is_after_midnight(parsed: ParsedPhrase) -> bool:
    """Whether the time falls on the day after the named one, as "Friday night at 1" does."""
    is_late = parsed.day_period in ("evening", "night")
    return any(
        clock_time.hour == 24 or (is_late and _resolve_time(clock_time, parsed.day_period).hour < 6)
        for clock_time in parsed.clock_times
    )


def _resolve_time(clock_time: ClockTime, day_period: str | None) -> time:
    hour, notation = clock_time.hour, clock_time.notation
    if day_period and 0 < hour <= 12 and notation not in ("am", "pm"):
        is_night = (day_period == "night" and hour < 5) or (day_period in ("evening", "night") and hour == 12)
        notation = "am" if day_period in ("morning", "am") or is_night else "pm"
    if notation is None:
        notation = "am" if FIRST_AM_HOUR <= hour < 12 else "pm"
    if notation != "24h" and hour <= 12:
        hour = hour % 12 + 12 * (notation == "pm")
    return time(0 if hour == 24 else hour, clock_time.minute)
