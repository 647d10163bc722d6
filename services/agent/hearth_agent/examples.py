"""A chat as an example for fine-tuning, in the chat format that TRL and mlx-lm read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from hearth_agent.editing import standing
from hearth_agent.schemas import LoggedEvent
from hearth_agent.transcript import Transcript
from hearth_common.clients import KbClient
from hearth_common.echoes import ERASED
from hearth_common.wire import events
from hearth_common.wire.modelmgr import ChatMessage

Json = dict[str, Any]


@dataclass(frozen=True)
class Notes:
    """As they are now: a note may have become private since a chat read it."""

    public: set[str]
    private: set[str]

    def show_in(self, event: events.Event) -> bool:
        """Whether it may hold something of a note that is private, or that is gone and may have been."""
        if not isinstance(event, events.Context | events.ToolResult):
            return False
        paths = {source.path for source in event.sources if isinstance(source, events.NoteSource)}
        if isinstance(event, events.ToolResult):
            paths |= {event.receipt.path} if event.receipt else set()
            paths |= {path for path in self.private if path[: -len(".md")] in event.output}
        return event.private or not paths <= self.public


async def notes_of(kb: KbClient) -> Notes:
    notes, cursor = Notes(set(), set()), "0"
    while cursor:
        page = await kb.notes(int(cursor), "", "")
        for note in page.items:
            (notes.private if note.private else notes.public).add(note.path)
        cursor = page.next_cursor or ""
    return notes


def example_of(log: list[LoggedEvent], notes: Notes, *, whole: bool) -> Json | None:
    """Unless `whole`, it ends with the last reply that was rated good or corrected."""
    log = standing(log)
    started = log[0].event
    assert isinstance(started, events.SessionStarted)
    if started.private:
        return None
    ratings = {each.event.turn: each.event for each in log if isinstance(each.event, events.Rated)}
    messages, length = [ChatMessage(role="system", content=started.system)], 0
    for turn_id, turn in _turns(log):
        if any(map(notes.show_in, turn)):
            break  # every later reply may draw on it
        rating = ratings.get(turn_id)
        if said := _messages_of(turn, rating):
            messages += said
            length = len(messages) if whole or (rating and rating.rating) else length
    example = {"messages": list(map(_in_chat_format, messages[:length])), "tools": started.tools}
    return example if length else None


def _turns(log: Sequence[LoggedEvent]) -> Iterator[tuple[int, list[events.Event]]]:
    starts = [place for place, each in enumerate(log) if isinstance(each.event, events.UserMessage)]
    for first, last in pairwise([*starts, len(log)]):
        yield log[first].id, [each.event for each in log[first:last]]


def _messages_of(turn: list[events.Event], rating: events.Rated | None) -> list[ChatMessage]:
    """As the model had them. None for a turn that is nothing to learn from."""
    correction = rating.content if rating else ""
    transcript = Transcript(lambda _: "an image")
    for event in turn:
        if not isinstance(event, events.CompactionCompleted | events.Failed):
            transcript.apply(event)
    messages = transcript.messages
    is_finished = any(isinstance(event, events.Completed) and event.reason == "stop" for event in turn)
    is_models_own = not any(
        isinstance(event, events.TaskStarted) or (isinstance(event, events.UserMessage) and event.shortcut)
        for event in turn
    )
    if correction:
        kept = messages[:-1] if is_finished and is_models_own else messages[:1]
        messages = [*kept, ChatMessage(role="assistant", content=correction)]
    elif not (is_finished and is_models_own) or (rating and rating.rating == "bad"):
        return []
    is_incomplete = any(each.images or ERASED in each.model_dump_json() for each in messages)
    return [] if is_incomplete or messages[-1].role != "assistant" else messages


def _in_chat_format(message: ChatMessage) -> Json:
    fields: Json = {"role": message.role, "content": message.content}
    if message.tool_calls:
        fields["tool_calls"] = [
            {
                "type": "function",
                "function": {"name": call.function.name, "arguments": call.function.arguments},
            }
            for call in message.tool_calls
        ]
    return fields | ({"name": message.tool_name} if message.tool_name else {})
