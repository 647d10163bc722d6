import pytest
from hypothesis import given
from hypothesis import strategies as st

from hearth_voice.talk.speakable import Clauses

SHOWN = "That part is on the screen."


def clauses(*pieces):
    cutter = Clauses()
    return [*(clause for piece in pieces for clause in cutter.feed(piece)), *cutter.finish()]


@pytest.mark.parametrize(
    ("reply", "spoken"),
    [
        ("Sure, it is **very** easy. Try it!", ["Sure,", "it is very easy.", "Try it!"]),
        ("Dr. Lee paid 1,250.50 at 9:30 a.m. today.", ["Dr. Lee paid 1,250.50", "at 9:30 a.m. today."]),
        ("# Plan\r\n\r\n1. Mix\r\n- [x] _Bake_ it 🍞\r\n> [!note] Hot", ["Plan", "Mix", "Bake it", "Hot"]),
        ("Do:\n```sh\nrm -r a. b\n\nls\n```\nDone.", ["Do:", SHOWN, "Done."]),
        ("1. Do:\n   ~~~\n   x = 1\n   ~~~\n\n    More.", ["Do:", SHOWN, "More."]),
        ("Do:\n\n    x = 1\n    y = 2\n\nDone.", ["Do:", SHOWN, "Done."]),
        ("Run `ls -l, a. b` in `src`.", ["Run the text shown", "in src."]),
        ("See [the docs, here](https://a.io/b?c=1).", ["See the docs, here."]),
        (
            "See https://a.io/b_c, <http://a.io> or a.io/b.",
            ["See the link shown,", "the link shown or the link shown."],
        ),
        ("Read [[Kitchen/Bread|my loaf]].[^1]", ["Read my loaf."]),
        ("| Day | Rain |\n|---|:-:|\n| Mon | 3 |\n\n---", ["Day, Rain", "Mon, 3"]),
        ("It costs $5 or $6. So $x^2$.\n$$\n\\pi\n$$", ["It costs $5 or $6.", "So the text shown.", SHOWN]),
        ("好的，今天下雨。带伞", ["好的，", "今天下雨。", "带伞"]),
    ],
)
def test_only_prose_is_spoken(reply, spoken):
    assert clauses(reply) == clauses(*reply) == spoken


def test_the_first_clause_does_not_wait_for_a_comma():
    assert list(Clauses().feed("The best time of year to plant")) == ["The best time of year"]


PARTS = st.sampled_from(
    ["word", "and", "Hi", " ", " ", ", ", ". ", "\n", "`", "```", "*", "[", "]", "(", "- ", "1"]
)


@given(st.lists(PARTS, max_size=60))
def test_clauses_do_not_depend_on_how_the_text_arrives(parts):
    assert clauses(*parts) == clauses("".join(parts))


@given(st.lists(st.sampled_from(["word", "and", "word,", "end.", "7"]), max_size=120))
def test_plain_words_are_all_spoken_in_order(words):
    assert " ".join(clauses(*(f"{word} " for word in words))).split() == words
