"""Finds the wake phrase in a transcript by its sound, however Whisper spelt it."""

import re
from dataclasses import dataclass
from itertools import islice

from jellyfish import metaphone

_WORD = re.compile(r"\w+(?:['’]\w+)*")
_OPENING = re.compile(r"(?:\A|(?<=[.!?。！？]))\W*(?=\w)")
_FILLER = re.compile(r"(?:um|uh|oh|so|ok|okay|and|well)\W+(?=\w)", re.IGNORECASE)
_PAUSE = re.compile(r"\s*(?:[^\w\s]|\Z)")
_ALIKE = str.maketrans("0F", "TT")  # metaphone writes "th" as 0; a microphone barely tells it from f, t and d


@dataclass(frozen=True)
class Call:
    start: int
    end: int
    """Where the phrase is in the transcript."""


class WakePhrase:
    def __init__(self, phrase: str) -> None:
        words = _WORD.findall(phrase)
        self._sound = _sound_of(words)
        self._most_words = len(words) + 1  # it may split a name in two

    def find(self, text: str) -> Call | None:
        """At the start of a sentence."""
        for opening in _OPENING.finditer(text):
            filler = _FILLER.match(text, opening.end())
            if call := self._at(text, opening.end()) or (filler and self._at(text, filler.end())):
                return call
        return None

    def _at(self, text: str, start: int) -> Call | None:
        words: list[str] = []
        for word in islice(_WORD.finditer(text, start), self._most_words):
            words.append(word[0])
            sound, pauses = _sound_of(words), _PAUSE.match(text, word.end())
            if sound == self._sound or (pauses and self._is_near(sound)):
                return Call(start, word.end())
        return None

    def _is_near(self, sound: str) -> bool:
        """One slip is allowed. With both, "I heard" would be "Hey Hearth"."""
        drops_an_h = self._sound.startswith("H") and sound == f"A{self._sound[1:]}"
        return drops_an_h or sound.translate(_ALIKE) == self._sound.translate(_ALIKE)


def words_after(call: Call, text: str) -> str:
    rest = text[call.end :].lstrip(" ,.!?:;-–—，。！？")
    return rest[:1].upper() + rest[1:]


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower().replace("’", "'"))


def _sound_of(words: list[str]) -> str:
    """A word of a script that metaphone does not know stands for itself."""
    return "".join(metaphone(word) or word.lower() for word in words)
