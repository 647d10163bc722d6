"""Time zones as the owner writes them: an IANA name, a UTC offset, an abbreviation or a city."""

import re
from datetime import timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from hearth_common.errors import InvalidError

# An abbreviation selects a region with its DST rules, because people write "EST" all year.
_ALIASES_BY_ZONE = {
    "UTC": "utc gmt zulu",
    "America/Los_Angeles": "pacific pt pst pdt",
    "America/Denver": "mountain mt mst mdt",
    "America/Chicago": "central ct cst cdt",
    "America/New_York": "eastern et est edt",
    "America/Anchorage": "akst akdt",
    "America/Sao_Paulo": "brt",
    "Pacific/Honolulu": "hst",
    "Europe/London": "bst uk",
    "Europe/Berlin": "cet cest",
    "Europe/Athens": "eet eest",
    "Europe/Moscow": "msk",
    "Asia/Kolkata": "ist india",
    "Asia/Shanghai": "beijing china",
    "Asia/Singapore": "sgt",
    "Asia/Hong_Kong": "hkt",
    "Asia/Tokyo": "jst japan",
    "Asia/Seoul": "kst",
    "Australia/Sydney": "aest aedt",
    "Pacific/Auckland": "nzst nzdt",
}
_ALIASES = {alias: name for name, aliases in _ALIASES_BY_ZONE.items() for alias in aliases.split()}
_NOT_CITIES = {"easter", "christmas", "wake", "reunion", "midway", "center", "general"}
_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-])(\d\d?)(?::?([0-5]\d))?")
_OFFSET_RANGE = (timedelta(hours=-12), timedelta(hours=14))
_LONG_ALIASES = "|".join(alias for alias in _ALIASES if len(alias) > 2)
_SHORT_ALIASES = "|".join(alias for alias in _ALIASES if len(alias) == 2)
_ZONE_IN_PHRASE = re.compile(
    r"[(\[]?(?:\bin )?(?P<zone>"
    r"\b(?:utc|gmt) ?[+-]\d[\d:]*"
    r"|(?:(?<=:\d\d)|(?<=:\d\d )|(?<=[ap]m ))\+\d\d:?\d\d"
    r"|\b(?:africa|america|antarctica|asia|atlantic|australia|europe|indian|pacific|etc|us)(?:/[\w+-]+)+"
    rf"|\b(?:central european|{_LONG_ALIASES})"
    # In lower case, "et" and "pt" are words of other languages, so they count only at the end.
    rf"|\b(?:(?-i:{_SHORT_ALIASES.upper()})|(?:{_SHORT_ALIASES})(?=$| time))"
    r"|(?<=:\d\d)z"
    r")(?: (?:standard|daylight|summer))?(?: time(?: ?zone)?)?(?![\w/])[)\]]?",
    re.IGNORECASE,
)
_CITY_TIME = re.compile(r"\(?\b(?:in )?(?:([a-z]+) )??([a-z]+) time\b\)?", re.IGNORECASE)


def normalize_zone_name(text: str | None) -> str | None:
    """Return an IANA name or `UTC±HH:MM`. Return None for empty `text`, which selects the owner's zone."""
    if not text:
        return None
    key = text.strip().lower().replace("−", "-")
    if (offset := _parse_offset(key)) is not None:
        if _OFFSET_RANGE[0] <= offset <= _OFFSET_RANGE[1]:
            return str(timezone(offset))
    elif name := _ALIASES.get(key) or _index_zone_names().get(key.replace(" ", "_")):
        return name
    raise InvalidError(f"There is no time zone {text}. Give a name such as Europe/Berlin, or UTC+5:30.")


def load_zone(name: str) -> tzinfo:
    """`name` is a result of `normalize_zone_name`."""
    offset = _parse_offset(name.lower())
    return ZoneInfo(name) if offset is None else timezone(offset)


def extract_zone(phrase: str) -> tuple[str, str | None]:
    """Return `phrase` without the first zone that it names, and that zone's normalized name."""
    phrase = phrase.replace("−", "-")
    if match := _ZONE_IN_PHRASE.search(phrase):
        key = {"z": "utc", "central european": "cet"}.get(match["zone"].lower(), match["zone"])
        return _remove_span(phrase, *match.span()), normalize_zone_name(key)
    for match in _CITY_TIME.finditer(phrase):
        if name := _index_zone_names().get("_".join(filter(None, match.groups())).lower()):
            return _remove_span(phrase, *match.span()), name
        if name := _index_zone_names().get(match[2].lower()):
            return _remove_span(phrase, match.start(2), match.end()), name
    return phrase, None


def _remove_span(text: str, start: int, end: int) -> str:
    return " ".join(f"{text[:start]} {text[end:]}".split()).strip(", ")


def _parse_offset(text: str) -> timedelta | None:
    if match := _OFFSET.fullmatch(text):
        return int(f"{match[1]}1") * timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
    return None


@cache
def _index_zone_names() -> dict[str, str]:
    """Map each lower-case IANA name, and the city in it, to the name."""
    names = sorted(available_timezones())
    cities = {name.rpartition("/")[2].lower(): name for name in names if not name.startswith("Etc/")}
    return {city: name for city, name in cities.items() if city not in _NOT_CITIES} | {
        name.lower(): name for name in names
    }
