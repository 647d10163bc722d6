"""Cuts a reply into clauses while it is being written, and leaves out what is not for the ear."""

import re
from collections.abc import Iterator

import pyromark

from hearth_voice.talk.phrases import BLOCK_SHOWN, LINK_SHOWN, TEXT_SHOWN

# The first clause is all that the listener waits for, so it may be short, and it may end without a comma.
FIRST_CLAUSE_WORDS = (4, 10)  # from this many it ends before a joining word, and at that many anywhere
CLAUSE_WORDS = (24, 40)
WORDS_BEFORE_A_COMMA = 5  # after the first clause

_FENCE = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,}|\$\$(?=\s*$))")
_MARKER = re.compile(r"[\s>]*(?:\[!\w+\][+-]?|#{1,6}\s|(?:[-*+]|\d{1,9}[.)])\s+(?:\[.\]\s)?)?\s*")
_MAY_BE_A_MARKER = re.compile(r"[\s>#*+\-\d.)$|:]*(?:\[\S*|`.*|~.*)?")
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_INDENT = ("    ", "\t")
_GAP = re.compile(r"\s+|(?<=[。！？，])")
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b[DM][rs])(?<!\bMrs)(?<!\bSt)(?<!\.[a-z])[.!?…。！？][\"”')*_]*$"
)
_CLAUSE_END = re.compile(r"[,;:，–—][\"”')*_]*$")
_JOINS = re.compile(r"(and|but|or|that|which|who|because|when|if|so|with|for|to|in|on|at|by|from|as)\s")
_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)")
_UNCLOSED = re.compile(r"`|\[[^\]]*$|\]\([^)]*$|<[a-z][^>]*$|\$[a-z\\][^$]*$")
_URL = re.compile(r"(?:\b[a-z][a-z0-9+]{1,15}://|\bwww\.)\S*[^\s.,;:!?)]|\b[\w-]{1,63}\.[a-z]{2,6}/\S*\w")
_SILENT = re.compile(
    r"\[\^[^\]]*\]|[*#~`^=]{2,}|[*`\[\]]|\B_|_\b|\b_|[\U0001f000-\U0001faff\u2600-\u27bf\ufe0f]"
)
_OPTIONS = pyromark.Options.ENABLE_WIKILINKS | pyromark.Options.ENABLE_MATH


class Clauses:
    """Gives the same clauses however the text is split into pieces."""

    def __init__(self) -> None:
        self._line = ""
        """What has not been given of the line that is being written."""
        self._in_line = False
        self._fence = ""
        self._in_list = self._in_code = self._has_spoken = False

    def feed(self, text: str) -> Iterator[str]:
        *ended, rest = text.split("\n")
        for end in ended:
            self._line += end
            yield from self.finish()
        self._line += rest
        if self._in_line or not (self._fence or _MAY_BE_A_MARKER.fullmatch(self._line)):
            yield from self._advance()

    def finish(self) -> Iterator[str]:
        """Ends the line."""
        if self._fence:
            self._fence = "" if self._line.strip(" \t\r>").startswith(self._fence) else self._fence
        elif not self._in_line and (fence := _FENCE.match(self._line)):
            self._fence = fence[1]
            yield BLOCK_SHOWN
        elif self._line.strip():
            yield from self._advance()
            yield from self._give(len(self._line))
        self._line, self._in_line = "", False

    def _advance(self) -> Iterator[str]:
        if not self._in_line:
            yield from self._begin_line()
        while not self._in_code and (end := self._end_of_clause()):
            yield from self._give(end)

    def _begin_line(self) -> Iterator[str]:
        line, was_in_code, self._in_line = self._line, self._in_code, True
        self._in_list = (self._in_list and line[0].isspace()) or bool(_LIST_ITEM.match(line))
        self._in_code = line.startswith(_INDENT) and not self._in_list
        self._line = _MARKER.sub("", line, count=1)
        if self._in_code and not was_in_code:
            yield BLOCK_SHOWN

    def _end_of_clause(self) -> int | None:
        line, (enough, most) = self._line, CLAUSE_WORDS if self._has_spoken else FIRST_CLAUSE_WORDS
        for words, gap in enumerate(_GAP.finditer(line), 1):
            ending = line[max(0, gap.start() - 12) : gap.start()]
            is_end = (
                _SENTENCE_END.search(ending)
                or (_CLAUSE_END.search(ending) and (words >= WORDS_BEFORE_A_COMMA or not self._has_spoken))
                or (words >= enough and _JOINS.match(line, gap.end()))
                or words >= most
            )
            if is_end and (
                words >= 2 * most or not _UNCLOSED.search(_CODE_SPAN.sub("", line[: gap.start()]))
            ):
                return gap.end()
        return None

    def _give(self, end: int) -> Iterator[str]:
        words, self._line = plain(self._line[:end]), self._line[end:].lstrip()
        if not self._in_code and any(map(str.isalnum, words)):
            self._has_spoken = True
            yield words


def plain(markdown: str) -> str:
    """The words of part of one line."""
    words = []
    for event in pyromark.events(f"&#32;{markdown}", options=_OPTIONS):  # so that nothing opens a block
        match event:
            case {"Text": str(text)}:
                words.append(text)
            case {"Code": str(code)} | {"InlineMath": str(code)} | {"DisplayMath": str(code)}:
                words.append(code if code.isalnum() else TEXT_SHOWN)
    cells = _SILENT.sub("", _URL.sub(LINK_SHOWN, "".join(words))).split("|")
    return ", ".join(" ".join(cell.split()) for cell in cells if cell.strip())
