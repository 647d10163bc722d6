"""Takes erased words out of one session's log: where they were said, recalled or repeated."""

from collections.abc import Mapping
from typing import Any

from hearth_agent.belongings import Item
from hearth_agent.prompts import PROMPTS
from hearth_agent.schemas import LoggedEvent
from hearth_common.echoes import ERASED, Echoes
from hearth_common.text import sentences_of
from hearth_common.wire import events

Sentences = Mapping[int, list[str]]
"""By an id, the sentences that were taken out of a message. An empty list stands for all of it."""

_FREE_TEXT = {
    "content",
    "reasoning",
    "output",
    "cue",
    "diff",
    "details",
    "summary",
    "subjects",
    "text",
    "args",
    "arguments",
}


def memories_shown_by(event: events.Event) -> list[events.MemorySource]:
    if isinstance(event, events.SessionStarted):
        return event.pinned
    sources = event.sources if isinstance(event, events.Context | events.ToolResult) else []
    return [source for source in sources if isinstance(source, events.MemorySource)]


class Redaction:
    def __init__(self, log: list[LoggedEvent], said: Sentences, shown: Sentences) -> None:
        """`said` goes by the id of an event in this log, and `shown` by the id of a message in memory."""
        self._said, self._shown = said, shown
        remaining = [
            _without(each.event.content, said[each.id]) if each.id in said else each.event.content
            for each in log
            if isinstance(each.event, events.UserMessage)
        ]
        self.echoes = Echoes(known=" ".join(remaining))
        self._dropped_items: set[int] = set()
        self.log = [each.model_copy(update={"event": self._redacted(each)}) for each in log]
        self.changed = [new for new, old in zip(self.log, log, strict=True) if new != old]

    def items(self, items: list[Item]) -> list[Item]:
        return [
            each.model_copy(update={"content": self.echoes.taken_from(each.content)})
            if each.kind == "text"
            else each
            for each in items
            if each.number not in self._dropped_items
        ]

    def _redacted(self, logged: LoggedEvent) -> events.Event:
        event = logged.event.model_copy(deep=True)
        gone = [source for source in memories_shown_by(event) if self._is_erased(source)]
        for source in gone:
            self.echoes.add(source.text)
        match event:
            case events.SessionStarted():
                event.pinned = [source for source in event.pinned if source not in gone]
                bare = PROMPTS.pinned.format(lines="").strip()
                event.system = _without_lines(event.system, gone).removesuffix(f"\n\n{bare}")
            case events.Context():
                event.sources = [source for source in event.sources if source not in gone]
                event.before, event.after = (
                    _without_lines(event.before, gone),
                    _without_lines(event.after, gone),
                )
            case events.UserMessage():
                if logged.id in self._said:
                    self._take_from_message(event, self._said[logged.id])
            case events.CompactionCompleted():  # it is in the model's words, so one word in common is enough
                event.summary = self.echoes.taken_from(event.summary, share=0)
            case _:
                if isinstance(event, events.AssistantMessage) and logged.id in self._said:
                    event.content, event.reasoning = _without(event.content, self._said[logged.id]), ""
                if isinstance(event, events.ToolResult):
                    event.sources = [source for source in event.sources if source not in gone]
                    event.output = _without_lines(event.output, gone)
                return events.EVENT.validate_python(self._without_echoes(event.model_dump(), is_free=False))
        return event

    def _take_from_message(self, message: events.UserMessage, sentences: list[str]) -> None:
        for sentence in sentences or [message.content]:
            self.echoes.add(sentence)
        message.content = _without(message.content, sentences)
        if not sentences:
            self._dropped_items |= {each.number for each in message.attachments}
            message.attachments = []

    def _is_erased(self, source: events.MemorySource) -> bool:
        if (sentences := self._shown.get(source.memory_id)) is None:
            return False
        erased = " ".join(" ".join(sentences).split())
        shown = sentences_of(source.text.removesuffix("…"))
        return not sentences or any(each in erased for each in shown) or Echoes(sentences).are_in(source.text)

    def _without_echoes(self, value: Any, *, is_free: bool) -> Any:
        if isinstance(value, dict):
            return {
                key: self._without_echoes(each, is_free=is_free or key in _FREE_TEXT)
                for key, each in value.items()
            }
        if isinstance(value, list):
            return [self._without_echoes(each, is_free=is_free) for each in value]
        return self.echoes.taken_from(value) if is_free and isinstance(value, str) else value


def _without(text: str, sentences: list[str]) -> str:
    for sentence in sentences:
        text = text.replace(sentence, ERASED)
    return text if sentences else ERASED


def _without_lines(text: str, sources: list[events.MemorySource]) -> str:
    return "\n".join(line for line in text.split("\n") if not any(source.text in line for source in sources))
