from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hearth_memory.search.periods import period_in
from tests.support.facts import found, tell
from tests.support.scripted_ollama import says

WEDNESDAY = datetime(2027, 1, 13, 9, tzinfo=UTC)
WORDS = [
    "in",
    "on",
    "last",
    "this",
    "past",
    "the",
    "of",
    "ago",
    "a",
    "few",
    "3",
    "31",
    "0",
    "999",
    "2026",
    "may",
    "March",
    "feb",
    "week",
    "weekend",
    "days",
    "years",
    "summer",
]


@pytest.mark.parametrize(
    ("phrases", "first", "end"),
    [
        (["last week", "LAST WEEK"], "2027-01-04", "2027-01-11"),
        (["in March", "in march", "last March", "Mar 2026", "March, 2026"], "2026-03-01", "2026-04-01"),
        (["8 May 2023", "May 8th, 2023", "the 8th of may,2023", "2023-05-08"], "2023-05-08", "2023-05-09"),
        (["yesterday", "last night", "on Tuesday", "a day ago"], "2027-01-12", "2027-01-13"),
        (["last month", "in December"], "2026-12-01", "2027-01-01"),
        (["last January"], "2026-01-01", "2026-02-01"),
        (["last summer", "summer of 2026"], "2026-06-01", "2026-09-01"),
        (["last weekend"], "2027-01-09", "2027-01-11"),
        (["in the past three days"], "2027-01-10", "2027-01-14"),
        (["two weeks ago"], "2026-12-27", "2027-01-03"),
        (["in 2026", "last year"], "2026-01-01", "2027-01-01"),
        (["on 29 February"], "2024-02-29", "2024-03-01"),
    ],
)
def test_a_phrase_names_its_days(phrases, first, end):
    for phrase in phrases:
        assert tuple(map(str, period_in(f"What did I do {phrase}?", WEDNESDAY).spans[0])) == (first, end)


@pytest.mark.parametrize("text", ["May I march on?", "the last one", "port 2020", "in marching order"])
def test_other_uses_of_those_words_name_none(text):
    assert period_in(text, WEDNESDAY) is None


@given(st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join) | st.text())
def test_a_period_is_never_empty_and_its_words_are_in_the_text(text):
    period = period_in(text, WEDNESDAY)
    assert period is None or (period.words in text and all(first < end for first, end in period.spans))


def test_dates_work_in_search_and_in_a_turn(hearth, ollama):
    week_ago = datetime.now(UTC) - timedelta(7)
    tell(hearth, "I visited Rome", at="2021-08-05T12:00:00Z")
    tell(hearth, "I visited Oslo", at="2020-03-05T12:00:00Z")
    tell(hearth, "The boiler broke", at=week_ago.isoformat())
    ollama.will(says("The boiler."))
    assert found(hearth, "Where did I visit in March 2020?")[0] == "I visited Oslo"
    assert found(hearth, "Where did I visit in August?")[0] == "I visited Rome"
    assert hearth.session().say("What did I tell you last week?").recalled == ["The boiler broke"]
