"""Applies "starting …", "until …", "for 10 days" and "5 times" to a series."""

from dataclasses import replace
from datetime import datetime, time, timedelta, tzinfo
from itertools import islice

from hearth_agent.schedules.instants import add_duration, has_time_part, resolve_instant
from hearth_agent.schedules.parsed_phrase import ParsedPhrase
from hearth_agent.schedules.recurrence import build_recurrence
from hearth_agent.schedules.timing import Timing, on_the_clock, spelled
from hearth_common.errors import InvalidError

MAX_SERIES_YEARS = 30
"""Finding the last run takes time proportional to the length of the series."""

_EPSILON = timedelta(microseconds=1)


def build_bounded_series(parsed: ParsedPhrase, now: datetime, zone: tzinfo) -> Timing:
    timing = build_recurrence(parsed, now, zone)
    if parsed.starting is not None:
        start = resolve_instant(parsed.starting, now, zone)
        timing = build_recurrence(parsed, start, zone)
        if timing.days:
            timing.start = on_the_clock(start.astimezone(zone), time(), zone)
        timing.has_start_date = True
    if parsed.starting is None and not parsed.has_end:
        return timing
    first_run = next(timing.after(now, zone), None)
    if first_run is None:
        raise ValueError("the series has no run")
    if parsed.starting is not None:
        timing.meaning += f", from {spelled(first_run, zone)}"
    if parsed.has_end:
        timing.until = min(_list_end_instants(parsed, timing, first_run, now, zone))
        if timing.until < first_run:
            raise InvalidError(f"The series would end before its first run, on {spelled(first_run, zone)}.")
        if timing.until.year - first_run.year > MAX_SERIES_YEARS:
            raise InvalidError(f"The end must be within {MAX_SERIES_YEARS} years of the first run. Omit it.")
        timing.meaning += f", until {spelled(_find_last_run(timing, timing.until, first_run, zone), zone)}"
    return timing


def move_time_from_bounds(parsed: ParsedPhrase) -> ParsedPhrase:
    """In "daily until Friday at 8am", the time belongs to the series and not to its bound."""
    if parsed.has_time or (parsed.interval is not None and has_time_part(parsed.interval)):
        return parsed
    for name in ("starting", "until"):
        bound: ParsedPhrase | None = getattr(parsed, name)
        if bound is not None and bound.has_time and (bound.has_date or name == "starting"):
            parsed = replace(parsed, clock_times=bound.clock_times, day_period=bound.day_period)
            break
    return parsed


def _list_end_instants(
    parsed: ParsedPhrase, timing: Timing, first_run: datetime, now: datetime, zone: tzinfo
) -> list[datetime]:
    """Return the inclusive upper bound that each end condition gives."""
    ends = []
    if parsed.until is not None:
        end = resolve_instant(parsed.until, max(now, timing.start), zone)
        is_exact = parsed.until.clock_times or (parsed.until.delay and has_time_part(parsed.until.delay))
        ends.append(end if is_exact else on_the_clock(end.astimezone(zone), time.max, zone))
    if parsed.duration is not None and timing.seconds and not timing.has_start_date:
        ends.append(add_duration(now, parsed.duration, zone))
    elif parsed.duration is not None:
        # Counting from the first run gives "daily for 10 days" 10 runs, at whatever time it is created.
        end = add_duration(first_run, parsed.duration, zone)
        if timing.times and not has_time_part(parsed.duration):
            nominal_time = _get_nominal_time(timing, first_run, zone)
            end = on_the_clock(first_run.astimezone(zone).date() + parsed.duration, nominal_time, zone)
        ends.append(end - _EPSILON)
    if parsed.run_count is not None:
        ends.append(max(islice(timing.after(now, zone), parsed.run_count), default=now))
    return ends


def _get_nominal_time(timing: Timing, run: datetime, zone: tzinfo) -> time:
    """Return the entry of `timing.times` that produced `run`, which a DST gap may have shifted."""
    return next(entry for entry in timing.times if on_the_clock(run.astimezone(zone), entry, zone) == run)


def _find_last_run(timing: Timing, until: datetime, first_run: datetime, zone: tzinfo) -> datetime:
    """Searches backwards from `until` in growing windows, since a series may have millions of runs."""
    window = timedelta(minutes=1)
    while window < until - first_run:
        if runs := list(timing.after(until - window, zone)):
            return runs[-1]
        window *= 16
    return max(timing.after(first_run, zone), default=first_run)
