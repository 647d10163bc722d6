from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

import pytest
from dateutil import tz
from hypothesis import given
from hypothesis import strategies as st

from hearth_agent.schedules.timing import Timing
from hearth_agent.schedules.understanding import understand
from hearth_common.errors import InvalidError

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 3, 25, 14, 30, tzinfo=BERLIN)  # a Thursday; the clocks go forward on the 28th


def runs(phrase, now=NOW, zone=BERLIN, count=3):
    times = islice(understand(phrase, now, zone).after(now, zone), count)
    return ", ".join(f"{each.astimezone(zone):%m-%d %H:%M}" for each in times)


@pytest.mark.parametrize(
    ("phrases", "expected"),
    [
        ("in 2 minutes|In two mins.|in 120s|2 minutes from now", "03-25 14:32"),
        ("in an hour and a half|in 1h30m|in 1.5 hours|in ninety minutes", "03-25 16:00"),
        ("at 4 P.M.|16:00|at four this afternoon", "03-25 16:00"),
        ("in 3 days|in 3 days' time", "03-28 14:30"),
        ("in 73 hours", "03-28 16:30"),
        ("tomorrow at 9am|Friday 09:00|9 tomorrow morning|2027-03-26T08:00Z", "03-26 09:00"),
        ("26.03.2027 9.00|March 26th, 9 am", "03-26 09:00"),
        ("at 9; am|at 9; in the morning|tomorrow; 9am", "03-26 09:00"),
        ("26/3 at 9:00|the 26th at 9am|in 1 day at 9am", "03-26 09:00"),
        ("tonight at half past eight|today 8:30pm|at 8:30 in the evening", "03-25 20:30"),
        ("midnight|tonight at midnight", "03-26 00:00"),
        ("next Monday at noon|next Friday at 12pm; Monday 29 March", "03-29 12:00"),
        ("every 10m|Every 10 minutes|*/10 * * * *", "03-25 14:40, 03-25 14:50, 03-25 15:00"),
        ("hourly|every hour|every 1h|once an hour", "03-25 15:30, 03-25 16:30, 03-25 17:30"),
        ("every 3d", "03-28 14:30, 03-31 14:30, 04-03 14:30"),
        ("daily", "03-26 14:30, 03-27 14:30, 03-28 14:30"),
        ("weekly", "04-01 14:30, 04-08 14:30, 04-15 14:30"),
        ("every Thursday|thursdays|Thursday mornings", "04-01 09:00, 04-08 09:00, 04-15 09:00"),
        ("tomorrow 9:00|tomorrow at 9|tomorrow morning|tomorrow|Friday|end of the week", "03-26 09:00"),
        ("tomorrow, 09:00:00|tomorrow @ 9a|tomorrow at 9 o'clock|2027-03-26|tomorrow - 9:00", "03-26 09:00"),
        ("2027-03-26T09:00:00|2027-03-26 09:00|2027-03-26T9:00|20270326T090000", "03-26 09:00"),
        ("2027-03-26T08:00:00.000Z|2027-03-26 03:00:00 -05:00|2027-03-26T13:30+0530", "03-26 09:00"),
        ("2027-03-26T08:00:00 UTC|2027-03-26T09:00+01:00[Europe/Berlin]|tomorrow 08:00Z", "03-26 09:00"),
        ("the twenty-sixth of March|Fri 26 at 9|26-Mar-2027|Friday (March 26) 9:00", "03-26 09:00"),
        ("next friday 5 pm|friday next week at 5|a week from tomorrow at 5pm", "04-02 17:00"),
        ("next Saturday|this weekend|on the weekend|the day after tomorrow", "03-27 09:00"),
        ("next week|next Monday|the beginning of next week|2 days before 31 March", "03-29 09:00"),
        ("on April 14th 10:00|14 April at 10|April fourteenth, 10 a.m.", "04-14 10:00"),
        ("in half an hour|30 minutes|at 3|this afternoon|10 minutes before 15:10", "03-25 15:00"),
        ("today|later today|25 March", "03-25 15:30"),
        ("this evening|at 6|in the evening", "03-25 18:00"),
        ("tonight|at 8|today 8:00", "03-25 20:00"),
        ("Thursday at midnight", "03-26 00:00"),
        ("tomorrow 6:30", "03-26 06:30"),
        ("at the end of the month|end of March|the last day of this month", "03-31 09:00"),
        ("monthly on day 5", "04-05 09:00, 05-05 09:00, 06-05 09:00"),
        ("a day after tomorrow|2 days from today|Saturday 27", "03-27 09:00"),
        ("half past four o'clock|4:30pm local time", "03-25 16:30"),
        ("end of next month", "04-30 09:00"),
        ("next month|in April", "04-01 09:00"),
        ("at the end of every month|monthly on the last day", "03-31 09:00, 04-30 09:00, 05-31 09:00"),
        ("every monday 18:30", "03-29 18:30, 04-05 18:30, 04-12 18:30"),
        ("daily 8am|every day at 8|0 8 * * ?", "03-26 08:00, 03-27 08:00, 03-28 08:00"),
        ("mon-fri 7:15|from Monday to Friday at 7:15", "03-26 07:15, 03-29 07:15, 03-30 07:15"),
        ("every day at 8am for 2 days|at 8am for two days|daily at 8am, 2 times", "03-26 08:00, 03-27 08:00"),
        ("daily 8am until Saturday|every day until 27 March at 8am", "03-26 08:00, 03-27 08:00"),
        ("until 2027-03-27 every day at 8am", "03-26 08:00, 03-27 08:00"),
        ("every hour until 5pm|hourly for 2 hours", "03-25 15:30, 03-25 16:30"),
        ("daily starting Monday at 9am for 2 days", "03-29 09:00, 03-30 09:00"),
        ("every Monday for 2 weeks|Mondays until April 5", "03-29 09:00, 04-05 09:00"),
        ("3pm Pacific|3pm PST|15:00 America/Los_Angeles|3 pm (Los Angeles time)", "03-25 23:00"),
        ("tomorrow at 5pm UTC+5:30|tomorrow 17:00 +05:30|tomorrow 5pm IST", "03-26 12:30"),
        ("tomorrow 9:00 CET|tomorrow 9:00 Europe/Berlin|tomorrow at 9 Berlin time", "03-26 09:00"),
        ("tomorrow 9am NZDT", "03-25 21:00"),
        ("daily 9am Eastern|0 9 * * * America/New_York", "03-26 14:00, 03-27 14:00, 03-28 15:00"),
        (
            "weekdays at 09:00|every weekday at 9am|Mon-Fri 9:00|0 9 * * 1-5|cron: 0 9 * * MON-FRI",
            "03-26 09:00, 03-29 09:00, 03-30 09:00",
        ),
        ("every day at 02:30", "03-26 02:30, 03-27 02:30, 03-28 03:30"),
        ("daily at 8am and 8pm", "03-25 20:00, 03-26 08:00, 03-26 20:00"),
        ("every morning at 7|each day at 7 am", "03-26 07:00, 03-27 07:00, 03-28 07:00"),
        ("every other Friday at 5pm|fortnightly on fri 17:00", "03-26 17:00, 04-09 17:00, 04-23 17:00"),
        ("every Tue, Sat at 18:00", "03-27 18:00, 03-30 18:00, 04-03 18:00"),
        ("monthly on the 31st at 9am|last day of the month at 9am", "03-31 09:00, 04-30 09:00, 05-31 09:00"),
        ("on the first of every month at 9am", "04-01 09:00, 05-01 09:00, 06-01 09:00"),
        ("quarter to noon|at 10 to 12pm; 11:45", "03-26 11:45"),
        ("next week on Tuesday at 9am|next week at 9am; Tuesday", "03-30 09:00"),
        ("next month on the 5th at 9am", "04-05 09:00"),
        ("at 9; in a couple of hours", "03-25 16:30"),
        ("every 2nd day at 9am|every other day at 9am", "03-27 09:00, 03-29 09:00, 03-31 09:00"),
        ("every Friday at midnight|Friday nights at 12, every week", "03-27 00:00, 04-03 00:00, 04-10 00:00"),
        (
            "second Tuesday of each month at 9am|2nd Tuesday of the month at 9am",
            "04-13 09:00, 05-11 09:00, 06-08 09:00",
        ),
    ],
)
def test_a_phrase_gives_its_times(phrases, expected):
    assert {phrase: runs(phrase) for phrase in phrases.split("|")} == dict.fromkeys(
        phrases.split("|"), expected
    )


@pytest.mark.parametrize("zone", [BERLIN, tz.gettz("Europe/Berlin")])
@pytest.mark.parametrize("phrase", ["daily at 02:30", "30 2 * * *"])
def test_a_time_that_the_clock_shows_twice_runs_once(phrase, zone):
    now = datetime(2027, 10, 30, 12, tzinfo=UTC)
    assert runs(phrase, now, zone, 2) == "10-31 02:30, 11-01 02:30"


@pytest.mark.parametrize(
    ("phrase", "question"),
    [
        ("tomorrow, 13 April", "That day is Friday"),
        ("Monday and Tuesday at 9am", "every week, or once"),
        ("daily until 4/5", "4 May or 5 April"),
        ("4/5 at 9am", "4 May or 5 April"),
        ("Monday 26 March at 9am", "That day is Friday"),
    ],
)
def test_an_ambiguous_phrase_gets_a_question(phrase, question):
    with pytest.raises(InvalidError, match=question) as refusal:
        runs(phrase)
    assert refusal.value.code == "ambiguous"


@pytest.mark.parametrize(
    ("phrase", "cause"),
    [
        ("daily except Sunday", "except"),
        ("daily at 8am until 2020-01-01", "end before"),
        ("daily at 8am until 9999-12-30", "within 30 years"),
        ("daily at 8am for 0 days", "end before"),
        ("daily 9 to 5pm", "“to”"),
        ("every other weekday at 9am", "not understand"),
        ("on the 1st and 15th of every month at 9am", "more than one"),
        ("daily at 8 in the morning and 8 in the evening", "more than one"),
        ("weekdays at 7am and weekends at 10am", "more than one"),
        ("every 3 months on the last Friday of the month at 9am", "more than one"),
        ("tomorrow at 5pm UTC+25", "no time zone"),
        ("every 5s", "once a minute"),
        ("every 0 days", "once a minute"),
        ("30 February at 9am", "no such time"),
        ("at 25:00", "no such time"),
        ("61 * * * *", "minute"),
    ],
)
def test_a_phrase_is_never_half_understood(phrase, cause):
    with pytest.raises(InvalidError, match=cause):
        runs(phrase)


@pytest.mark.parametrize(
    "phrase",
    [
        *("morgen um 9 Uhr", "am 5. April", "demain à 9h", "9:00 et 10:00", "mañana a las 9", "mar 9:00"),
        *("завтра в 9:00", "明天 9:00", "in 2 Tagen", "daily 8am until Ostern", "tomorrow 9:00-10:00"),
        *("3 times a day", "tomorrow for 2 hours", "2 days before", "every 2h on weekdays", "0 0 9 * * *"),
        *("tomorrow 9:00 - 10:00", "3pm PST or 6pm EST", "next year's", "Easter time", "9h"),
    ],
)
def test_text_outside_the_grammar_has_the_code_unknown_time(phrase: str) -> None:
    with pytest.raises(InvalidError) as error:
        runs(phrase)
    assert error.value.code == "unknown_time"


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("tomorrow 9am", "once, on Fri 26 Mar 2027 at 09:00 CET"),
        ("tomorrow morning", "once, on Fri 26 Mar 2027 at 09:00 CET (time assumed)"),
        ("weekdays at 3", "every week on weekdays at 15:00 (time assumed)"),
        ("daily 8am for 10 days", "every day at 08:00, until Sun 4 Apr 2027 at 08:00 CEST"),
        ("daily 8am UTC+5:30", "every day at 08:00, in the time zone UTC+05:30"),
        ("3pm Pacific", "once, on Thu 25 Mar 2027 at 15:00 PDT, which is Thu 25 Mar 2027 at 23:00 CET"),
    ],
)
def test_the_meaning_shows_defaults_ends_and_zones(phrase: str, expected: str) -> None:
    assert understand(phrase, NOW, BERLIN).meaning == expected


def test_a_timing_stored_by_an_earlier_release_loads() -> None:
    timing = Timing.model_validate_json(
        '{"meaning": "every day at 08:00", "start": "2027-01-01T12:00:00+01:00", "seconds": null,'
        ' "days": "FREQ=DAILY;INTERVAL=1", "times": ["08:00:00"], "cron": null}'
    )
    assert next(timing.after(NOW, BERLIN)) == datetime(2027, 3, 26, 8, tzinfo=BERLIN)


INSTANTS = st.integers(0, 365 * 24 * 60).map(lambda minutes: NOW.astimezone(UTC) + timedelta(minutes=minutes))


@given(INSTANTS, st.integers(1, 60), st.integers(0, 23))
def test_a_daily_series_for_n_days_has_n_runs_after_storage(now: datetime, days: int, hour: int) -> None:
    stored = understand(f"every day at {hour:02}:30 for {days} days", now, BERLIN).model_dump_json()
    assert len(list(islice(Timing.model_validate_json(stored).after(now, BERLIN), 100))) == days


@given(INSTANTS, st.integers(-48, 56))
def test_iso_and_english_forms_of_an_instant_agree(instant: datetime, quarter_hours: int) -> None:
    local = instant.astimezone(timezone(timedelta(minutes=15 * quarter_hours)))
    for phrase in (local.isoformat(), f"{local:%A, %B %d %Y %I:%M %p %Z}", f"{local:%d.%m.%Y %H:%M %Z}"):
        assert understand(phrase, NOW, BERLIN).start.timestamp() == instant.timestamp()


VAGUE_PHRASES = (
    "at 9|at 3|Friday|tomorrow evening|next week|this weekend|end of the month|next Sunday|morning"
)


@given(INSTANTS, st.sampled_from(VAGUE_PHRASES.split("|")))
def test_a_default_is_in_the_future(now: datetime, phrase: str) -> None:
    assert timedelta() < understand(phrase, now, BERLIN).start - now < timedelta(days=32)


WORDS = (
    "every in at 0 2 13 31st 999999 1.5 9:30 pm day weeks months y h friday weekdays feb last ; 4/5 "
    "for until starting times end of next this year before night weekend UTC+5:30 PST"
)


@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=6), st.integers(0, 365 * 24))
def test_any_phrase_is_refused_or_gives_later_and_later_times(words, hours):
    now = datetime.fromtimestamp(NOW.timestamp() + 3600 * hours, UTC)
    with suppress(InvalidError):
        times = [now, *islice(understand(" ".join(words), now, BERLIN).after(now, BERLIN), 4)]
        assert all(earlier < later for earlier, later in pairwise(times))
