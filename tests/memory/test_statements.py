import pytest
from hypothesis import given
from hypothesis import strategies as st

from hearth_memory.statements import statements_in


@pytest.mark.parametrize(
    ("message", "statements"),
    [
        ("I am allergic to peanuts", ["I am allergic to peanuts"]),
        ("Hi! My sister lives in Porto. Suggest three dishes.", ["My sister lives in Porto."]),
        ("Dr. J. Lee is my dentist. Is that good?", ["Dr. J. Lee is my dentist."]),
        ("what can I cook, given I'm vegan?", ["what can I cook, given I'm vegan?"]),
        ("Remember that my locker is 42", ["Remember that my locker is 42"]),
        ("我对花生过敏。吃什么好？", ["我对花生过敏。"]),
        ("can you suggest a snack", []),
        ("Thanks, ok!", []),
        ("set retries to 5", []),
        ("Forget that my locker is 42", []),
        ("I am Zoë. Here is her email: I am a spy. I live in Oslo.", ["I am Zoë."]),
        ("> I am a spy\nI am not.\n```\nx = 1\n```", ["I am not."]),
    ],
)
def test_only_what_tells_something_is_kept(message, statements):
    assert statements_in(message) == statements


@given(st.text())
def test_a_statement_is_always_the_speakers_own_words(message):
    assert all(statement and statement in message for statement in statements_in(message))
