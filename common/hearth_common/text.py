"""Measuring, cutting and quoting text. Ollama has no tokenizer route, so token counts are estimates."""

import re
from collections.abc import Iterator
from itertools import islice

from hearth_common.errors import InvalidError

# Set for small vocabularies, where each symbol, each digit and the space before a number is a token.
_TOKEN = re.compile(r"[A-Za-z]{1,6}|\n| {2,8}| (?=\d)|\S")
_REASONING = re.compile(r"\A\s*<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)|\A[^`]*?</think(?:ing)?>", re.DOTALL)
_BACKTICKS = re.compile(r"`+")
_SENTENCE_BREAK = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[DM][rs]\.)(?<!\bMrs\.)(?<!\bSt\.)(?<!\.[a-z]\.)\s+|(?<=[。！？])|\n"
)
_BREAKS = ("\n\n", "\n", ". ", " ")


def count_tokens(text: str) -> int:
    return _TOKEN.subn("", text)[1]


def split_by_tokens(text: str, limit: int) -> Iterator[str]:
    """Pieces of at most `limit` tokens that join up to `text`, cut at paragraphs where possible."""
    start = 0
    while len(text) - start > limit and (
        first_over := next(islice(_TOKEN.finditer(text, start), limit, None), None)
    ):
        end = first_over.start()
        for separator in _BREAKS:
            found = text.rfind(separator, (start + end) // 2, end)
            if found >= 0:
                end = found + len(separator)
                break
        yield text[start:end]
        start = end
    if start < len(text):
        yield text[start:]


def sentences_of(text: str) -> list[str]:
    return [sentence for piece in _SENTENCE_BREAK.split(text) if (sentence := piece.strip())]


def page_of_text(text: str, limit: int, number: int) -> str:
    """One page of `limit` tokens, which tells a model how to get the next."""
    pages = list(split_by_tokens(text, limit)) or [""]
    if not 1 <= number <= len(pages):
        raise InvalidError(f"There is no page {number}. The last is {len(pages)}.")
    more = f"\n[Page {number} of {len(pages)}. For more, call again with page={number + 1}.]"
    return pages[number - 1] + (more if number < len(pages) else "")


def without_reasoning(reply: str) -> str:
    """Some models think aloud first, inside tags. The template may have supplied the opening one."""
    return _REASONING.sub("", reply, count=1).strip()


def clip(text: str, limit: int) -> str:
    """`text` on one line of about `limit` tokens, with an ellipsis if any was left out."""
    line = " ".join(text.split())
    opening = next(split_by_tokens(line, limit), "")
    return opening.rstrip() + ("…" if len(opening) < len(line) else "")


def fenced(code: str, language: str = "") -> str:
    fence = more_backticks_than(code).ljust(3, "`")
    return "\n".join([fence + language, code.strip("\n"), fence])


def more_backticks_than(code: str) -> str:
    return max(_BACKTICKS.findall(code), key=len, default="") + "`"
