"""Event sequences for client tests, and their import as a session."""

import json
from collections.abc import Iterable
from typing import Any

from hearth_common.wire import events
from hearth_common.wire.modelmgr import FunctionCall, ToolCall
from tests.support.hearth import Hearth

FALSE_CLAIM = "I added eggs to your list."
CORRECTION = "Nothing was changed."


def build_reply(text: str) -> list[events.Event]:
    return [
        events.IterationStart(iteration=1),
        events.TextDelta(content=text),
        events.AssistantMessage(content=text),
    ]


def build_call(
    name: str, arguments: dict[str, Any], outcome: events.ToolOutcome = "success"
) -> list[events.Event]:
    call = ToolCall(id=name, function=FunctionCall(name=name, arguments=arguments))
    return [
        events.AssistantMessage(content="", tool_calls=[call]),
        events.ToolStart(call_id=name, name=name, args=arguments),
        events.ToolResult(
            call_id=name, name=name, success=outcome == "success", outcome=outcome, output="Output."
        ),
    ]


def build_turn(*body: events.Event, **completed_fields: Any) -> list[events.Event]:
    return [
        events.UserMessage(content="Put eggs on my list", origin="typed"),
        *body,
        events.Completed(reason="stop", stats=events.TurnStats(), **completed_fields),
    ]


def build_corrected_turn(*earlier_events: events.Event) -> list[events.Event]:
    return build_turn(
        *earlier_events,
        *build_reply(FALSE_CLAIM),
        events.TextDelta(content=CORRECTION),
        events.AssistantMessage(content=CORRECTION, is_correction=True),
        corrected=True,
    )


def build_task_turn() -> list[events.Event]:
    return build_turn(
        *build_call("list_tasks", {}),
        *build_call("edit_note", {"new": "oat milk", "old": "milk", "note": "Shopping"}),
        *build_call("reschedule_task", {"when": "Friday", "which": "rent"}),
        *build_call("set_reminder", {"when": "soon", "text": "buy eggs"}, "needs_input"),
        *build_reply("When?"),
    )


def import_session(hearth: Hearth, log: Iterable[events.Event]) -> str:
    """Return the id of a new session with the events in `log`."""
    started = events.SessionStarted(system="", tools=[], max_iterations=25)
    lines = [
        {"id": event_id, "at": "2026-01-01T12:00:00Z", "event": event.model_dump(mode="json")}
        for event_id, event in enumerate([started, *log], start=1)
    ]
    content = "\n".join(map(json.dumps, [{"format": "hearth-session", "version": 1}, *lines]))
    return (
        hearth.http.post("/v1/agent/sessions/import", content=content).raise_for_status().json()["session_id"]
    )
