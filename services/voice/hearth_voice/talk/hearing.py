"""Whisper, set up for the short utterances of a conversation."""

import re
from dataclasses import dataclass

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer

from hearth_voice.audio import RATE, Samples

# Whisper's time goes with its window, not with the speech in it. In half of the usual one it is as accurate.
WINDOW_SECONDS = (15, 30)
MARGIN_SECONDS = 3
FEATURES_A_SECOND = 100
BEAMS = 5
TOKENS_A_SECOND = 12  # more than anyone says
SPARE_TOKENS = 12
HINT_TOKENS = 40
NO_SPEECH, UNSURE = 0.6, -1.0  # Whisper's own thresholds: a probability, and a mean log probability

# Surprise is the negative logarithm of a probability.
MOST_SURPRISE = 2.0  # at the wake phrase, when it has been hinted at
SURPRISE_WEIGHT = 3
DOUBT_A_LETTER = 1.8  # a long, rare name always seems less likely

_REPEATS = re.compile(r"\b(\w.{2,80}?)\W+\1\b", re.IGNORECASE)
_NOISES = re.compile(r"\[[^\]]*\]|\([^)]*\)|\*[^*]*\*|[♪♫]")


@dataclass(frozen=True)
class Expected:
    language: str | None
    """With None, it is detected."""
    hint: str = ""
    """Words that came before."""
    phrase: str | None = None
    """If the speech may well open with it, the text does."""
    is_called: bool = False
    """It is known to."""


def hear(samples: Samples, expected: Expected, model: WhisperModel) -> str:
    short, full = WINDOW_SECONDS
    for seconds in WINDOW_SECONDS if len(samples) <= (short - MARGIN_SECONDS) * RATE else (full,):
        sound = _Sound(samples, seconds, expected.language, model)
        tokens = sound.decode(expected.hint, expected.phrase if expected.is_called else None)
        if not _REPEATS.search(sound.text_of(tokens)):  # which is how too short a window goes wrong
            break
    if expected.phrase and tokens and not expected.is_called:
        tokens = sound.opening_with(expected.phrase, tokens) or tokens
    return sound.text_of(tokens)


class _Sound:
    def __init__(self, samples: Samples, seconds: int, language: str | None, model: WhisperModel) -> None:
        self._model, self._frames = model, seconds * FEATURES_A_SECOND
        features = model.feature_extractor(np.pad(samples, (0, seconds * RATE - len(samples))))
        self._encoded = model.encode(features[:, : self._frames])
        if model.model.is_multilingual and not language:
            language = model.model.detect_language(self._encoded)[0][0][0].strip("<|>")
        self._tokenizer = Tokenizer(model.hf_tokenizer, model.model.is_multilingual, "transcribe", language)
        self._most_tokens = SPARE_TOKENS + TOKENS_A_SECOND * len(samples) // RATE

    def text_of(self, tokens: list[int]) -> str:
        text = " ".join(_NOISES.sub("", self._tokenizer.decode(tokens)).split())
        return text if any(map(str.isalnum, text)) else ""

    def decode(self, hint: str, opening: str | None) -> list[int]:
        prompt = self._prompt(hint) + (self._tokens(f"{opening},") if opening else [])
        (result,) = self._model.model.generate(
            self._encoded,
            [prompt],
            beam_size=BEAMS,
            max_length=min(2 * (len(prompt) + self._most_tokens), self._model.max_length),  # it writes half
            return_scores=True,
            return_no_speech_prob=True,
            suppress_blank=not opening,
        )
        is_noise = result.no_speech_prob > NO_SPEECH and result.scores[0] < UNSURE
        return [] if is_noise else list(result.sequences_ids[0])

    def opening_with(self, phrase: str, heard: list[int]) -> list[int] | None:
        """Whisper hears a rare name as "hard" or "huh", and once it is hinted at, in "Heather" too.

        So the phrase has to be likely after a hint, and without one, not much less so than what was heard.
        """
        tokens, first_word = self._tokens(phrase), self._tokens(phrase.partition(" ")[0])
        counted = len(first_word) % len(tokens)  # after the hint, it would rather not say that again
        surprise = self._surprise(f"{phrase}, hello.", tokens, counted)
        if surprise > MOST_SURPRISE:
            return None
        called = self.decode("", phrase)
        doubt = self._surprise("", called) - self._surprise("", heard) + SURPRISE_WEIGHT * surprise
        return called if doubt <= DOUBT_A_LETTER * len(phrase.encode()) else None

    def _surprise(self, hint: str, tokens: list[int], start: int = 0) -> float:
        if not tokens:
            return np.inf
        prompt = self._prompt(hint)[:-1]  # `align` adds the last token itself
        (aligned,) = self._model.model.align(self._encoded, prompt, [tokens], self._frames)
        return float(-np.log(np.add(aligned.text_token_probs[start:], 1e-9)).sum())

    def _prompt(self, hint: str) -> list[int]:
        before = self._tokens(hint)[-HINT_TOKENS:] if hint else []
        return list(self._model.get_prompt(self._tokenizer, before, without_timestamps=True))

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(f" {text}"))
