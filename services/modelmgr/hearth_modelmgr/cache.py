"""What one model's prompt cache is believed to hold, and whether reading ahead pays off for it."""

import time
from os.path import commonprefix
from typing import Any

from hearth_common.text import count_tokens, split_by_tokens
from hearth_common.wire.modelmgr import ChatChunk

Messages = list[dict[str, Any]]

STEP_SECONDS = 1.0  # Ollama may not stop while it reads, so a turn can wait this long behind a step
MIN_STEP_TOKENS = 48
TEMPLATE_TOKENS = 16  # what a template adds around a message, with room to spare
MIN_TOKENS_TO_TIME = 8
NOISE_SECONDS = 0.25
MISSES_TO_GIVE_UP = 3
GIVE_UP_SECONDS = 3600


class PromptCache:
    def __init__(self) -> None:
        self._held: Messages = []
        self._ends_in_a_guess = False
        """The last call read ahead, so the next one has to rewind past its end."""
        self._seconds_per_token: float | None = None
        """Of the latest reply. Reading is never slower than writing, and both slow down as a chat grows."""
        self._misses = 0
        self._useless_until = 0.0

    @property
    def rewinds(self) -> bool:
        return time.monotonic() >= self._useless_until

    def forget(self) -> None:
        self._held, self._ends_in_a_guess = [], False

    def starts_like(self, messages: Messages) -> bool:
        return self._divergence(messages)[0] > 0

    def unread_tokens(self, messages: Messages) -> int:
        first, offset = self._divergence(messages)
        return sum(_tokens(each, 0 if place else offset) for place, each in enumerate(messages[first:]))

    def next_step(self, messages: Messages) -> Messages:
        """As much of `messages` as one short step can reach."""
        room = max(MIN_STEP_TOKENS, int(STEP_SECONDS / (self._seconds_per_token or STEP_SECONDS)))
        first, offset = self._divergence(messages)
        for index, message in enumerate(messages[first:], start=first):
            if message["role"] == "system":  # every session starts with it, so it holds up none of them
                continue
            if room <= 0:
                return messages[:index]
            start = offset if index == first else 0
            piece = next(split_by_tokens(message["content"][start:], room), "")
            if start + len(piece) < len(message["content"]):
                return [*messages[:index], message | {"content": message["content"][: start + len(piece)]}]
            room -= _tokens(message, start)
        return messages

    def note_turn(self, messages: Messages, reply: str, last: ChatChunk) -> None:
        if last.eval_duration and last.eval_count and last.eval_count >= MIN_TOKENS_TO_TIME:
            self._seconds_per_token = last.eval_duration / 1e9 / last.eval_count
        self._judge(messages, last)
        self._held, self._ends_in_a_guess = [*messages, {"role": "assistant", "content": reply}], False

    def note_step(self, messages: Messages, last: ChatChunk) -> None:
        self._judge(messages, last)
        self._held, self._ends_in_a_guess = messages, True

    def _judge(self, messages: Messages, last: ChatChunk) -> None:
        """A cache that cannot be rewound shows in small additions that take as long as the whole prompt."""
        if not self._ends_in_a_guess or self._seconds_per_token is None:
            return
        added = self.unread_tokens(messages)
        allowed = max(NOISE_SECONDS, self._seconds_per_token * (added + TEMPLATE_TOKENS))
        self._misses = self._misses + 1 if (last.prompt_eval_duration or 0) / 1e9 > allowed else 0
        if self._misses >= MISSES_TO_GIVE_UP:
            self._misses = 0
            self._useless_until = time.monotonic() + GIVE_UP_SECONDS

    def _divergence(self, messages: Messages) -> tuple[int, int]:
        """The index of the first message that is not held whole, and how much of its text is."""
        for index, (held, message) in enumerate(zip(self._held, messages, strict=False)):
            if (held["role"], held["content"]) != (message["role"], message["content"]):
                return index, len(commonprefix([held["content"], message["content"]]))  # noqa: RUF071
        return min(len(self._held), len(messages)), 0


def _tokens(message: dict[str, Any], start: int) -> int:
    return count_tokens(f"{message['content'][start:]}{message.get('tool_calls', '')}")
