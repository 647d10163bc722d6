"""The fields that a time phrase specifies, before any default or reference time is applied."""

from dataclasses import dataclass, field, replace
from typing import Literal

from dateutil.relativedelta import relativedelta

LAST_DAY = -1


@dataclass(frozen=True)
class ClockTime:
    hour: int
    minute: int = 0
    notation: Literal["am", "pm", "24h"] | None = None
    """None if `hour` could be before or after noon."""


@dataclass
class ParsedPhrase:
    delay: relativedelta | None = None
    """Counted from the reference time: "in 2 hours"."""
    offset: relativedelta | None = None
    """Counted from the time that the other fields specify: "2 days before 5 March"."""
    interval: relativedelta | None = None
    repeats: bool = False
    weekdays: list[int] = field(default_factory=list)
    is_next_weekday: bool = False
    is_weekend: bool = False
    weekday_position: int | None = None
    """2 for the second such weekday of the month, and -1 for the last."""
    days_ahead: int | None = None
    weeks_ahead: int | None = None
    months_ahead: int | None = None
    years_ahead: int | None = None
    year: int | None = None
    month: int | None = None
    day: int | None = None
    """The day of the month, or `LAST_DAY`."""
    is_date_order_ambiguous: bool = False
    clock_times: list[ClockTime] = field(default_factory=list)
    day_period: str | None = None
    """`morning`, `afternoon`, `evening`, `night`, `am` or `pm`."""
    starting: ParsedPhrase | None = None
    until: ParsedPhrase | None = None
    duration: relativedelta | None = None
    run_count: int | None = None
    unknown_words: list[str] = field(default_factory=list)
    has_conflict: bool = False
    """The phrase gives two values for a field that holds one."""

    @property
    def has_date(self) -> bool:
        relative = (self.days_ahead, self.weeks_ahead, self.months_ahead, self.years_ahead, self.day)
        return bool(self.weekdays or self.month) or any(value is not None for value in relative)

    @property
    def has_time(self) -> bool:
        return bool(self.clock_times or self.day_period)

    @property
    def has_end(self) -> bool:
        return any(value is not None for value in (self.until, self.duration, self.run_count))

    def apply_correction(self, correction: ParsedPhrase) -> ParsedPhrase:
        """Return this phrase with the date or time that `correction` specifies in place of its own."""
        if correction.delay or correction.interval:
            return correction
        base = self
        if correction.has_date:
            base = replace(correction, interval=self.interval)
            if not correction.month and correction.days_ahead is None:
                base.weeks_ahead = base.weeks_ahead or self.weeks_ahead
                base.months_ahead = base.months_ahead or self.months_ahead
        bounds = correction if correction.has_end else self
        return replace(
            base,
            repeats=correction.repeats or self.repeats,
            clock_times=correction.clock_times or self.clock_times,
            day_period=correction.day_period or self.day_period,
            starting=correction.starting or self.starting,
            until=bounds.until,
            duration=bounds.duration,
            run_count=bounds.run_count,
            unknown_words=self.unknown_words + correction.unknown_words,
        )
