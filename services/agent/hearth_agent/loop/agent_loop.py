"""The tool loop: ask the model, run what it calls, and ask again until it answers."""

from functools import partial
from typing import Any

from hearth_agent.context.compaction import Compactor
from hearth_agent.loop.model_caller import ModelCaller, ModelReply
from hearth_agent.loop.policy import Step, TurnPolicy
from hearth_agent.loop.repetition import RepetitionDetector
from hearth_agent.loop.review import ReplyReviewer
from hearth_agent.message_sizes import size_of
from hearth_agent.prompts import PROMPTS
from hearth_agent.session import Session
from hearth_agent.tools.base import Tool, ToolMetadata
from hearth_agent.tools.executor import ToolExecutor
from hearth_agent.tools.registry import ToolRegistry
from hearth_common.wire import events
from hearth_common.wire.modelmgr import FunctionCall, ToolCall

REPLY_TOKENS = 512  # of the context window, kept free for the answer after a tool's output
MIN_REMAINING_TOKENS = 300
DEFAULT_CONTEXT_LENGTH = 8192


class AgentLoop:
    """One turn. All that it does is appended to the session, and its prompt is read back from there."""

    def __init__(self, session: Session, registry: ToolRegistry, compactor: Compactor) -> None:
        self._session = session
        self._transcript = session.transcript
        self._registry = registry
        self._compactor = compactor
        self._executor = ToolExecutor(registry)
        self._repetition = RepetitionDetector()
        self._retry_schemas: list[dict[str, Any]] = []
        """The schema of a tool that has just been called with invalid arguments."""
        self._is_running_tool = self._must_act = False
        self.model = ModelCaller(
            session, registry.dependencies.models, compactor, partial(registry.has_tool, session=session)
        )
        self._reviewer = ReplyReviewer(session, self.model, partial(registry.get_tools, session))

    @property
    def needs_model(self) -> bool:
        return not self._is_running_tool and self._transcript.origin != "scheduled"

    def get_stats(self) -> events.TurnStats:
        return self.model.stats.model_copy(update={"duration_ms": self.model.elapsed_ms})

    async def run(self, policy: TurnPolicy, options: dict[str, Any] | None = None) -> events.Reason:
        """A plan runs it once for each task. The tasks share the turn's `max_iterations`."""
        self._repetition, self._retry_schemas = RepetitionDetector(), []
        self.model.options, self.model.render_request = options or {}, policy.render_request
        self.model.expects_text_calls = policy.writes_calls_as_text
        while self.model.stats.iterations < self._transcript.started.max_iterations:
            step = await self._get_next_step(policy)
            if step.text:
                self.emit_reply(step.text)
                return "stop"
            reply = ModelReply(step.calls, was_forced=True)
            if not step.calls:
                reply = await self._generate_reply(step, policy)
            calls, correction = step.calls or await self._resolve_calls(reply.calls, policy), ""
            if not (calls or reply.is_truncated or self._transcript.task):
                calls, correction = await self._review_reply(policy)
            text, reasoning = self._transcript.reply, self._transcript.reasoning
            if text or not correction:
                self._session.append(
                    events.AssistantMessage(content=text, reasoning=reasoning, tool_calls=calls)
                )
            if correction:
                self.emit_reply(correction, is_correction=True)
            if not calls:
                return "length" if reply.is_truncated else "stop"
            await self._run_calls(calls, policy, was_forced=reply.was_forced, is_inlined=step.is_inlined)
            if self._repetition.is_stuck:
                return "no_progress"
        return "max_iterations"

    def emit_reply(self, text: str, *, is_correction: bool = False) -> None:
        """Append a reply that code has written."""
        message = events.AssistantMessage(content=text, is_correction=is_correction)
        self.model.emit_events([events.TextDelta(content=text), message])

    async def call_tool(self, tool: Tool, /, **arguments: Any) -> events.ToolResult:
        """Run a call that code has decided on. It is logged and authorized like the model's."""
        call = ToolCall(function=FunctionCall(name=tool.name, arguments=arguments))
        self._session.append(events.AssistantMessage(content="", tool_calls=[call]))
        self._emit_tool_start(call)
        self._is_running_tool = True
        length = DEFAULT_CONTEXT_LENGTH
        self._session.append(
            result := await self._executor.execute_call(tool, call, self._session, length, length)
        )
        self._is_running_tool = False
        return result

    async def _get_next_step(self, policy: TurnPolicy) -> Step:
        if self._retry_schemas:
            return Step(forced_schemas=self._retry_schemas)
        step = await policy.before_model_call(self.model, must_act=self._must_act)
        if step.is_answer and not self._transcript.task and (check := self._reviewer.get_check_call()):
            return Step([check])
        return step

    async def _generate_reply(self, step: Step, policy: TurnPolicy) -> ModelReply:
        reply = await self.model.generate_reply(
            step.forced_schemas, policy.build_fallback_schemas, step.prompt
        )
        if (
            reply.calls
            and not reply.was_forced
            and (schemas := await policy.build_retry_schemas(reply.calls))
        ):
            if self._transcript.reply:
                self._session.append(events.ReplyDiscarded(message="Doing it now."))
            return await self.model.generate_reply(schemas, policy.build_fallback_schemas)
        return reply

    async def _review_reply(self, policy: TurnPolicy) -> tuple[list[ToolCall], str]:
        """Return the calls that replace the streamed reply, or else the correction that it needs, if any."""
        if check := self._reviewer.get_check_call():
            self._session.append(events.ReplyDiscarded(message="Checking the change first."))
            return [check], ""
        if not await self._reviewer.has_false_claim(policy):
            # Patterns miss claims, and such a model reports a failure as a success too often to rely on them.
            needs_correction = self._reviewer.has_unfinished_action(policy.picked_tools)
            return [], self._reviewer.build_correction() if needs_correction else ""
        calls = await self._reviewer.recover_action(await policy.build_fallback_schemas())
        calls = await self._resolve_calls(calls, policy)
        if not calls or self._repetition.is_repeat(calls[0].function):
            return [], self._reviewer.build_correction()
        if self._reviewer.is_done_earlier(calls[0]):  # the claim may be about that turn
            return [], self._reviewer.build_correction() if self._reviewer.may_be_requested(calls[0]) else ""
        self._session.append(events.ReplyDiscarded(message="That had not been done. Doing it now."))
        return calls, ""

    async def _resolve_calls(self, calls: list[ToolCall], policy: TurnPolicy) -> list[ToolCall]:
        return [
            ToolCall(id=call.id, function=function)
            for call in calls
            if (function := await policy.resolve_call(call.function, self.model))
        ]

    async def _run_calls(
        self, calls: list[ToolCall], policy: TurnPolicy, *, was_forced: bool, is_inlined: bool
    ) -> None:
        was_retry, self._retry_schemas = bool(self._retry_schemas), []
        transcript, stats = self._transcript, self.model.stats
        context_length = stats.context_length or transcript.window or DEFAULT_CONTEXT_LENGTH
        overhead_tokens = (stats.context_tokens or transcript.filled) - size_of(transcript.messages)

        def count_remaining_tokens() -> int:
            return context_length - overhead_tokens - size_of(transcript.messages) - REPLY_TOKENS

        for written in calls:
            if count_remaining_tokens() < MIN_REMAINING_TOKENS:
                await self._compactor.make_room(self._session, context_length, overflowed=False)
            self._is_running_tool = True
            tool, function = await self._registry.resolve_call(written.function, self._session)
            self._emit_tool_start(call := ToolCall(id=written.id, function=function))
            if not (result := self._reject_call(call, policy)):
                file_changes = transcript.file_changes
                result = await self._executor.execute_call(
                    tool, call, self._session, count_remaining_tokens(), context_length
                )
                metadata = tool.metadata if tool else ToolMetadata(read_only=True)
                has_changed_files = transcript.file_changes > file_changes
                self._repetition.record_call(metadata, function, result, has_changed_files=has_changed_files)
            if result.outcome == "invalid_arguments" and not was_retry:
                self._retry_schemas = (
                    [tool.schema(**tool.metadata.retry_schemas)]
                    if tool
                    else await policy.build_fallback_schemas()
                )
            result.quoted = is_inlined and result.success
            result.cue = policy.after_tool_call(function, result, was_forced=was_forced)
            self._must_act = self._reviewer.should_retry_fix(function, result)
            if self._must_act:
                result.cue = PROMPTS.fix_again
            self._session.append(result)
            self._is_running_tool = False

    def _reject_call(self, call: ToolCall, policy: TurnPolicy) -> events.ToolResult | None:
        outcome: events.ToolOutcome = "failed"
        output = policy.before_tool_call(call.function)
        if earlier := self._repetition.find_repeat(call.function):
            outcome, output = "repeated", PROMPTS.repeated if earlier.success else PROMPTS.failed_again
        name = call.function.name
        result = events.ToolResult(call_id=call.id, name=name, success=False, outcome=outcome, output=output)
        return result if output else None

    def _emit_tool_start(self, call: ToolCall) -> None:
        name, args, task = call.function.name, call.function.arguments, self._transcript.current_step
        self._session.append(events.ToolStart(call_id=call.id, name=name, args=args, task=task))
