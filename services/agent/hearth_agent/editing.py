"""An edited message takes the place of its turn and of all later ones. The log keeps them."""

from bisect import bisect_left

from hearth_agent.schemas import LoggedEvent
from hearth_common.errors import ConflictError
from hearth_common.wire import events

# What happened outside the chat stays true, and can still be undone. A rating names its own turn.
_LASTING = (events.FilesChanged, events.FilesRestored, events.JobFinished, events.ModelSwitched, events.Rated)


def standing(log: list[LoggedEvent]) -> list[LoggedEvent]:
    """Without the turns that have been replaced."""
    kept: list[LoggedEvent] = []
    for logged in log:
        if isinstance(logged.event, events.UserMessage) and logged.event.replaces:
            start = bisect_left(kept, logged.event.replaces, key=lambda each: each.id)
            kept[start:] = [each for each in kept[start:] if isinstance(each.event, _LASTING)]
        kept.append(logged)
    return kept


def message_of(log: list[LoggedEvent], event_id: int) -> events.UserMessage:
    for logged in standing(log):
        if logged.id == event_id and isinstance(logged.event, events.UserMessage):
            return logged.event
    raise ConflictError(f"Event {event_id} is not a message of yours, or has been replaced. Reload the chat.")
