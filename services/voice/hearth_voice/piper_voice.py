"""Text to speech with Piper."""

from collections.abc import Iterator

from hearth_common.wire.modelmgr import Report
from hearth_voice.audio import Audio
from hearth_voice.models import load_voice

MAX_PHONEMES = 300  # at a time; Piper's memory grows with the length of a sentence
PAUSE_SECONDS = 0.15


class Piper:
    def __init__(self, name: str, report: Report) -> None:
        self._voice = load_voice(name, report)
        self.language: str | None = self._voice.config.espeak_voice.partition("-")[0]

    def pieces(self, text: str) -> Iterator[Audio]:
        import numpy as np

        voice, rate = self._voice, self._voice.config.sample_rate
        for sentence in voice.phonemize(text) or [[]]:
            for phonemes in in_breaths(sentence):
                samples = np.asarray(voice.phoneme_ids_to_audio(voice.phonemes_to_ids(phonemes)), np.float32)
                yield Audio(samples.clip(-1, 1), rate)
            yield Audio(np.zeros(int(PAUSE_SECONDS * rate), np.float32), rate)


def in_breaths(phonemes: list[str]) -> Iterator[list[str]]:
    """Splits a long sentence, between words where it can."""
    while len(phonemes) > MAX_PHONEMES:
        end = next((n for n in range(MAX_PHONEMES, 0, -1) if phonemes[n - 1] == " "), MAX_PHONEMES)
        yield phonemes[:end]
        phonemes = phonemes[end:]
    if phonemes:
        yield phonemes
