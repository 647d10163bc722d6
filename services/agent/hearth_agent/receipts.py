"""What the events of a turn show that it called and changed."""

from collections.abc import Iterable
from dataclasses import dataclass

from hearth_common.text import clip
from hearth_common.wire import events

SUMMARY_TOKENS = 60
SUBJECT_TOKENS = 30


@dataclass(frozen=True)
class ExecutedCall:
    start: events.ToolStart
    result: events.ToolResult
    changes: list[events.TurnChange]

    @property
    def label(self) -> str:
        """The tool's name and its first text argument."""
        subject = next((value for value in self.start.args.values() if isinstance(value, str)), "")
        return clip(f"{self.start.name} {subject}", SUBJECT_TOKENS)

    @property
    def has_failed_command(self) -> bool:
        """A command ran and failed. Exit codes 126 and 127 mean that it could not be started."""
        return self.result.exit_code not in (None, 0, 126, 127)

    @property
    def has_changed_files(self) -> bool:
        return any(change.kind == "file" for change in self.changes)


def list_calls(log: Iterable[events.Event]) -> list[ExecutedCall]:
    """Return the answered calls in `log`, without those that were not run because they repeated another."""
    calls: list[ExecutedCall] = []
    start, summaries = None, list[str]()
    for event in log:
        match event:
            case events.ToolStart():
                start, summaries = event, []
            case events.FilesChanged():
                summaries.append(clip(f"Changed {', '.join(event.paths)}.", SUMMARY_TOKENS))
            case events.FilesRestored() if event.restored:
                summaries.append(event.summary)
            case events.ToolResult() if start and event.outcome != "repeated":
                changes = [
                    events.TurnChange(kind="file", tool=start.name, summary=text) for text in summaries
                ]
                calls.append(ExecutedCall(start, event, changes or ([event.change] if event.change else [])))
    return calls


def list_changes(log: Iterable[events.Event]) -> list[events.TurnChange]:
    return [change for call in list_calls(log) for change in call.changes]
