from types import SimpleNamespace

from hearth_voice.piper_voice import MAX_PHONEMES, in_breaths
from hearth_voice.subtitles import as_srt, as_vtt


def test_subtitles_round_to_the_millisecond():
    segments = [SimpleNamespace(start=1.5, end=59.9996, text=" Hello.")]
    assert as_srt(segments) == "1\n00:00:01,500 --> 00:01:00,000\nHello.\n\n"
    assert as_vtt(segments) == "WEBVTT\n\n00:00:01.500 --> 00:01:00.000\nHello.\n\n"


def test_a_long_sentence_is_split_between_words_and_nothing_is_lost():
    sentence = "abcdef " * 100 + "z" * 1000
    breaths = ["".join(breath) for breath in in_breaths(list(sentence))]
    assert "".join(breaths) == sentence
    assert max(map(len, breaths)) == MAX_PHONEMES
    assert all(breath.endswith(" ") for breath in breaths if "a" in breath)
