"""Removes tool calls that are written as text from a streaming answer.

A marked call is wrapped in a model's tags, and may be anywhere. A bare call is JSON on the last lines of the
reply, or a whole reply that is a Python call or a fenced call. The result is independent of chunking.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

import regex

from hearth_agent.loop.call_syntax import ARGUMENT_KEYS, NAME_KEYS, parse_calls
from hearth_common.wire.modelmgr import FunctionCall

LOOKAHEAD_CHARACTERS = 40  # after an opening tag, to distinguish a call from a mention of the tag
RESCAN_GROWTH = 1.05  # Scanning a long call again for every chunk would take quadratic time.

_OPENING = r"<\|tool_call>|<(?:tool|function)_?calls?>|\[TOOL_CALLS\]"
_CLOSING = r"<tool_call\|>|</(?:tool|function)_?calls?>"
_STRING = r'"(?:[^"\\]|\\.?)*+(?:"|\Z)'
_KEYS = "|".join((*NAME_KEYS, *ARGUMENT_KEYS, "type", "id"))

_CANDIDATE = regex.compile(r"[<\[{]")
_OPENING_TAG = regex.compile(rf"(?P<tag>{_OPENING})|<function=")
_BODY_START = regex.compile(r"\s*(?:[{\[]|call:|<function=|[\w.-]+\()")
_PROSE_AFTER_OPENING = regex.compile(r"""[ \t]+\p{L}+[\s,.]|[.,;:!?)"'”’*]""")
_SENTENCE_CONTINUATION = regex.compile(r"""[\p{Ll}.,;:!?)"'”’*]""")
_UNFINISHED_SENTENCE = regex.compile(r"""(?:[\w,] |["'“‘(*])\Z""")
_BODY_TOKEN = regex.compile(
    rf'<\|"\|>.*?(?:<\|"\|>|\Z)|<parameter=.*?(?:</parameter>|\Z)|{_STRING}'
    rf"|(?P<end>{_CLOSING}|(?={_OPENING}))",
    regex.DOTALL,
)
_FUNCTION_END = regex.compile(r"(?<=</function>)(?P<end>)")
_BODY_WRAPPER = regex.compile(rf"\A\s*```\w*|(?:{_CLOSING}|```)\s*\Z")
_STRAY_TAG = regex.compile(rf"{_CLOSING}|<\|tool_response>")
_OBJECT_START = regex.compile(rf"""(?:\[\s*)?\{{\s*["']?(?:{_KEYS})["']?\s*:""")
_OBJECT_NAME = regex.compile(r'\{\s*"name"\s*:\s*"([^"\\]*)"')
_PYTHON_START = regex.compile(r"(?:\[\s*)?([a-z][\w.-]{0,79})\(")
_BRACKET_TOKEN = regex.compile(rf"{_STRING}|'(?:[^'\\]|\\.?)*+(?:'|\Z)|[\[\]{{}}()]", regex.DOTALL)
_OPENING_FENCE = regex.compile(r"```\w*+\s*+(?=.)")
_CLOSING_FENCE = regex.compile(r"\s*(?:`{1,3}\s*)?")
_FENCE_LINE = regex.compile(r"^[ \t]*(`{3,}|~{3,})([^`\n]*)$", regex.MULTILINE)
_CODE_SPAN = regex.compile(r"(?<!`)(`++).*?(?<!`)\1(?!`)")
_SEPARATOR = regex.compile(r"[\s,;]*")


class _Incomplete(Enum):
    """The buffer cannot be classified until more text arrives."""

    BOUNDARY = auto()
    """It ends in a possible call prefix, or just after a call."""
    BODY = auto()
    """It ends inside a call."""


@dataclass(frozen=True)
class _Span:
    """A prefix of the buffer. With neither `calls` nor `is_marked`, it is a mention and stays text."""

    end: int
    calls: list[FunctionCall]
    is_marked: bool
    is_malformed: bool = False


type _Match = _Span | _Incomplete | None


class CallFilter:
    def __init__(self, is_tool: Callable[[str], bool], *, expects_calls: bool = False) -> None:
        """With `expects_calls`, a JSON call counts under any name, and anywhere outside a quotation."""
        self._is_tool = (lambda _: True) if expects_calls else is_tool
        self._expects_calls = expects_calls
        self._buffer = ""
        self._scanned_length = 0
        self._is_final = False
        self._follows_call = False
        self.answer = ""
        """The text that has been returned so far."""
        self.calls: list[FunctionCall] = []
        self.has_malformed_call = False
        self.is_inside_call = False

    @property
    def text(self) -> str:
        """`answer` and the buffered text after it."""
        return self.answer + self._buffer

    def feed(self, text: str) -> str:
        """Return the text that is now known to belong to the answer."""
        self._buffer += text
        if self.is_inside_call and len(self._buffer) < self._scanned_length * RESCAN_GROWTH:
            return ""
        return self.scan_buffer()

    def scan_buffer(self) -> str:
        """Like `feed("")`, but never deferred, so `is_inside_call` is current afterwards."""
        return self._drain_buffer(may_call=True)

    def finish(self, *, may_call: bool) -> str:
        """Return the rest of the answer. Without `may_call`, a bare call is part of it."""
        self._is_final = True
        return self._drain_buffer(may_call=may_call)

    def _drain_buffer(self, *, may_call: bool) -> str:
        answer_length, self.is_inside_call = len(self.answer), False
        while self._buffer:
            skips_whitespace = self._follows_call or not self.answer
            if not skips_whitespace:
                candidate = _CANDIDATE.search(self._buffer)
                self._release_text(candidate.start() if candidate else len(self._buffer))
            start = len(self._buffer) - len(self._buffer.lstrip())
            if start == len(self._buffer):
                if self._is_final and not self._follows_call:
                    self._release_text(start)
                break
            match self._match_call(start):
                case _Incomplete() as state:
                    self.is_inside_call = state is _Incomplete.BODY
                    break
                case _Span() as span if span.is_marked or (span.calls and may_call):
                    self.calls += span.calls
                    self.has_malformed_call |= span.is_malformed
                    self._buffer, self._follows_call = self._buffer[span.end :], True
                case _Span(end=end):
                    self._release_text(end)
                case None:
                    if self._follows_call and not self.answer:
                        self._buffer, start = self._buffer[start:], 0
                    self._release_text(start + 1)
        self._scanned_length = len(self._buffer)
        return self.answer[answer_length:]

    def _release_text(self, length: int) -> None:
        self.answer += self._buffer[:length]
        self._buffer, self._follows_call = self._buffer[length:], False

    def _match_call(self, start: int) -> _Match:
        if self._follows_call and (tag := self._match_prefix(_STRAY_TAG, start)):
            return tag if isinstance(tag, _Incomplete) else _Span(tag.end(), [], is_marked=True)
        if not self.answer and self._buffer[start] == "`":
            return self._match_fenced_call(start)
        return self._match_marked_call(start) or self._match_bare_calls(start, is_fenced=False)

    def _match_prefix(self, pattern: regex.Pattern[str], start: int) -> regex.Match[str] | _Incomplete | None:
        prefix = pattern.match(self._buffer, start, partial=not self._is_final)
        return _Incomplete.BOUNDARY if prefix and prefix.partial else prefix

    def _match_marked_call(self, start: int) -> _Match:
        opening = self._match_prefix(_OPENING_TAG, start)
        if opening is None or isinstance(opening, _Incomplete):
            return opening
        if is_quoted(self.answer):
            return None
        body_start = opening.end() if opening["tag"] else start
        lookahead = self._buffer[body_start : body_start + LOOKAHEAD_CHARACTERS]
        if len(lookahead) < LOOKAHEAD_CHARACTERS and not self._is_final:
            return _Incomplete.BODY
        is_in_sentence = not self._follows_call and bool(_UNFINISHED_SENTENCE.search(self.answer[-2:]))
        if not _BODY_START.match(lookahead) and (is_in_sentence or _PROSE_AFTER_OPENING.match(lookahead)):
            return None

        tokens = (_BODY_TOKEN if opening["tag"] else _FUNCTION_END).finditer(self._buffer, body_start)
        closing = next((token for token in tokens if token["end"] is not None), None)
        if closing is None and not self._is_final:
            return _Incomplete.BODY
        body_end, end = closing.span() if closing else (len(self._buffer), len(self._buffer))
        next_character = self._buffer[end:].lstrip(" \t")[:1]
        if not next_character and not self._is_final:
            return _Incomplete.BOUNDARY
        if _SENTENCE_CONTINUATION.match(next_character) or (is_in_sentence and next_character.isalnum()):
            return _Span(end, [], is_marked=False)

        body = _BODY_WRAPPER.sub("", self._buffer[body_start:body_end])
        if calls := self._parse_known_calls(body, requires_arguments=False):
            return _Span(end, calls, is_marked=True)
        if closing and not closing[0] and not body.strip():  # <tool_calls> directly around <tool_call>
            return _Span(end, [], is_marked=True)
        return None if is_in_sentence and not closing else _Span(end, [], is_marked=True, is_malformed=True)

    def _match_fenced_call(self, start: int) -> _Match:
        fence = self._match_prefix(_OPENING_FENCE, start)
        if fence is None or isinstance(fence, _Incomplete):
            return fence
        span = self._match_marked_call(fence.end())
        if not isinstance(span, _Span):
            return span or self._match_bare_calls(fence.end(), is_fenced=True)
        if not span.calls or not _CLOSING_FENCE.fullmatch(self._buffer, span.end):
            return None
        return (
            _Span(len(self._buffer), span.calls, is_marked=False) if self._is_final else _Incomplete.BOUNDARY
        )

    def _match_bare_calls(self, start: int, *, is_fenced: bool) -> _Match:
        """Match one or more calls that extend from the start of a line to the end of the reply."""
        if self._expects_calls and self._buffer[start] == "{" and not is_fenced:
            return self._match_bare_call(start)
        line = (self.answer + self._buffer[:start]).rpartition("\n")[2]
        if self.answer and (line.strip(" ") or len(line) > 3):  # Four spaces start a Markdown code block.
            return None
        calls: list[FunctionCall] = []
        while isinstance(span := self._match_bare_call(start), _Span):
            calls += span.calls
            separator = _SEPARATOR.match(self._buffer, span.end)
            start = separator.end() if separator else span.end
            if start == len(self._buffer) or (is_fenced and _CLOSING_FENCE.fullmatch(self._buffer, start)):
                return (
                    _Span(len(self._buffer), calls, is_marked=False)
                    if self._is_final
                    else _Incomplete.BOUNDARY
                )
            if tag := self._match_prefix(_STRAY_TAG, start):  # The template supplied the opening tag.
                return tag if isinstance(tag, _Incomplete) else _Span(tag.end(), calls, is_marked=True)
        return span

    def _match_bare_call(self, start: int) -> _Match:
        prefix = self._match_prefix(_OBJECT_START, start)
        name = _OBJECT_NAME.match(self._buffer, start)
        if prefix is None and not self.answer:
            prefix = self._match_prefix(_PYTHON_START, start)
            name = None if isinstance(prefix, _Incomplete) else prefix
        if prefix is None or isinstance(prefix, _Incomplete):
            return prefix
        if (name and not self._is_tool(name[1])) or is_quoted(self.answer):
            return None
        depth = 0
        for token in _BRACKET_TOKEN.finditer(self._buffer, start):
            if token[0] in ("{", "[", "("):
                depth += 1
            elif token[0] in ("}", "]", ")") and (depth := depth - 1) == 0:
                calls = self._parse_known_calls(self._buffer[start : token.end()], requires_arguments=True)
                return _Span(token.end(), calls, is_marked=False) if calls else None
        return None if self._is_final else _Incomplete.BODY

    def _parse_known_calls(self, body: str, *, requires_arguments: bool) -> list[FunctionCall]:
        calls = parse_calls(body, requires_arguments=requires_arguments)
        return calls if all(self._is_tool(call.name) for call in calls) else []


def is_quoted(markdown: str) -> bool:
    """Return whether the end of `markdown` is inside a code fence, a code span or a block quote."""
    open_fence = ""
    for line in _FENCE_LINE.finditer(markdown):
        if not open_fence:
            open_fence = line[1]
        elif line[1].startswith(open_fence) and not line[2].strip():
            open_fence = ""
    last_line = markdown.rpartition("\n")[2]
    return bool(open_fence) or last_line.lstrip().startswith(">") or "`" in _CODE_SPAN.sub("", last_line)
