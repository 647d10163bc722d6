"""Turns text in any script into words for FTS5, and a person's words into a query where they stay text."""

import re
import unicodedata

MAX_TERMS = 32
COVERAGE_WEIGHT = 0.2

# Written without spaces, or with endings joined on: Thai, Lao, Burmese, Khmer, Japanese, Chinese, Korean.
_UNSPACED = "\u0e01-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff"
_UNSPACED += "\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134f"
_RUN = re.compile(f"[{_UNSPACED}]+")
# Accents and vowel points that people leave out when they search, and the selector that follows an emoji.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c2\u0640\u064b-\u0652\ufe0f]")
_WORD = re.compile(rf"(?:[^\W_]|[\u0900-\u0963\u0966-\u0dff{_UNSPACED}])+")  # Indic vowels are not `\w`
_FILLERS = frozenset(
    re.findall(
        r"\w+",
        """a about all also am an and any are as at be been but by can could d did do does for from get give
        had has have he hello her hey hi him his how i if in into is it its just know ll m me my no not of ok
        on or our please re s say she should so some t tell than thank thanks that the their them then there
        these they this to up us ve was we were what when where which who why will with would yes you your""",
    )
)


def indexed_words(text: str) -> str:
    """What FTS5 is given for `text`. It deletes by these words too, so a change here needs a rebuild.

    Unspaced text becomes overlapping pairs. With the last character alone, each one starts a word.
    """
    if text.isascii():
        return text
    return _RUN.sub(lambda run: f" {_pairs(run[0])} {run[0][-1]} ", _folded(text))


def terms_of(text: str) -> list[str]:
    """The distinct words of `text` that say what it is about."""
    return [word for word in words_of(text) if word not in _FILLERS]


def is_telling(word: str) -> bool:
    return word.isalnum() and word not in _FILLERS


def words_of(text: str) -> list[str]:
    """All distinct words, for a search that holds nothing but fillers, such as "The Who"."""
    spaced = _RUN.sub(lambda run: f" {_pairs(run[0]) or run[0]} ", _folded(text))
    return list(dict.fromkeys(_WORD.findall(spaced)))


def search_terms(query: str) -> list[str]:
    """The words to search for, each as an FTS5 phrase."""
    return [phrase_of(term) for term in (terms_of(query) or words_of(query))[:MAX_TERMS]]


def phrase_of(term: str) -> str:
    return f'"{term}"*' if len(term) == 1 and _RUN.match(term) else f'"{term}"'


def is_relevant(similarity: float | None, coverage: float, floor: float, min_coverage: float) -> bool:
    """Unlike a rank, this does not depend on the other hits. Without a vector, keywords decide."""
    return (
        coverage >= min_coverage if similarity is None else similarity + COVERAGE_WEIGHT * coverage >= floor
    )


def is_latin(text: str) -> bool:
    """Whether three in four of its letters are."""
    letters = [character for character in text if character.isalpha()]
    return 4 * sum(letter < "\u0250" or "\u1e00" <= letter < "\u1f00" for letter in letters) >= 3 * len(
        letters
    )


def _folded(text: str) -> str:
    return unicodedata.normalize(
        "NFC", _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    )


def _pairs(run: str) -> str:
    return " ".join(run[place : place + 2] for place in range(len(run) - 1))
