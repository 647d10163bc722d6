"""The English names and regex fragments that the time grammar is built from."""

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
POSITIONS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": -1}
STOP_WORDS = {"at", "on", "the", "of", "and", "in", "every", "this", "please", "day", "around", "once"}

UNITS = {
    "seconds": "seconds?|secs?|s",
    "months": "months?|mo",
    "minutes": "minutes?|mins?|m",
    "hours": "hours?|hrs?|h",
    "days": "days?|d",
    "weeks": "weeks?|wks?|w",
    "years": "years?|yrs?|y",
}
UNIT = f"(?:{'|'.join(UNITS.values())})(?![a-z])"
_AMOUNT = rf"\d{{1,6}}(?:\.\d+)? ?{UNIT}"
DURATION = rf"{_AMOUNT}(?:(?:,| and)? ?{_AMOUNT})*"
WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
MONTH = f"(?:{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in MONTHS)}|sept)"
DAY_PERIOD = "(?:morning|afternoon|evening|night)"
ORDINAL = r"(\d{1,2})(?:st|nd|rd|th)"


def parse_weekday(name: str) -> int:
    """Return 0 for Monday, as `date.weekday` does."""
    return [day[:3] for day in DAYS].index(name[:3])


def parse_month(name: str) -> int:
    return [month[:3] for month in MONTHS].index(name[:3]) + 1


def format_month(month: int) -> str:
    return MONTHS[month - 1].title()
