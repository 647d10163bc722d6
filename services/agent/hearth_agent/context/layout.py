"""Lays out the context block around the user's words, moving as little as it can between drafts.

The model has read the last draft. A line added before the words has the words read again, which is free
while the person is still typing and costly at Enter. So the head grows until the text looks finished,
and after that new lines follow the words.
"""

from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile

from hearth_agent.prompts import PROMPTS
from hearth_common.text import count_tokens
from hearth_common.wire.events import Context, NoteSource, Source

BLOCK_TOKENS = 140  # of a budget of 150: names and rare words take more tokens than the estimate
LINGER_WORDS = 1  # so that a line at the edge of relevance does not come and go with each word
SENTENCE_ENDS = tuple(".?!。？！")
FRAME_TOKENS = count_tokens(f"\n{PROMPTS.user_label}\n")


@dataclass(frozen=True)
class Line:
    text: str
    source: Source | None = field(default=None, compare=False)
    clock: datetime | None = field(default=None, compare=False)
    recalled_by: str | None = field(default=None, compare=False)
    """The latest draft that brought it up."""
    private: bool = field(default=False, compare=False)
    offers: str | None = field(default=None, compare=False)
    """The tool or skill that it describes."""
    topic: str | None = field(default=None, compare=False)
    """Identifies any other line that a chat gets only once."""


@dataclass(frozen=True)
class ContextBlock:
    head: tuple[Line, ...] = ()
    tail: tuple[Line, ...] = ()
    notices: tuple[str, ...] = ()
    lines_read: int = 0
    """Of the head: how many the model is taken to have read."""

    def as_event(self) -> Context:
        lines = self.head + self.tail
        return Context(
            before=f"{_joined(self.head)}\n\n{PROMPTS.user_label}" if self.head else "",
            after=f"\n\n{_joined(self.tail)}" if self.tail else "",
            sources=[line.source for line in lines if line.source],
            clock=next((line.clock for line in lines if line.clock), None),
            offered=[line.offers for line in lines if line.offers],
            topics=[line.topic for line in lines if line.topic],
            notices=list(self.notices),
            private=any(line.private for line in lines),
        )


def fits(lines: list[Line]) -> bool:
    """Note passages and lines that a chat gets once have budgets of their own."""
    counted = (
        line for line in lines if not (line.offers or line.topic or isinstance(line.source, NoteSource))
    )
    return FRAME_TOKENS + sum(count_tokens(line.text) + 1 for line in counted) < BLOCK_TOKENS


def lay_out(wanted: list[Line], words: str, draft: ContextBlock | None, *, finished: bool) -> ContextBlock:
    """Holds every line of `wanted`, which must fit."""
    if draft is None:
        return ContextBlock(tuple(wanted))
    fresh = {line: line for line in wanted}
    head = tuple(fresh.get(line, line) for line in draft.head)
    new = tuple(line for line in wanted if line not in head)
    # Keeping a line that is no longer wanted saves time only if the model has read it.
    may_stay = [line for line in head[: draft.lines_read] if _lingers(line, words, finished)]
    intact = tuple(takewhile(lambda line: line in fresh or line in may_stay, head))
    if not fits([*{*intact, *wanted}]):
        intact = tuple(takewhile(lambda line: line in fresh, head))
    lines_read = min(draft.lines_read, len(intact))
    if finished and intact == head:
        return ContextBlock(head, new, lines_read=lines_read)
    after_the_gap = (line for line in head[len(intact) :] if line in fresh)
    return ContextBlock((*intact, *after_the_gap, *new), lines_read=lines_read)


def _lingers(line: Line, words: str, finished: bool) -> bool:
    """Whether a line that the text no longer recalls may stay. "What is the difference" recalls much that
    the rest of the question does not, so what half a sentence brought up soon has to go."""
    if line.recalled_by is None or not words.startswith(line.recalled_by):
        return False
    words_since = len(words[len(line.recalled_by) :].split())
    return finished or words_since <= LINGER_WORDS or line.recalled_by.endswith(SENTENCE_ENDS)


def _joined(lines: tuple[Line, ...]) -> str:
    return "\n".join(line.text for line in lines)
