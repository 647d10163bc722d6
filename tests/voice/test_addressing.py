import pytest

from hearth_voice.talk.addressing import Addressing
from hearth_voice.talk.wake import WakePhrase, words_after

HEARTH = WakePhrase("Hey Hearth")


@pytest.mark.parametrize(
    "heard",
    [
        "Hey Hearth,",
        "hey harth",
        "Hay, Herth!",
        "Hey, heart.",
        "A hearth,",
        "Um, hey Hearth:",
        "Bye. Hey Hearth,",
    ],
)
def test_the_wake_phrase_is_matched_by_sound(heard):
    text = f"{heard} what time is it?"
    assert words_after(HEARTH.find(text), text) == "What time is it?"


@pytest.mark.parametrize(
    "heard",
    [
        "Hey Harry, hi",
        "Hey, hard to say",
        "I heard, yes",
        "A hearth is warm",
        "Hey Earth.",
        "We said hey Hearth",
        "",
    ],
)
def test_other_speech_is_no_call(heard):
    assert HEARTH.find(heard) is None


@pytest.mark.parametrize(
    ("phrase", "heard", "other"),
    [("OK Philippa", "Okay, Filipa.", "OK Phil."), ("Привет, очаг", "привет очаг", "привет всем")],
)
def test_any_phrase_can_be_chosen(phrase, heard, other):
    assert WakePhrase(phrase).find(heard)
    assert not WakePhrase(phrase).find(other)


def test_hearths_own_words_are_no_message_but_an_answer_may_repeat_one():
    said = "Would you rather go to London or Paris?"
    over = Addressing(HEARTH, is_addressed=True, over_speech=True, echoes=True, lately_said=said)
    assert over.words("rather go to Landon or", 2) == ""
    assert over.words("No, somewhere warm", 2) == "No, somewhere warm"
    assert over.is_stop(over.words("to London. Stop!", 0.4))
    assert Addressing(HEARTH, is_addressed=True, lately_said=said).words("Paris.", 0.4) == "Paris."


def test_a_sentence_that_holds_the_word_stop_is_a_message():
    addressing = Addressing(HEARTH, is_addressed=True)
    assert addressing.is_stop("Okay, stop, stop!")
    assert not addressing.is_stop("Where is the bus stop?")
