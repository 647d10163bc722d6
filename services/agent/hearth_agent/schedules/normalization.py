"""Rewrites number words and synonyms to the canonical forms that `phrases` parses."""

import re

from hearth_agent.schedules.vocabulary import (
    DAY_PERIOD,
    DURATION,
    MONTH,
    ORDINAL,
    POSITIONS,
    UNIT,
    WEEKDAY,
)

_CARDINAL_WORDS = (
    "one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_ORDINAL_WORDS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_CARDINALS = {word: number for number, word in enumerate(_CARDINAL_WORDS.split(), 1)}
_ORDINALS = {word: number for number, word in enumerate(_ORDINAL_WORDS.split(), 1)} | {"thirtieth": 30}
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90}
_CARDINAL = re.compile(rf"\b(?:({'|'.join(_TENS)})(?:[ -]|\b))?({'|'.join(_CARDINALS)})?\b")
_ORDINAL = rf"(?:(?P<tens>twenty|thirty)[ -])?(?P<ones>{'|'.join(_ORDINALS)})\b"
# "second" is also a unit, and "first Monday" a position, so an ordinal is converted only as a day of a month.
_DAY_ORDINALS = (
    re.compile(rf"\b{_ORDINAL}(?= (?:day )?(?:of )?{MONTH}\b| of\b)"),
    re.compile(rf"\b(?P<prefix>(?:{MONTH}|the) ){_ORDINAL}(?! (?:{WEEKDAY}|day)\b)"),
)
_RELATIVE_DAY = rf"(?:today|tomorrow|next\b|{WEEKDAY}\b)"

# Applied in this order.
_REWRITES = {
    r"[()\[\]“”\"]| [-–] (?=\d\d?:\d\d)(?<!\d - )(?<!\d – )(?<![ap]m - )": " ",
    r"@ ?": "at ",
    r" +": " ",
    r"(?<![a-z])([ap])\. ?m\b\.?": r"\1m",
    r"(?<=\d)([ap])\b": r"\1m",
    r"\b(\d{1,2})(\d\d) ?([ap]m)\b": r"\1:\2\3",
    r"(:\d\d) ?(?:h|hrs|hours|o'? ?clock)\b": r"\1",
    r"\bt(?=\d\d:\d\d)": "",
    r"\b(?:at about|at approximately|approximately|circa|at exactly)\b": "at",
    r" sharp\b|^(?:for|by) (?=[a-z])(?!an? |the next |half )": "",
    r"\b(in) (?:about|around)\b": r"\1",
    r"\b(?:tmrw?|tomorow|tommorr?ow|(?<!of )(?:the )?next day)\b": "tomorrow",
    r"\bovermorrow\b|(?<!day )(?<!days )(?<!week )(?<!weeks )\bafter tomorrow\b": "day after tomorrow",
    r"\b(?:1|a) day after tomorrow\b": "day after tomorrow",
    r"(?<=[\dmn])-?ish\b|\b(?:local|my) time\b": "",
    r"\bon day (\d{1,2})\b": r"on \1th",
    r"\b(?:the )?following\b": "next",
    r"\bearly (?:in the )?morning\b": "morning",
    r"\b(?:up)?coming (?=week|month)": "next ",
    rf"\b(?:up)?coming (?={WEEKDAY})": "",
    r"\beach\b": "every",
    r"\bevery ?day(?:,? daily)\b|\beveryday\b|\bdaily\b": "every day",
    r"\b(hour|week|month|year)ly\b": r"every \1",
    r"\bannually\b": "every year",
    r"\bnightly\b": "every night",
    r"\bfortnightly\b|\bevery fortnight\b": "every 2 weeks",
    r"\ba fortnight\b": "2 weeks",
    r"\ba couple(?: of)?\b": "2",
    **{
        rf"\b{position}(?:st|nd|rd|th)(?= {WEEKDAY} of)": word
        for word, position in POSITIONS.items()
        if position > 0
    },
    rf"\bevery (?:other|second(?= (?:{UNIT}|{WEEKDAY}\b(?! of))))": "every 2",
    rf"\bevery {ORDINAL} (?=(?:{UNIT}|{WEEKDAY}\b)(?! of))": r"every \1 ",
    r"\bonce (?:an?|per) (?=hour|day|week|month|year)": "every ",
    r"\b(?:an? )?half(?: an|-)? ?hour\b": "30 minutes",
    r"\b(?:a )?quarter (?:of an )?hour\b": "15 minutes",
    r"\ba (?=quarter (?:past|to))": "",
    rf"\ban? (?={UNIT})": "1 ",
    rf"\b(\d+) ({UNIT}) and a half\b": r"\1.5 \2",
    rf"\b(\d+) and a half (?={UNIT})": r"\1.5 ",
    rf"\bevery (?={UNIT}(?! of))(?!second {WEEKDAY})": "every 1 ",
    rf"\bfor the next (?={UNIT})": "for 1 ",
    r"\bfor the next\b": "for",
    rf"^(?!\d+ ?h\W*$)\+?({DURATION})(?: later)?\W*$": r"in \1",
    rf"\b(?:early|late)(?: in the)? (?={DAY_PERIOD}\b.*\d)|(?<=[\dm] )(?:early|late) (?={DAY_PERIOD})": "",
    r"\blater (?=today|tonight|this)": "",
    r"\btonight\b": "today night",
    rf"\bthis (?={DAY_PERIOD})": "today ",
    rf"\bevery (?={DAY_PERIOD})": "every 1 day ",
    r"\b(?:12(?::00)? )?(?:noon|mid-? ?day|lunch ?time)\b": "12pm",
    r"\b(?:12 )?mid-? ?night\b": "24:00",
    r"\b((?:past|to) \d{1,2}) ?o'? ?clock\b": r"\1",
    r"\bevery 1 month on the last day\b": "last day of every 1 month",
    r"\b(\d{1,2}) ?o'? ?clock\b(?: ?([ap]m)\b)?": r"at \1\2",
    rf"\b(?:end of (?:the )?(?:day|(?={_RELATIVE_DAY}(?<!next)))|eod\b)": "5pm ",
    rf"\b({WEEKDAY}) (?:until|till) (?={WEEKDAY}\b)": r"\1 to ",
    rf"\bfrom (?={WEEKDAY} ?(?:-|–|to|through|thru) ?{WEEKDAY})": "",
    rf"(\bevery\b.*) from (?={_RELATIVE_DAY})": r"\1 starting ",
    rf"\b({WEEKDAY})/(?={WEEKDAY})": r"\1 ",
    rf"\b(\d{{1,2}})[-/]({MONTH})(?:[-/](\d{{4}}))?\b": r"\1 \2 \3",
    rf"\b({MONTH})[-/](\d{{1,2}})(?:[-/](\d{{4}}))?\b": r"\1 \2 \3",
    rf"\b({WEEKDAY},?(?: the)?) (\d{{1,2}})(?=,? at \d)": r"\1 \2th",
    rf"\b({WEEKDAY},?(?: the)?) (1[3-9]|[23]\d)$": r"\1 \2th",
}
_COMPILED_REWRITES = [(re.compile(pattern), replacement) for pattern, replacement in _REWRITES.items()]


def normalize_phrase(phrase: str) -> str:
    text = " ".join(phrase.lower().replace("’", "'").split())
    text = re.sub(rf"\b({'|'.join(_CARDINALS)})-(?=fifteen|{'|'.join(_TENS)})", r"\1 ", text)
    for pattern in _DAY_ORDINALS:
        text = pattern.sub(_format_ordinal, text)
    text = _CARDINAL.sub(_format_cardinal, text)
    for pattern, replacement in _COMPILED_REWRITES:
        text = pattern.sub(replacement, text)
    return " ".join(text.split())


def _format_ordinal(match: re.Match[str]) -> str:
    return f"{match.groupdict().get('prefix', '')}{_TENS.get(match['tens'], 0) + _ORDINALS[match['ones']]}th"


def _format_cardinal(match: re.Match[str]) -> str:
    number = _TENS.get(match[1], 0) + _CARDINALS.get(match[2], 0)
    return f"{number}{' ' * match[0].endswith(' ')}" if number else match[0]
