"""Picks the sentences in which a person tells something, as opposed to asking for something.

Only those are recalled unasked. Otherwise yesterday's "suggest a snack" would be the best match for
today's, and would crowd out the allergy.
"""

import re

from hearth_common.echoes import ERASED
from hearth_common.search.keywords import terms_of
from hearth_common.text import sentences_of

_ORDERS = """add|append|build|calculate|change|check|commit|compare|convert|copy|create|delete|describe|draft
    |edit|erase|explain|fetch|find|fix|forget|generate|give|help|install|list|look|make(?!\\s+that)|move|name(?!\\W*:)
    |open|print|proofread|read|recommend|refactor|remove|rename|replace|reply|rewrite|run|search|set|show|sort
    |suggest|summari[sz]e|tell|translate|undo|update(?!\\W*:)|write"""
_ASKS = re.compile(
    rf"""[?？؟]$|^((please|now|then|and|ok|okay)\W+){{0,2}}(
        how|what|whats|where|which|who|why|(can|could|would|will|do|did|are)\s+(you|i)|any\s+ideas?
        |({_ORDERS})(?!\s+(is|was|has)\b)|i\s+(need|want|would\s+like)\s+(a|an|some|you)
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_TELLS = re.compile(r"\b(i\s+am|i\s+have|i['’](m|ve)|we\s+are|we['’]re|(my|our)\s+\w+\s+(is|are))\b", re.I)
# What such an order goes on to say is not being told, even in the first person.
_HANDS_OVER = re.compile(
    r"((please|can you|could you)\W+)?"
    r"(forget|erase|translate|proofread|rewrite|pretend|imagine|suppose|say)\b",
    re.I,
)
_INTRODUCES = re.compile(
    r"\b(this|these|following|below|here['’]?s|here is|wrote|writes|says|said|sent"
    r"|e-?mail|message|letter|text)\b[^:\n]{0,60}:(?=\s|$)",
    re.I,
)
_TO_KEEP = re.compile(
    r"(?:(?:please|ok|okay|hey|and|also|oh|(?:can|could|will) you)\W+){0,3}"
    r"(?:remember|don['’]?t (?:let me )?forget|keep in mind)(?: that| this:|:|,)? +"
    r"(?!(?:when|what|how|the time|this|that|it|me)\b)(.+)",
    re.I,
)
_OTHERS_WORDS = re.compile(
    r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*|(?<!\w)[\"“][^\"“”\n]{30,}[\"”]", re.DOTALL | re.MULTILINE
)
_PLEASANTRY = re.compile(
    r"""(\W*\b(hi|hello|hey|hiya|there|hearth|thanks|thank|you|ok|okay|yes|no|great|bye|goodbye|cheers|so|much
    |good\s(morning|afternoon|evening|night|day)|morning|evening|how\s(are\syou|is\sit|s\sit)(\s(doing|going))?
    (\stoday)?|what['’]?s\sup)\b)*+\W*""",
    re.I | re.VERBOSE,
)
_PASSING = re.compile(
    r"""[?？؟]$|^(\W*(ok|okay|no|yes|hm+|oh|well|but)\b)*\W*(lol|haha|maybe|perhaps|if|you|let['’]?s
    |(that|this|it)(['’]s)?\b(?-i:[^A-Z\d]*$)|(i|we)\s(see|think|guess|mean|wonder|hope|agree|understand|get\sit)
    |i(['’]m|\sam)\s(not\ssure|sorry|confused|wondering|just|here|back|done|fine|good)\W*($|about|what|if|why)
    |i\sdon['’]?t\s(know|get|understand|see)\b)(?!\w)""",
    re.I | re.VERBOSE,
)
_OPENING = re.compile(r"^((btw|by the way|fyi|again|as i said|like i said|just so you know|oh|so)[,: ]+)+")
_FIRST_PERSON = re.compile(r"\b(i|my|we|our)\b", re.IGNORECASE)


def is_personal(statement: str) -> bool:
    return bool(_FIRST_PERSON.search(statement))


def is_pleasantry(text: str) -> bool:
    return bool(_PLEASANTRY.fullmatch(text))


def is_passing(statement: str) -> bool:
    """A remark about the chat itself, which is not worth a model's time."""
    return not terms_of(statement) or bool(_PASSING.search(statement))


def to_keep(statement: str) -> str | None:
    """What follows "remember that"."""
    order = _TO_KEEP.fullmatch(statement)
    return order[1].rstrip("?") if order else None


def plainly(statement: str) -> str:
    """The same for two statements that differ only in case, spacing and an opening such as "by the way"."""
    line = " ".join((to_keep(statement) or statement).casefold().replace("’", "'").split())
    return _OPENING.sub("", line).rstrip(" .!。").replace("i'm ", "i am ").replace("i've ", "i have ")


def statements_in(text: str) -> list[str]:
    """Without quotations, code, and whatever follows "here is her email:"."""
    own = _OTHERS_WORDS.sub("\n", text).replace(ERASED, "\n")
    for opening in _INTRODUCES.finditer(own):
        if not own[: opening.start()].lower().endswith("remember "):
            own = own[: max(own.rfind(end, 0, opening.start()) for end in ".!?\n") + 1]
            break
    return [sentence for sentence in sentences_of(own) if _tells(sentence)]


def _tells(sentence: str) -> bool:
    if is_pleasantry(sentence) or _HANDS_OVER.match(sentence):
        return False
    return bool(to_keep(sentence) or _TELLS.search(sentence) or not _ASKS.search(sentence))
