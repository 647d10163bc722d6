"""What a message's wording shows, whatever the question. A change here needs `places` to be filled again."""

import re
from math import log1p
from struct import pack

from hearth_common.search.keywords import terms_of

NAMES = ("length", "asks", "has_question", "timely", "names", "past", "fresh")
OPENING_CHARACTERS = 2000

_TIMELY = re.compile(
    r"\b(yesterday|today|tomorrow|tonight|ago|last|next|recently|weekend|week|month|years?|since"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)day|(19|20)\d\d)\b",
    re.I,
)
_NAMES = re.compile(r'(?<=[a-z] )[A-Z]\w+|"')
_PAST = re.compile(r"\b(\w+ed|went|got|had|took|made|was)\b")


def traits_of(text: str, said_before: str) -> bytes:
    """A little-endian float for each of `NAMES`."""
    opening = text[:OPENING_CHARACTERS]
    terms = set(terms_of(opening))
    return pack(
        f"<{len(NAMES)}f",
        log1p(len(terms)),
        text.rstrip().endswith("?"),
        "?" in opening,
        bool(_TIMELY.search(opening)),
        *(log1p(len(pattern.findall(opening))) for pattern in (_NAMES, _PAST)),
        len(terms.difference(terms_of(said_before))) / (len(terms) + 1),
    )
