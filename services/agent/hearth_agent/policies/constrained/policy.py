"""The model decides in one token whether to act, and picks an action under a JSON schema.

An answer streams as plain text. Offered `answer` as one name under the schema, a 3B model never picks it.
"""

from collections.abc import Collection
from typing import Any

from hearth_agent.loop.model_caller import ANSWER_SCHEMA, TEXT_ANSWER_SCHEMA, ModelCaller
from hearth_agent.loop.policy import Step
from hearth_agent.policies.constrained.actions import OMITTED_TOOLS, to_tool_call
from hearth_agent.policies.constrained.choices import build_choices, find_lookup, match_list_style
from hearth_agent.policies.constrained.file_edits import FileEditor
from hearth_agent.policies.constrained.gate import REPORT_STEP, choose_answer_step, format_receipts
from hearth_agent.policies.constrained.named_paths import find_named_paths
from hearth_agent.policies.constrained.rendering import render_as_text
from hearth_agent.policies.constrained.turn_view import TurnView
from hearth_agent.policies.native import NativePolicy, PolicyDependencies
from hearth_agent.prompts import PROMPTS
from hearth_agent.receipts import list_calls
from hearth_agent.session import Session
from hearth_common.tasks import in_thread
from hearth_common.wire.events import ToolResult
from hearth_common.wire.modelmgr import ChatRequest, FunctionCall, PolicyName, ToolCall

_FINAL_OUTCOMES = ("denied", "needs_input")


class ConstrainedPolicy(NativePolicy):
    name: PolicyName = "constrained"
    writes_calls_as_text = True
    _is_first_step = True
    _named_reads: Collection[FunctionCall] = ()
    _has_unread_paths = False
    _last_result: ToolResult | None = None
    _last_edit: FunctionCall | None = None
    _pending_call: FunctionCall | None = None
    """The action that the model picked, if the latest call is a lookup in its place."""

    def __init__(self, session: Session, dependencies: PolicyDependencies) -> None:
        super().__init__(session, dependencies, can_review=False)
        self._editor = FileEditor()

    def render_request(self, request: ChatRequest) -> ChatRequest:
        transcript = self._session.transcript
        tools = self._registry.get_builtin_tools(transcript.caller).values()
        return render_as_text(
            request,
            [tool for tool in tools if transcript.may_use(tool.name) and tool.name not in OMITTED_TOOLS],
        )

    async def before_model_call(self, model: ModelCaller, *, must_act: bool) -> Step:
        if not self._registry.get_tools(self._session):
            return Step()
        if reads := await self._list_named_reads():
            return Step([ToolCall(function=read) for read in reads])
        view, last, pending = TurnView(self._session, self._registry), self._last_result, self._pending_call
        if last and last.outcome == "repeated" and (report := format_receipts(view.calls)):
            return Step(text=report)  # asked for words, it would write the call a third time
        if last and last.outcome == "repeated" and last.name != "read":  # else it alternates between lookups
            return Step(forced_schemas=[TEXT_ANSWER_SCHEMA], is_answer=True)
        if last and last.outcome in _FINAL_OUTCOMES:
            return Step(is_answer=True)
        if must_act and self._last_edit:
            pending = self._last_edit
        elif last and last.exit_code and self._last_edit and not pending:  # the check has had its last run
            return REPORT_STEP
        elif last and last.name == "edit" and last.success and self._has_failed_command():
            return REPORT_STEP  # the loop runs the check first
        if pending and pending.name == "edit" and last and (last.success or last.exit_code):
            call = await self.resolve_call(pending, model)
            return Step([ToolCall(function=call)]) if call else REPORT_STEP
        skips_gate, self._has_unread_paths = must_act or pending or self._has_unread_paths, False
        message, has_picked = view.transcript.last_words, bool(self.picked_tools)
        if not skips_gate and (
            step := await choose_answer_step(model, message, view.calls, has_picked=has_picked)
        ):
            return step
        schemas = await self.build_fallback_schemas()
        return Step(
            forced_schemas=[schema for schema in schemas if not (must_act and schema == ANSWER_SCHEMA)]
        )

    async def build_fallback_schemas(self) -> list[dict[str, Any]]:
        view, last = TurnView(self._session, self._registry), self._last_result
        pending = view.tools.get(self._pending_call.name) if self._pending_call else None
        excluded = [last.name] if last and last.outcome == "repeated" else []
        if not self.picked_tools and any("limit" in read.arguments for read in self._named_reads):
            # A command can total a long table, and the model cannot.
            excluded += [name for name, tool in view.tools.items() if tool.metadata.read_only]
        return [ANSWER_SCHEMA, *await build_choices(view, pending, excluded)]

    async def build_retry_schemas(self, calls: list[ToolCall]) -> list[dict[str, Any]]:
        """A call inside an answer was held to no schema, so its names and lines may be invented."""
        is_known = to_tool_call(calls[0].function).name in self._registry.get_tools(self._session)
        is_final = self._last_result and self._last_result.outcome in _FINAL_OUTCOMES
        return await self.build_fallback_schemas() if is_known and not is_final else [TEXT_ANSWER_SCHEMA]

    def after_tool_call(self, call: FunctionCall, result: ToolResult, *, was_forced: bool) -> str:
        """After a tool's output, the model has lost sight of the request and its language."""
        self._last_result = result
        question = self._session.transcript.question
        if self._pending_call or call in self._named_reads or result.outcome == "repeated":
            return PROMPTS.take_action.format(question=question)
        if result.outcome in _FINAL_OUTCOMES:
            return PROMPTS.reply_in_words
        # Shown the request after a change, it makes the change again.
        calls = list_calls([*self._session.transcript.turn_log, result])
        return "" if calls and calls[-1].changes else PROMPTS.continue_request.format(question=question)

    async def resolve_call(self, call: FunctionCall, model: ModelCaller) -> FunctionCall | None:
        view = TurnView(self._session, self._registry)
        _, call = await self._registry.resolve_call(to_tool_call(call), self._session)
        self.picked_tools = {*self.picked_tools, call.name}
        if call.name == "edit" and call.name in view.tools and (path := call.arguments.get("path")):
            resolved = await self._editor.build_next_call(view, model, str(path))
        else:
            resolved = await find_lookup(view, call) or await match_list_style(view, call)
        self._pending_call = call if resolved and resolved.name != call.name else None
        self._last_edit = resolved if resolved and resolved.name == "edit" else self._last_edit
        return resolved

    async def _list_named_reads(self) -> list[FunctionCall]:
        """Return the reads of the files that the message names, at the first step only."""
        is_first_step, self._is_first_step = self._is_first_step, False
        if not (is_first_step and "read" in self._registry.get_tools(self._session)):
            return []
        workspace = self._registry.dependencies.workspace_of(self._session)
        named = await in_thread(find_named_paths, workspace, self._session.transcript.last_words)
        self._named_reads, self._has_unread_paths = named.reads, named.has_unread
        return named.reads

    def _has_failed_command(self) -> bool:
        transcript = self._session.transcript
        return any(
            call.has_failed_command
            for call in list_calls([*transcript.previous_turn_log, *transcript.turn_log])
        )
