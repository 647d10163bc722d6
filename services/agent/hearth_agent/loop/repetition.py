"""Tells a call that could give a new result from one that only repeats an earlier call."""

from hearth_agent.tools.base import ToolMetadata
from hearth_common.wire.events import ToolResult
from hearth_common.wire.modelmgr import FunctionCall

MAX_REPEAT_WARNINGS = 1


class RepetitionDetector:
    """For one turn."""

    def __init__(self) -> None:
        self._seen_calls: list[FunctionCall] = []
        self._current_results: list[tuple[FunctionCall, ToolResult]] = []
        self._repeat_count = 0

    @property
    def is_stuck(self) -> bool:
        return self._repeat_count > MAX_REPEAT_WARNINGS

    def is_repeat(self, call: FunctionCall) -> bool:
        return any(known == call for known, _ in self._current_results)

    def find_repeat(self, call: FunctionCall) -> ToolResult | None:
        """Return the result of an identical call that still holds, and count the repeat."""
        earlier = next((result for known, result in self._current_results if known == call), None)
        self._repeat_count += earlier is not None
        return earlier

    def record_call(
        self, metadata: ToolMetadata, call: FunctionCall, result: ToolResult, *, has_changed_files: bool
    ) -> None:
        """A new call that works lets failed calls run again, and one with side effects lets all run again.

        The exception is a change to notes, memory or schedules, which would be made twice.
        """
        if call not in self._seen_calls and (result.success or has_changed_files):
            self._current_results = [
                (known, old)
                for known, old in self._current_results
                if (old.change and old.change.kind != "external") or (old.success and metadata.read_only)
            ]
            self._repeat_count = self._repeat_count if metadata.read_only else 0
        self._seen_calls.append(call)
        if not metadata.is_repeatable:
            self._current_results.append((call, result))
