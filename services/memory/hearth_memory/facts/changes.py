"""What the English wording of two statements shows about whether the newer takes the older one's place."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

from hearth_common.search.keywords import terms_of
from hearth_memory.statements import plainly

OPENING_CHARACTERS = 400

_ENDS_THE_OLD = re.compile(
    r"\b(no longer|no more|any ?more|instead|rather than|moved|relocated|changed?|switched|swapped"
    r"|replaced|traded|quit|new (address|number|job)|stopped|ditched|scrap(ped)?|cancel+ed|sold"
    r"|left(?![ -](hand|wrist|ear|eye|knee|leg|arm|foot|side))"
    r"|(gave|given) up|gone (over|off)|renam\w+|correction|wrong|typo|mistake|meant?|make that|after all"
    r"|turns out|back (on|to|at|in)|(up|down) to|pushed|postponed|rescheduled|renewed|promoted)\b",
    re.I,
)
_MARKS_THE_PRESENT = re.compile(
    r"\b(now|actually|these days|nowadays|currently|new|as of|sorry|started)\b", re.I
)
_ADDS = re.compile(r"\b(also|too(?! \w)|as well|either|another|a second|in addition|besides|plus)\b", re.I)
_DENIES = re.compile(r"\b(no|not|never|hate|dislike)\b|n['’]t\b", re.I)
# Of these, a person has several at once.
_HOLDS_MANY = re.compile(
    r"\b(like|love|enjoy|hate|own|speak|play|collect|know|mentor|teach|volunteer|allergic|scared|afraid|into|want"
    r"|learning|grow(ing)?|take|have|has|got|(friend|sister|brother|son|daughter|cousin|colleague|cat|dog|pet)"
    r"(['’]s name)? is)s?\b",
    re.I,
)
_DATE_WORD = re.compile(
    r"(mon|tues|wednes|thurs|fri|satur|sun)days?|january|february|march|april|may|june|july|august|september"
    r"|october|november|december",
    re.I,
)
_PAST = re.compile(
    r"\b(was|were|went|had|did|ran|broke|took|made|saw|met|bought|spent|paid|got|(i|we) \w+ed)\b", re.I
)
_NAMES_A_VALUE = re.compile(
    r"\b(is|are|(work|live)s? (at|in|for|as)|go by|call me|drive|report to)( a| an| the)?$"
)
_VALUE = "#"


@dataclass(frozen=True)
class Change:
    ends: bool
    """The newer says that something has ended or was wrong."""
    present: bool
    """It says that this is how things are now."""
    adds: bool
    flips: bool
    """One of the two denies."""
    holds_many: bool
    other_thing: bool
    """They say the like of two things, as with the gym locker and the work locker."""
    other_value: bool
    """They are one sentence with two values."""
    repeats: bool
    """The newer has the same telling words, in the same order."""

    @property
    def is_plain_update(self) -> bool:
        if self.adds or self.other_thing or self.repeats:
            return False
        return self.other_value or self.ends or (not self.holds_many and self.present)


def is_date_word(word: str) -> bool:
    return bool(_DATE_WORD.fullmatch(word))


def says_it_ended(statement: str) -> bool:
    return bool(_ENDS_THE_OLD.search(statement))


@lru_cache(maxsize=1024)
def change_between(old: str, new: str) -> Change:
    old, new = old[:OPENING_CHARACTERS], new[:OPENING_CHARACTERS]
    before, after = _words(old), _words(new)
    blocks = SequenceMatcher(None, _shapes(before), _shapes(after), autojunk=False).get_opcodes()
    flips, past = bool(_DENIES.search(old)) != bool(_DENIES.search(new)), bool(_PAST.search(old))
    same_shape = _shapes(before) == _shapes(after)
    return Change(
        ends=says_it_ended(new),
        present=bool(_MARKS_THE_PRESENT.search(new)),
        adds=bool(_ADDS.search(new)),
        flips=flips,
        holds_many=(holds_many := bool(_HOLDS_MANY.search(old))),
        other_thing=_is_about_another(before, after, blocks),
        other_value=not past
        and before != after
        and (same_shape or (not holds_many and _ends_differently(before, after, old, new))),
        repeats=not flips and _telling(before) == _telling(after),
    )


def _words(text: str) -> list[str]:
    return re.findall(r"\w(?:[\w:.,/@-]*\w)?[+#]*", _MARKS_THE_PRESENT.sub("", plainly(text)))


def _shapes(words: list[str]) -> list[str]:
    return [
        _VALUE if is_date_word(word) or re.search(r"\d", word) else word.removesuffix("s") for word in words
    ]


def _telling(words: list[str]) -> list[str]:
    return [
        word for word in words if terms_of(word) or word in ("i", "he", "she", "they", "we", "was", "will")
    ]


def _is_about_another(
    before: list[str], after: list[str], blocks: Sequence[tuple[str, int, int, int, int]]
) -> bool:
    """A word or two are swapped, and then both go on alike."""
    for (kind, a, b, c, d), (_, _, end, _, _) in pairwise(blocks):
        swapped = (
            kind == "replace" and max(b - a, d - c) <= 3 and _telling(before[a:b]) and _telling(after[c:d])
        )
        goes_on = [word for word in before[b:end] if terms_of(word) or word in ("is", "are", "was", "has")]
        if swapped and goes_on and not _NAMES_A_VALUE.search(" ".join(before[:a])):
            return True
    return False


def _ends_differently(before: list[str], after: list[str], old: str, new: str) -> bool:
    """After "my dentist is" or "I work at", with a name in both or in neither."""
    shared = next(
        (place for place, pair in enumerate(zip(before, after, strict=False)) if len({*pair}) > 1), 0
    )
    starts = [place for place in range(shared + 1) if _NAMES_A_VALUE.search(" ".join(before[:place]))]
    if not starts or not terms_of(" ".join(before[: starts[0]])):
        return False
    named = [
        any(re.search(rf"\b{re.escape(word.title())}\b", text) for word in words[starts[0] :])
        for words, text in ((before, old), (after, new))
    ]
    return all(named) or bool(
        re.search(r"\b(favou?rite|name|password|e-?mail|address|(work|live)s?)\b", old, re.I)
    )
