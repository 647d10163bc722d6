"""What a session's events add up to: the prompt, and what the model has been shown.

Applying an event only ever adds to the end of the prompt. That is what keeps Ollama's cache.
Compaction, and a turn that overflowed the window, are the exceptions.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Any, assert_never

from hearth_agent.message_sizes import trim
from hearth_agent.prompts import PROMPTS
from hearth_agent.receipts import list_calls
from hearth_common.callers import Caller
from hearth_common.text import clip
from hearth_common.wire import events
from hearth_common.wire.modelmgr import (
    CONTEXT_OVERFLOW,
    ChatMessage,
    ChatRequest,
    FunctionCall,
    Role,
    ToolCall,
)

QUESTION_TOKENS = 60


@dataclass
class TurnStart:
    words: str
    messages: int
    shown: int
    """How many of each came before it."""
    clock: datetime | None


class Transcript:
    def __init__(self, image: Callable[[int], str]) -> None:
        """`image` gives a stored one, by its number."""
        self._image = image
        self._images_to_show: list[str] = []
        self.messages: list[ChatMessage] = []
        self.started = events.SessionStarted(system="", tools=[], max_iterations=0)
        self.offered: set[str] = set()
        """The further tools and the skills that the prompt describes."""
        self.file_changes = 0
        self.changing_calls: list[FunctionCall] = []
        """The calls of finished turns that have a receipt."""
        self.changed_turns: list[int] = []
        """The turns whose changes to files have not been taken back."""
        self.undoes_last_change = "undo_note_change"
        """The tool that "undo that" means."""
        self.forgotten: list[int] = []
        """A fact for each forgetting that has not been taken back."""
        self.just_forgot = False
        self.last_file: str | None = None
        """That the turn before worked on."""
        self.role: Role = "chat"
        self.news: list[str] = []
        """How jobs ended, until the model has been told."""
        self.caller = Caller(assistant=True)
        """As whom the model acts."""
        self.said: list[tuple[str, str]] = []
        """The user's own words and the replies, each with its role."""
        self.last_words = ""
        self.origin: events.Origin = "typed"
        self.is_remembered = True
        self.has_untrusted_content = False
        self.plan: events.PlanUpdated | None = None
        self.is_planning = False
        """Specialists carry out the running turn."""
        self.task: events.TaskStarted | None = None
        self.task_log: list[events.Event] = []
        self.previous_turn_log: list[events.Event] = []
        self.turn_log: list[events.Event] = []
        """The events of the latest turn, without deltas."""
        self._chat: Transcript | None = None
        """As it was when the task began. Meanwhile the prompt here is the specialist's."""
        self.unscheduled: dict[str, Any] | None = None
        """The arguments of a `schedule_task` that the turn before asked a question about."""
        self._scheduling: dict[str, Any] | None = None
        self.has_attachments = False
        self.saw_private = False
        self.undoable: list[int] = []
        """The changes that the model has made to the vault and not taken back."""
        self.shown: list[events.Source] = []
        self.clock: datetime | None = None
        self.chatting = False
        """The last turn was answered without tools."""
        self.reply = ""
        self.reasoning = ""
        """With `reply`, what has streamed of a reply that is not finished."""
        self.unanswered_calls: list[ToolCall] = []
        self.starts: list[TurnStart] = []
        """Of the turns that are in the prompt."""
        self.summary = ""
        self.window = 0
        self.filled = 0
        """Tokens, as Ollama last counted them. 0 if that is out of date."""

    @property
    def question(self) -> str:
        """The opening of the user's message. After a long output, a small model needs to see it again."""
        return clip(self.last_words, QUESTION_TOKENS)

    @property
    def listed(self) -> set[str]:
        """The tools in the fixed list."""
        return {each["function"]["name"] for each in self.started.tools}

    def turns(self) -> list[list[ChatMessage]]:
        bounds = [*(start.messages for start in self.starts), len(self.messages)]
        return [self.messages[first:last] for first, last in pairwise(bounds)]

    def request(self, *more: ChatMessage) -> ChatRequest:
        messages = [*self.messages, *more]
        return ChatRequest(model=self.answering_role, messages=messages, tools=self.started.tools)

    @property
    def answering_role(self) -> Role:
        return self.role_for(self.task.specialist if self.task else role_of(self.origin))

    def role_for(self, usual: Role) -> Role:
        """A model that the owner has chosen for this chat does everything in it."""
        return usual if self.role == "chat" else self.role

    def may_use(self, tool: str) -> bool:
        return self.task is None or self.task.allowed is None or tool in self.task.allowed

    @property
    def current_step(self) -> int | None:
        steps = self.plan.steps if self.plan else []
        return next((place for place, step in enumerate(steps) if step.status == "in_progress"), None)

    @property
    def unfinished_plan(self) -> events.PlanUpdated | None:
        plan = self.plan
        return plan if plan and plan.text and any(step.status != "done" for step in plan.steps) else None

    def leave_task(self) -> None:
        """What the task did to files, notes and memory stays known."""
        if chat := self._chat:
            self.messages, self.starts, self.started = chat.messages, chat.starts, chat.started
            self.shown, self.offered, self.summary, self.clock = (
                chat.shown,
                chat.offered,
                chat.summary,
                chat.clock,
            )
            self.last_words, self.chatting = chat.last_words, False
        self._chat, self.task, self.task_log = None, None, []

    def _enter_task(self, task: events.TaskStarted) -> None:
        self.leave_task()
        self._chat, self.task = copy(self), task
        self.started = self.started.model_copy(update={"tools": task.tools})
        self.messages = [ChatMessage(role="system", content=f"{self.started.system}\n\n{task.instructions}")]
        self.starts = [TurnStart(task.text, len(self.messages), 0, None)]
        self.messages.append(ChatMessage(role="user", content=f"{task.content}\n\n{task.text}".strip()))
        self.shown, self.offered, self.summary, self.clock = [], set(), "", None
        self.last_words, self.chatting, self.has_attachments = task.text, False, False

    def apply(self, event: events.Event) -> None:
        if isinstance(event, events.Completed | events.Failed):
            self._drop_loose_ends()
            self.leave_task()
            changing = (call.start for call in list_calls(self.turn_log) if call.changes)
            self.changing_calls += [FunctionCall(name=start.name, arguments=start.args) for start in changing]
            self.plan = self.plan if self.unfinished_plan else None
        elif isinstance(event, events.UserMessage):
            self.previous_turn_log, self.turn_log = self.turn_log, []
        elif not isinstance(event, events.TextDelta | events.ReasoningDelta | events.ToolOutput):
            self.turn_log.append(event)
            if self.task:
                self.task_log.append(event)
        match event:
            case events.SessionStarted():
                self.messages.append(ChatMessage(role="system", content=event.system))
                self.started = event
                self.caller.client, self.saw_private = event.client, event.private
            case events.UserMessage():
                self.starts.append(TurnStart(event.content, len(self.messages), len(self.shown), self.clock))
                self.messages.append(self._with_attachments(event))
                self.said.append(("user", event.content))
                self.last_words, self.has_attachments = event.content, bool(event.attachments)
                self.just_forgot, self.origin = False, event.origin
                self.is_remembered, self.is_planning = event.is_remembered, False
                self.unscheduled, self._scheduling = self._scheduling, None
            case events.PlanUpdated():
                self.plan, self.is_planning = event, bool(event.text)
            case events.TaskStarted():
                self._enter_task(event)
            case events.TaskEnded():
                self.leave_task()
                self.messages.append(ChatMessage(role="assistant", content=event.content))
            case events.Context():
                self.messages[-1].content = with_context(self.messages[-1].content, event).content
                self.offered.update(event.offered, event.topics)
                self.shown += event.sources
                self.saw_private |= event.private
                self.news = []
                self.clock = event.clock or self.clock
            case events.TextDelta():
                self.reply += event.content
            case events.ReasoningDelta():
                self.reasoning += event.content
            case events.ReplyDiscarded():
                self.reply = self.reasoning = ""
            case events.AssistantMessage():
                self._add_reply(event)
            case events.ToolStart():
                self._scheduling = event.args if event.name == "schedule_task" else None
                if event.name in ("read", "write", "edit", "append") and isinstance(
                    event.args.get("path"), str
                ):
                    self.last_file = event.args["path"]
            case events.ToolResult():
                self._add_result(event)
            case events.FilesChanged():
                self.changed_turns = [
                    *(turn for turn in self.changed_turns if turn != event.turn),
                    event.turn,
                ]
                self.undoes_last_change = "undo_file_changes"
                self.file_changes += 1
            case events.FilesRestored():
                self.changed_turns = [turn for turn in self.changed_turns if turn != event.turn]
                self.news += [] if self.unanswered_calls else [event.summary]
            case events.ModelSwitched():
                self.role, self.origin = event.role, "typed"
            case events.JobFinished():
                self.news.append(event.job.message or f"Refining {event.job.path} was {event.job.status}.")
                self.undoable += [event.job.change] if event.job.change else []
            case events.Failed(code=code) if code == CONTEXT_OVERFLOW:
                # The model never read this turn to its end, and keeping it would make every later one fail.
                start = self.starts.pop()
                self.clock, self.offered = start.clock, set()
                del self.messages[start.messages :], self.shown[start.shown :]
            case events.CompactionCompleted(turns=0):
                for place, tokens in event.trimmed.items():
                    trim(self.messages[self.starts[-1].messages + place], tokens)
            case events.CompactionCompleted():
                self._compact(event)
            case events.Completed(stats=stats) if stats.context_tokens and not self.is_planning:
                self.window, self.filled = stats.context_length, stats.context_tokens
            case (
                events.IterationStart()
                | events.Status()
                | events.Rated()
                | events.ToolOutput()
                | events.PermissionRequired()
                | events.PermissionResolved()
                | events.Completed()
                | events.Failed()
            ):
                pass
            case _:
                assert_never(event)

    def _drop_loose_ends(self) -> None:
        """A turn has some only if its last events could not be stored."""
        self.reply = self.reasoning = ""
        for call in list(self.unanswered_calls):
            self._add_result(stopped(call))

    def _compact(self, event: events.CompactionCompleted) -> None:
        end = TurnStart("", len(self.messages), len(self.shown), None)
        first_kept = [*self.starts, end][event.turns]
        messages, shown = first_kept.messages, first_kept.shown
        recap = [
            ChatMessage(role="user", content=PROMPTS.recap.format(summary=event.summary)),
            ChatMessage(role="assistant", content=PROMPTS.recap_reply),
        ]
        self.messages[1:messages] = recap
        del self.shown[:shown], self.starts[: event.turns]
        for start in self.starts:
            start.messages += 1 + len(recap) - messages
            start.shown -= shown
        self.summary, self.filled, self.clock, self.offered = event.summary, 0, None, set()

    def _with_attachments(self, event: events.UserMessage) -> ChatMessage:
        texts = [
            PROMPTS.attached.format(name=each.name, text=each.text) for each in event.attachments if each.text
        ]
        images = [self._image(each.number) for each in event.attachments if each.text is None]
        return ChatMessage(role="user", content="\n\n".join([*texts, event.content]), images=images or None)

    def _add_result(self, event: events.ToolResult) -> None:
        self.unanswered_calls.pop(0)
        self.has_untrusted_content |= event.untrusted
        if event.outcome != "needs_input":
            self._scheduling = None
        self.shown += event.sources
        self.saw_private |= event.private
        if event.receipt and event.receipt.change:
            self.undoes_last_change = "undo_note_change"
            self.undoable = (
                self.undoable[:-1] if event.receipt.undoes else [*self.undoable, event.receipt.change]
            )
        if event.memory and event.memory.action == "forgot":
            self.forgotten.append(event.memory.facts[0])
            self.undoes_last_change, self.just_forgot = "undo_forget", True
        elif event.memory and event.memory.action == "restored":
            del self.forgotten[-1:]
        self._show_result(event)

    def _show_result(self, event: events.ToolResult) -> None:
        words = event.cue or PROMPTS.image
        if event.quoted:
            # The call is left out of the prompt. Stored chats also have sections that a search led to.
            del self.messages[-3 if self.messages[-2].tool_name == "search_knowledge" else -1 :]
            words = f"{event.output}\n\n{words}"
        else:
            self.messages.append(
                ChatMessage(
                    role="tool", content=event.output, tool_name=event.name, tool_call_id=event.call_id
                )
            )
        self._images_to_show += [self._image(event.image)] if event.image else []
        # Not every template shows a tool's images.
        if (self._images_to_show or event.cue or event.quoted) and not self.unanswered_calls:
            self.messages.append(ChatMessage(role="user", content=words, images=self._images_to_show or None))
            self._images_to_show = []

    def _add_reply(self, event: events.AssistantMessage) -> None:
        if event.content.strip():
            self.said.append(("assistant", event.content))
        self.chatting = (
            bool(self.starts) and len(self.messages) == self.starts[-1].messages + 1 and not event.tool_calls
        )
        self.last_file = None if self.chatting else self.last_file
        self.reply = self.reasoning = ""
        self.unanswered_calls = list(event.tool_calls)
        self.messages.append(
            ChatMessage(
                # Shown a correction as its own words, the model writes such notes itself.
                role="user" if event.is_correction else "assistant",
                content=event.content,
                thinking=event.reasoning or None,
                tool_calls=event.tool_calls or None,
            )
        )


def stopped(call: ToolCall) -> events.ToolResult:
    return events.ToolResult(
        call_id=call.id, name=call.function.name, success=False, outcome="interrupted", output="Stopped."
    )


def role_of(origin: events.Origin) -> Role:
    return "voice" if origin == "spoken" else "chat"


def with_context(words: str, context: events.Context) -> ChatMessage:
    return ChatMessage(role="user", content=f"{context.before}{words}{context.after}")
