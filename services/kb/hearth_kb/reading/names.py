"""Small models, and people, get names slightly wrong."""

import re
from collections.abc import Iterable

from rapidfuzz import fuzz, process

from hearth_kb.markdown.tags import folded

MAX_NAMED = 8
TYPO_SCORE = 85
SUGGESTION_SCORE = 65


class Names:
    """Names that ignore letter case, spaces and punctuation, each for one or more things."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._things: dict[str, dict[str, None]] = {}
        for name, thing in pairs:
            self._things.setdefault(name_key(name), {})[thing] = None

    def named(self, name: str) -> list[str]:
        return list(self._things.get(name_key(name), ()))

    def mistyped(self, name: str) -> list[str]:
        """Numbers must agree: the note of 5 March is no near miss for that of 6 March."""
        wanted = name_key(name)
        close = process.extract(wanted, list(self._things), scorer=fuzz.ratio, score_cutoff=TYPO_SCORE)
        return self._all(near for near, _, _ in close if numbers_in(near) == numbers_in(wanted))

    def similar(self, name: str) -> list[str]:
        wanted, names = name_key(name), list(self._things)
        close = process.extract(
            wanted, names, scorer=fuzz.ratio, score_cutoff=SUGGESTION_SCORE, limit=MAX_NAMED
        )
        return self._all([*(near for near, _, _ in close), *(longer for longer in names if wanted in longer)])

    def _all(self, names: Iterable[str]) -> list[str]:
        return list({thing: None for name in names for thing in self._things[name]})


def listed(names: list[str]) -> str:
    return ", ".join(names[:MAX_NAMED]) + (", …" if len(names) > MAX_NAMED else "")


def name_key(name: str) -> str:
    """Symbols stay, as in C++ and C#, and so does a break between two numbers."""
    spaced = re.sub(r"[\s_.,:;!?'\"`*()\[\]-]+", " ", folded(name).lstrip("# "))
    return re.sub(r"(?<!\d) | (?!\d)", "", spaced)


def numbers_in(name: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", name)]
