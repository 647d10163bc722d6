"""The events of a session's log. The prompt, the history and the SSE stream all derive from them.

They are stored as written here, so a change to one needs a default for old rows or a migration.
"""

from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, Field, TypeAdapter, model_validator

from hearth_common.callers import Grant
from hearth_common.wire.base import Wire
from hearth_common.wire.jobs import JobDetail
from hearth_common.wire.kb import Receipt
from hearth_common.wire.modelmgr import Role, SpecialistName, ToolCall

Origin = Literal["typed", "spoken", "pasted", "piped", "scheduled", "client"]
PermissionScope = Literal["once", "session", "always"]
Rating = Literal["good", "bad"]
Reason = Literal["stop", "length", "cancelled", "max_iterations", "no_progress", "plan_stopped"]
ToolOutcome = Literal[
    "success", "failed", "denied", "invalid_arguments", "needs_input", "repeated", "interrupted"
]
ChangeKind = Literal["note", "memory", "file", "schedule", "job", "external"]


class MemorySource(Wire):
    kind: Literal["memory"] = "memory"
    memory_id: int
    text: str
    at: AwareDatetime


class NoteSource(Wire):
    kind: Literal["note"] = "note"
    path: str
    section_id: str
    heading: str
    url: str | None = None
    version: str | None = None
    """Of the note, if the model was given the section's text."""


Source = Annotated[MemorySource | NoteSource, Field(discriminator="kind")]


class MemoryReceipt(Wire):
    action: Literal["remembered", "forgot", "restored"]
    facts: list[int]
    """Restoring any one that was forgotten brings back all of them."""


class TurnChange(Wire):
    """The receipt for one change that a tool call made."""

    kind: ChangeKind
    """`external` is a command or an MCP tool whose effect Hearth cannot observe."""
    tool: str
    summary: str


class Attachment(Wire):
    name: str
    number: int
    """Under which the session stores it."""
    text: str | None = None
    """What the model was given of it. None for an image."""


class PlanStep(Wire):
    text: str
    status: Literal["pending", "in_progress", "done", "failed", "cancelled"] = "pending"
    specialist: SpecialistName | None = None
    """None if the chat's own loop does it."""
    details: str = ""
    """What shows that it is done, or what went wrong."""
    output: str = ""
    """What later tasks are told of it. If it was cut off, the calls that it had made."""


class TurnStats(Wire):
    model: str = ""
    iterations: int = 0
    output_tokens: int = 0
    output_ms: int = 0
    """How long the model took to write them."""
    context_tokens: int = 0
    """How much of the window the chat fills, as Ollama counted it."""
    context_length: int = 0
    first_text_ms: int | None = None
    duration_ms: int = 0


class SessionStarted(Wire):
    """Fixes the start of the prompt for the whole session, through upgrades too."""

    type: Literal["session_started"] = "session_started"
    system: str
    tools: list[dict[str, Any]]
    max_iterations: int
    client: Grant | None = None
    working_dir: str | None = None
    """None for the workspace."""
    yolo: bool = False
    skills: bool = True
    skills_paths: list[str] = []
    mcp: bool = True
    agents_md: list[str] = []
    """The files that are in `system`."""
    pinned: list[MemorySource] = []
    """The facts that are in `system`."""
    private: bool = False
    """One of them derives from a private note."""
    notices: list[str] = []
    """What was left out of either."""
    described_tools: list[str] = []
    """The tools outside `tools` that the description of `use_tool` names."""


class UserMessage(Wire):
    type: Literal["user_message"] = "user_message"
    content: str
    origin: Origin
    attachments: list[Attachment] = []
    replaces: int | None = None
    """The id of an earlier one. That turn and those after it are no longer in the prompt."""
    shortcut: bool = False
    """Code answers it."""

    @property
    def is_remembered(self) -> bool:
        """With its replies. Both kinds that are not would come again and again."""
        return not self.shortcut and self.origin != "scheduled"


class Context(Wire):
    """What went to the model around the user's words, as sent."""

    type: Literal["context"] = "context"
    before: str = ""
    after: str = ""
    sources: list[Source] = []
    clock: AwareDatetime | None = None
    """The time that the model was told, if it was."""
    notices: list[str] = []
    """What was left out, and why."""
    private: bool = False
    """It shows something of a private note."""
    offered: list[str] = []
    """The further tools and the skills that it describes."""
    topics: list[str] = []
    """What else it describes that a chat is told only once, such as the working directory."""


class IterationStart(Wire):
    type: Literal["iteration_start"] = "iteration_start"
    iteration: int


class Status(Wire):
    type: Literal["status"] = "status"
    message: str


class ReasoningDelta(Wire):
    type: Literal["reasoning_delta"] = "reasoning_delta"
    content: str


class TextDelta(Wire):
    type: Literal["text_delta"] = "text_delta"
    content: str


class ReplyDiscarded(Wire):
    """The model's stream broke and will be tried again. The deltas of this reply are void."""

    type: Literal["reply_discarded"] = "reply_discarded"
    message: str


class AssistantMessage(Wire):
    """One whole reply of the model. It stands for the deltas before it."""

    type: Literal["assistant_message"] = "assistant_message"
    content: str
    reasoning: str = ""
    tool_calls: list[ToolCall] = []
    is_correction: bool = False
    """Hearth wrote it, because the reply before it claims an action that has no receipt."""


class ToolStart(Wire):
    type: Literal["tool_start"] = "tool_start"
    call_id: str | None
    name: str
    args: dict[str, Any]
    task: int | None = None
    """The place of the plan's step that is under way."""


class ToolOutput(Wire):
    """More of what the running command has printed. The `tool_result` stands for all of it."""

    type: Literal["tool_output"] = "tool_output"
    content: str


class PermissionRequired(Wire):
    type: Literal["permission_required"] = "permission_required"
    request_id: str
    tool: str
    details: str
    """The command, the diff, the path or the address."""
    dangerous: bool
    warnings: list[str] = []
    subjects: list[str] = []
    """What an answer for the session, or for always, would apply to."""


class PermissionResolved(Wire):
    type: Literal["permission_resolved"] = "permission_resolved"
    request_id: str
    allowed: bool
    scope: PermissionScope = "once"


class PlanUpdated(Wire):
    type: Literal["plan_updated"] = "plan_updated"
    steps: list[PlanStep]
    text: str = ""
    """The request, if specialists carry out the steps."""


class TaskStarted(Wire):
    """Until `task_ended`, events belong to a specialist's own prompt, and not to the chat's."""

    type: Literal["task_started"] = "task_started"
    task: int
    specialist: SpecialistName
    instructions: str
    tools: list[dict[str, Any]]
    allowed: list[str] | None
    """The tools that it may call. None for all of the session's."""
    content: str
    """What it is told of the plan."""
    text: str


class TaskEnded(Wire):
    type: Literal["task_ended"] = "task_ended"
    content: str
    """What the chat's prompt keeps of the task."""


class FilesChanged(Wire):
    type: Literal["files_changed"] = "files_changed"
    turn: int
    """The id of the turn's `user_message`. An undo takes it."""
    paths: list[str]
    """The first 50."""
    total: int


class FilesRestored(Wire):
    type: Literal["files_restored"] = "files_restored"
    turn: int
    summary: str
    restored: list[str]
    kept: list[str]
    """Left as they are, because they have changed since or there is no copy. Of each list, the first 50."""
    redo: int
    """As the `turn` of an undo, it takes this one back."""


class ToolResult(Wire):
    type: Literal["tool_result"] = "tool_result"
    call_id: str | None
    name: str
    success: bool
    outcome: ToolOutcome
    output: str
    duration_ms: int = 0
    exit_code: int | None = None
    """Of a command that ran to its end."""
    change: TurnChange | None = None
    """Changes to files are reported by `files_changed` instead."""
    untrusted: bool = False
    """`output` was written by a third party, so it may hold a prompt injection."""
    sources: list[Source] = []
    receipt: Receipt | None = None
    """Set only when the vault was really changed."""
    memory: MemoryReceipt | None = None
    """Likewise for memory."""
    job: str | None = None
    """A job that it started. A `job_finished` event follows."""
    private: bool = False
    cue: str = ""
    """Follows the output in the prompt, as a message of its own."""
    quoted: bool = False
    """The prompt has no call for it, only the output and the cue as one message."""
    diff: str | None = None
    image: int | None = None
    """The number under which the session stores an image that the model was shown."""

    @model_validator(mode="before")
    @classmethod
    def _upgrade_stored_row(cls, row: Any) -> Any:
        """Derive the fields that agent.db format 8 was first written without."""
        if not isinstance(row, dict) or "outcome" in row:
            return row
        is_from_web = row.get("name") in ("web_fetch", "web_search", "read_page")
        return row | (
            {"outcome": "success", "untrusted": is_from_web} if row.get("success") else {"outcome": "failed"}
        )


class ModelSwitched(Wire):
    type: Literal["model_switched"] = "model_switched"
    role: Role
    model: str


class JobFinished(Wire):
    """Comes between turns."""

    type: Literal["job_finished"] = "job_finished"
    job: JobDetail


class Rated(Wire):
    """Comes between turns, and takes the place of that turn's earlier one."""

    type: Literal["rated"] = "rated"
    turn: int
    """The id of its `user_message`."""
    rating: Rating | None
    content: str = ""
    """What the reply should have been."""


class CompactionCompleted(Wire):
    """From here on, the prompt has this summary in place of the last one and of its oldest turns."""

    type: Literal["compaction_completed"] = "compaction_completed"
    summary: str
    turns: int
    trimmed: dict[int, int] = {}
    """With no turns: messages of the running turn, by their place in it, and the tokens left of each."""


class Completed(Wire):
    type: Literal["completed"] = "completed"
    reason: Reason
    stats: TurnStats
    changes: list[TurnChange] = []
    """The turn's receipts. Empty if nothing changed."""
    corrected: bool = False
    """The reply claimed an action that has no receipt, and Hearth added a correction."""


class Failed(Wire):
    type: Literal["error"] = "error"
    code: str
    message: str


Event = Annotated[
    SessionStarted
    | UserMessage
    | Context
    | IterationStart
    | Status
    | ReasoningDelta
    | TextDelta
    | ReplyDiscarded
    | AssistantMessage
    | ToolStart
    | ToolOutput
    | PermissionRequired
    | PermissionResolved
    | PlanUpdated
    | TaskStarted
    | TaskEnded
    | FilesChanged
    | FilesRestored
    | ToolResult
    | ModelSwitched
    | JobFinished
    | Rated
    | CompactionCompleted
    | Completed
    | Failed,
    Field(discriminator="type"),
]
EVENT: TypeAdapter[Event] = TypeAdapter(Event)
