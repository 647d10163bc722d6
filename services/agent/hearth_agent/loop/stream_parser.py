"""Splits a streaming reply into answer text, reasoning in think tags, and tool calls written as text."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from hearth_agent.loop.call_filter import CallFilter, is_quoted
from hearth_common.wire.events import Event, ReasoningDelta, ReplyDiscarded, TextDelta
from hearth_common.wire.modelmgr import FunctionCall

_TAGS = ("<think>", "<thinking>", "</think>", "</thinking>", "<tool_response>", "</tool_response>")
_TAG = re.compile("|".join(_TAGS))


class StreamParser:
    def __init__(self, is_tool: Callable[[str], bool], *, expects_calls: bool = False) -> None:
        self._create_filter = partial(CallFilter, is_tool, expects_calls=expects_calls)
        self._filter = self._create_filter()
        self._partial_tag = ""
        self._is_in_reasoning = False
        self._has_reasoning = False
        self.has_malformed_call = False
        """Set by `finish`: call markup could not be parsed or named no known tool, and was removed."""

    def feed(self, text: str) -> Iterator[Event]:
        """Yield the events for the next chunk. Text that may start a tag or a call is buffered."""
        text, self._partial_tag = self._partial_tag + text, ""
        while tag := _TAG.search(text):
            yield from self._emit_text(text[: tag.start()])
            yield from self._handle_tag(tag[0])
            text = text[tag.end() :]
        start = text.rfind("<")
        if start >= 0 and any(known_tag.startswith(text[start:]) for known_tag in _TAGS):
            text, self._partial_tag = text[:start], text[start:]
        yield from self._emit_text(text)

    def finish(self, *, may_call: bool) -> tuple[list[Event], list[FunctionCall]]:
        """Return the remaining events and the calls.

        There are no calls if `has_malformed_call` is set, since the others may depend on that one. Without
        `may_call` there are none either: call markup is dropped, and a call without markup is answer text.
        """
        events = list(self._emit_text(self._partial_tag))
        if text := self._filter.finish(may_call=may_call):
            events.append(TextDelta(content=text))
        self.has_malformed_call = self._filter.has_malformed_call
        return events, self._filter.calls if may_call and not self.has_malformed_call else []

    def _handle_tag(self, tag: str) -> Iterator[Event]:
        if answer_text := self._filter.scan_buffer():
            yield TextDelta(content=answer_text)
        is_opening, text = "/" not in tag, self._filter.text
        is_literal = self._filter.is_inside_call or is_quoted(self._filter.answer)
        if "tool_response" in tag:  # Small models copy these tags from the prompt.
            yield from self._emit_text(tag if is_literal else "")
        elif self._is_in_reasoning:
            self._is_in_reasoning = is_opening
        elif is_literal or re.fullmatch(r"\w ", text[-2:]) or (self._has_reasoning and not is_opening):
            yield from self._emit_text(tag)
        elif is_opening:
            self._is_in_reasoning = self._has_reasoning = True
        else:  # The template supplied the opening tag, so the text so far was reasoning.
            self._filter, self._has_reasoning = self._create_filter(), True
            if text.strip():
                yield ReplyDiscarded(message="That was the model's reasoning.")
                yield ReasoningDelta(content=text)

    def _emit_text(self, text: str) -> Iterator[Event]:
        if self._is_in_reasoning:
            if text:
                yield ReasoningDelta(content=text)
            return
        if self._has_reasoning and not self._filter.text:
            text = text.lstrip()
        if answer_text := self._filter.feed(text):
            yield TextDelta(content=answer_text)
