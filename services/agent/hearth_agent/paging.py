"""The part of a stored text that a model is given, with the call that gets it the rest."""

from hearth_agent.prompts import PROMPTS
from hearth_common.text import count_tokens, split_by_tokens

NOTICE_TOKENS = 45
MIN_PAGE_TOKENS = 60
LONGEST_TOKEN = 8  # characters, by the estimate; a run of tabs aside


def fits(text: str, tokens: int) -> bool:
    return len(text) <= tokens * LONGEST_TOKEN and count_tokens(text) <= tokens


def first_page(text: str, tokens: int, number: int, offset: int = 0) -> str:
    if fits(rest := text[offset:], tokens):
        return rest
    page = _opening(rest, tokens)
    notice = PROMPTS.more_output.format(left=len(rest) - len(page), id=number, offset=offset + len(page))
    return f"{page.rstrip()}\n{notice}"


def last_page(text: str, tokens: int, number: int) -> str:
    page = _opening(text[::-1], tokens)[::-1].removeprefix("\n")
    return f"{PROMPTS.earlier_output.format(left=len(text) - len(page), id=number)}\n{page}"


def _opening(text: str, tokens: int) -> str:
    room = max(MIN_PAGE_TOKENS, tokens - NOTICE_TOKENS)
    return next(split_by_tokens(text[: room * LONGEST_TOKEN], room), "")
