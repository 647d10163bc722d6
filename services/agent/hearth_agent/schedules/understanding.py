"""Converts a schedule's `when`, which is an English phrase, an ISO 8601 time or cron, to a `Timing`."""

import re
from dataclasses import replace
from datetime import datetime, tzinfo

from cronsim import CronSim, CronSimError
from dateutil.relativedelta import relativedelta

from hearth_agent.schedules.bounds import build_bounded_series, move_time_from_bounds
from hearth_agent.schedules.errors import UnknownTimeError
from hearth_agent.schedules.instants import has_time_part, resolve_instant
from hearth_agent.schedules.parsed_phrase import ParsedPhrase
from hearth_agent.schedules.phrases import parse_phrase
from hearth_agent.schedules.times_of_day import uses_default_time
from hearth_agent.schedules.timing import Timing, on_the_clock, spelled
from hearth_agent.schedules.zones import extract_zone, load_zone
from hearth_common.errors import InvalidError

EXAMPLES = "Try “in 20 minutes”, “tomorrow at 6pm”, “weekdays at 09:00”, “every 2h”, ISO 8601 or cron."
DEFAULT_TIME_SUFFIX = " (time assumed)"

_CRON = re.compile(
    r"(?:cron:? +)?([\d*][\d*/,-]* +[\d*][\d*/,-]* +[\d*?lw/,-]+ +(?:[\d*/,-]+|[a-z]{3}(?:[,-][a-z]{3})*)"
    r" +[\w*?/,#-]+)",
    re.I,
)
_CRON_ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}
_ISO_TIME = re.compile(
    r"(\d{4}-\d\d-\d\d(?:T| (?=\d\d:))|\d{8}T)(\d\d?(?::?\d\d){0,2}(?:[.,]\d+)?) ?(Z|[+-]\d\d(?::?\d\d)?)?",
    re.I,
)


def understand(phrase: str, start: datetime, zone: tzinfo) -> Timing:
    """Resolve `phrase` relative to `start`, in `zone` unless the phrase names another.

    Raises `UnknownTimeError` for text outside the grammar, `QuestionError` if a guess would be unsafe, and
    `InvalidError` for a time that does not exist.
    """
    phrase = phrase.strip().strip("`'\"")
    try:
        text, zone_name = _split_zone(phrase)
        timing = _build_timing(text, start, load_zone(zone_name) if zone_name else zone, zone)
    except (CronSimError, ValueError, OverflowError) as error:
        raise InvalidError(f"There is no such time as “{phrase}”: {error}.") from error
    if zone_name and timing.repeats:
        timing.zone = zone_name
        timing.meaning += f", in the time zone {zone_name}"
    return timing


def _split_zone(phrase: str) -> tuple[str, str | None]:
    """An ISO time keeps its own UTC offset, which takes precedence over a zone after it."""
    if (iso := _ISO_TIME.match(phrase)) and iso[3] and not extract_zone(phrase[iso.end() :])[0]:
        return iso[0], None
    return extract_zone(phrase)


def _build_timing(text: str, start: datetime, zone: tzinfo, default_zone: tzinfo) -> Timing:
    start = start.astimezone(zone)
    if cron := _CRON.fullmatch(_CRON_ALIASES.get(text.lower(), text)):
        expression = cron[1].replace("?", "*")
        meaning = CronSim(expression, start).explain()
        return Timing(meaning=meaning[0].lower() + meaning[1:], start=start, cron=expression)
    if iso := _ISO_TIME.fullmatch(text):
        padding = "0" if iso[2][1:2] in ("", ":") else ""
        instant = datetime.fromisoformat(f"{iso[1]}{padding}{iso[2]}{iso[3] or ''}".upper())
        instant = instant if instant.tzinfo else on_the_clock(instant, instant.time(), zone)
        return _build_single_run(instant, zone, default_zone)
    parsed = _parse_completely(text)
    if parsed.repeats or parsed.interval is not None:
        timing = build_bounded_series(parsed, start, zone)
        has_default = parsed.has_time or parsed.has_date
    else:
        if parsed.days_ahead is not None:  # "tomorrow" follows the owner's calendar, not the named zone's
            parsed.days_ahead += (start.astimezone(default_zone).date() - start.date()).days
        timing = _build_single_run(resolve_instant(parsed, start, zone), zone, default_zone)
        has_default = parsed.has_time or parsed.delay is None
    if has_default and uses_default_time(parsed):
        timing.meaning += DEFAULT_TIME_SUFFIX
    return timing


def _parse_completely(text: str) -> ParsedPhrase:
    parsed = parse_phrase(text)
    if parsed.unknown_words or parsed == ParsedPhrase():
        unknown = " ".join(parsed.unknown_words) or text
        raise UnknownTimeError(f"Hearth does not understand “{unknown}”. {EXAMPLES}")
    if parsed.has_conflict:
        raise InvalidError(f"“{text}” is more than one timetable. Make a schedule for each, or use cron.")
    if not (parsed.repeats or parsed.interval is not None) and (parsed.has_end or parsed.starting):
        is_short = parsed.duration is not None and has_time_part(parsed.duration)
        if parsed.has_date or is_short or not (parsed.has_time and parsed.has_end):
            raise UnknownTimeError(f"“{text}” has a start or an end, but no interval. {EXAMPLES}")
        parsed = replace(parsed, interval=relativedelta(days=1))  # "at 8am for 10 days"
    return move_time_from_bounds(parsed)


def _build_single_run(instant: datetime, zone: tzinfo, default_zone: tzinfo) -> Timing:
    meaning = f"once, on {spelled(instant, zone)}"
    if instant.astimezone(zone).utcoffset() != instant.astimezone(default_zone).utcoffset():
        meaning += f", which is {spelled(instant, default_zone)}"
    return Timing(meaning=meaning, start=instant)
