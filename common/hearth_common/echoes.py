"""Finds the sentences that repeat something in other words, as a reply repeats what it was told."""

import re
from collections.abc import Iterable

from hearth_common.search.keywords import terms_of
from hearth_common.text import sentences_of

ERASED = "[erased]"
STEM_CHARACTERS = 5
MIN_SHARE = 0.6

_NAME_OR_NUMBER = re.compile(r"(?<=\S )[A-Z]\w+|\w*\d\w+|\w+\d")


def stems_of(text: str) -> set[str]:
    return {term.removesuffix("s")[:STEM_CHARACTERS] if term.isalpha() else term for term in terms_of(text)}


def names_and_numbers(text: str) -> set[str]:
    return stems_of(" ".join(_NAME_OR_NUMBER.findall(text)))


class Echoes:
    def __init__(self, originals: Iterable[str] = (), known: str = "") -> None:
        """A name or a number gives an original away by itself, unless it is also in what is `known`."""
        self._known = stems_of(known)
        self._by_stem: dict[str, list[set[str]]] = {}
        self._giveaways: set[str] = set()
        for original in originals:
            self.add(original)

    def add(self, original: str) -> None:
        for sentence in sentences_of(original):
            stems = stems_of(sentence)
            self._giveaways |= names_and_numbers(sentence) - self._known
            for stem in stems - self._known:
                self._by_stem.setdefault(stem, []).append(stems)

    def are_in(self, text: str) -> bool:
        return any(map(self._is_echo, sentences_of(text)))

    def taken_from(self, text: str, share: float = MIN_SHARE) -> str:
        """Without each sentence that has that share of an original's words."""
        parts, start = [], 0
        for sentence in sentences_of(text) if self._by_stem else ():
            place = text.index(sentence, start)
            parts += [text[start:place], ERASED if self._is_echo(sentence, share) else sentence]
            start = place + len(sentence)
        return "".join(parts) + text[start:]

    def _is_echo(self, sentence: str, share: float = MIN_SHARE) -> bool:
        stems = stems_of(sentence)
        return bool(stems & self._giveaways) or any(
            len(stems & original) >= share * len(original)
            for stem in stems
            for original in self._by_stem.get(stem, ())
        )
