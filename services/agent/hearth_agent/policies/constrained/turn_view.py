"""What the model has called and seen in the running turn or task."""

from contextlib import suppress
from itertools import islice, takewhile

from hearth_agent.receipts import list_calls
from hearth_agent.session import Session
from hearth_agent.shell.named_checks import find_named_check
from hearth_agent.tools.registry import ToolRegistry
from hearth_agent.workspace.text_files import read_text
from hearth_common.errors import HearthError
from hearth_common.tasks import in_thread
from hearth_common.wire.events import MemorySource

MAX_SCANNED_LINES = 10_000
MAX_LINE_CHOICES = 200
MAX_LINE_CHARACTERS = 300


class TurnView:
    """A snapshot, for one step."""

    def __init__(self, session: Session, registry: ToolRegistry) -> None:
        self.transcript = transcript = session.transcript
        self.tools = registry.get_tools(session)
        self.undescribed_tools = registry.get_mcp_tools(session).keys() - transcript.offered
        self.workspace = registry.dependencies.workspace_of(session)
        self.calls = list_calls(transcript.task_log if transcript.task else transcript.turn_log)
        since_change = takewhile(lambda call: not call.has_changed_files, reversed(self.calls))
        self.read_paths = [
            str(call.start.args.get("path")) for call in since_change if call.start.name == "read"
        ]
        """The files that were read since the last change to any file, newest first."""
        self._kb = registry.dependencies.kb.acting_for(transcript.caller)

    def has_called(self, tool_name: str) -> bool:
        return any(call.start.name == tool_name for call in self.calls)

    def count_failures(self, tool_name: str) -> int:
        return sum(call.start.name == tool_name and not call.result.success for call in self.calls)

    def find_check_failure(self) -> str:
        """Return the output of the latest command of this turn or the previous one, if it failed."""
        previous = [
            call
            for call in list_calls(self.transcript.previous_turn_log)
            if call.start.name != "bash" or find_named_check(str(call.start.args.get("command")))
        ]
        for call in reversed([*previous, *self.calls]):
            if call.start.name == "bash" or call.has_changed_files:
                return call.result.output if call.has_failed_command else ""
        return ""

    def list_line_choices(self, text: str) -> list[str]:
        """Return the distinct lines of `text` that are in the prompt, or none if an enum cannot hold them."""
        lines = islice(dict.fromkeys(map(str.strip, text.splitlines())), MAX_SCANNED_LINES)
        prompt = "\n".join(message.content for message in self.transcript.messages)
        seen = [line for line in lines if line and line in prompt]
        is_small = len(seen) <= MAX_LINE_CHOICES and all(len(line) <= MAX_LINE_CHARACTERS for line in seen)
        return seen if is_small else []

    def list_recalled_statements(self) -> list[str]:
        """Return the distinct texts from memory that the prompt quotes, without this chat's replies."""
        replies = {text for role, text in self.transcript.said if role == "assistant"}
        texts = (source.text for source in self.transcript.shown if isinstance(source, MemorySource))
        return [text for text in dict.fromkeys(texts) if text not in replies]

    async def read_file(self, path: str) -> str | None:
        """Return None for a file that is missing, or that only a permitted `read` may open."""
        with suppress(HearthError, OSError):
            if self.workspace.holds(file := self.workspace.locate(path)):
                return await in_thread(read_text, file)
        return None

    async def read_note(self, name: str) -> str:
        with suppress(HearthError):
            return (await self._kb.get_note(await self._kb.find(name))).content
        return ""
