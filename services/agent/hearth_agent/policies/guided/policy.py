"""For models that cannot pick a tool: rules pick it, and the model fills in its arguments."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from hearth_agent.context.layout import ContextBlock, Line
from hearth_agent.context.retrieval import Retrieved
from hearth_agent.context.system_prompt import GUIDED_TOOLS
from hearth_agent.context.tool_selection import ToolMatches
from hearth_agent.language.english import is_only_a_question
from hearth_agent.loop.model_caller import ANSWER_SCHEMA, ModelCaller
from hearth_agent.loop.policy import Step
from hearth_agent.policies.guided.edit_choices import select_candidate_lines
from hearth_agent.policies.guided.intent_patterns import asks_to_remove, is_about_notes
from hearth_agent.policies.guided.intent_planner import IntentPlanner
from hearth_agent.policies.guided.planned_calls import PlannedToolCall
from hearth_agent.policies.native import NativePolicy, PolicyDependencies
from hearth_agent.prompts import PROMPTS
from hearth_agent.session import Session
from hearth_agent.shell.syntax import commands_in
from hearth_agent.tools.base import Tool
from hearth_agent.tools.builtin import mcp
from hearth_agent.tools.registry import build_tool_list
from hearth_agent.transcript import QUESTION_TOKENS
from hearth_agent.workspace.text_files import read_text
from hearth_common.errors import HearthError
from hearth_common.text import clip, fenced
from hearth_common.wire.events import ToolResult
from hearth_common.wire.modelmgr import ChatRequest, FunctionCall, PolicyName, ToolCall

MAX_ATTEMPTS = 2

# Without these bounds, the whole note goes into its title.
_ARGUMENT_BOUNDS: dict[str, dict[str, Any]] = {
    "note": {"type": "string", "maxLength": 60},
    "content": {"type": "string", "minLength": 1},
}
_LISTING_TOOLS = ("glob", "grep", "list_dir")  # their output is the answer, as that of a change is
_DELETING_PROGRAMS = ("rm", "rmdir", "shred", "truncate", "unlink")
# What programs print when the command itself is wrong, as against a test that fails.
_USAGE_ERROR = re.compile("command not found|No such file|Permission denied|syntax error|usage:|--help")


class GuidedPolicy(NativePolicy):
    name: PolicyName = "guided"

    def __init__(self, session: Session, dependencies: PolicyDependencies, intents: IntentPlanner) -> None:
        super().__init__(session, dependencies, can_review=False)
        self._intents = intents
        self._planned: list[PlannedToolCall] = []
        self._attempt_count = 0
        self._last_result: ToolResult | None = None
        self._reports: list[str] = []
        self._final_report = ""
        """Asked to report on a change, such a model claims success or denies it at random."""

    def render_request(self, request: ChatRequest) -> ChatRequest:
        """A chat that began on a larger model has a longer list, from which this one would call at random."""
        tools = [schema for schema in request.tools if schema["function"]["name"] in GUIDED_TOOLS]
        return request.model_copy(
            update={"tools": [*tools, *build_tool_list([], [])] if request.tools else []}
        )

    async def build_context(self, text: str, draft: ContextBlock | None, *, finished: bool) -> ContextBlock:
        session = self._session
        retrieved, tool_lines = await asyncio.gather(
            self._builder.retrieve(session, text, finished=finished),
            self._plan_calls(text if finished else ""),
        )
        if [call.tool for call in self._planned] == ["search_knowledge"] and retrieved.notes:
            self._planned = []
        elif self._planned:  # the model would write what is recalled into the note or the file
            retrieved, draft = Retrieved(), None
        # Such a model uses a passage only if it follows the question, and the question is then repeated.
        passages = retrieved.notes if "?" in text or is_only_a_question(text) else []
        needs_cue = not (self._planned or tool_lines or session.transcript.chatting or is_about_notes(text))
        block = self._builder.build_block(
            session,
            text,
            draft,
            replace(retrieved, notes=[]) if passages else retrieved,
            finished=finished,
            prefix=[Line(PROMPTS.answer_plainly)] if needs_cue and not passages else [],
            suffix=tool_lines,
            notices=self._selector.list_notices(session),
        )
        question = Line("\n" + PROMPTS.answer_now.format(question=clip(text, QUESTION_TOKENS)))
        return replace(block, tail=(*block.tail, *passages, question)) if passages else block

    async def before_model_call(self, model: ModelCaller, *, must_act: bool) -> Step:
        if self._final_report or not (tool := self._get_next_tool()):
            return Step(text=self._final_report)
        planned = self._planned[0]
        if planned.is_settled(tool.listed):
            # Shown the call, such a model may repeat it instead of answering. Web text stays a tool's output.
            is_only_call = len(self._planned) == 1 and not self._last_result
            is_inlined = is_only_call and planned.tool in ("read", "recall")
            call = FunctionCall(name=planned.tool, arguments=dict(planned.given))
            return Step([ToolCall(function=call)], is_inlined=is_inlined)
        narrowed = {name: bounds for name, bounds in _ARGUMENT_BOUNDS.items() if name in tool.listed}
        narrowed |= {name: {"enum": [value]} for name, value in planned.given.items()}
        if planned.tool == "edit" and (lines := self._list_edit_choices(planned)):
            narrowed |= {"old": {"enum": lines}} | ({"new": {"enum": [""]}} if planned.removes else {})
        return Step(forced_schemas=[tool.schema(**narrowed)])

    async def build_fallback_schemas(self) -> list[dict[str, Any]]:
        """Only the search, since this model would pick a tool that writes at random."""
        search = self._registry.get_tools(self._session).get("search_knowledge")
        return [ANSWER_SCHEMA, search.schema()] if search else []

    def before_tool_call(self, call: FunctionCall) -> str:
        """A deleting command that the model was made to write is not even put to the owner."""
        if not (self._planned and self._planned[0].words and call.name == self._planned[0].tool == "bash"):
            return ""
        deletes = any(
            argv[0] in _DELETING_PROGRAMS for argv in commands_in(str(call.arguments.get("command")))
        )
        return PROMPTS.not_asked if deletes and not asks_to_remove(self._planned[0].words) else ""

    def after_tool_call(self, call: FunctionCall, result: ToolResult, *, was_forced: bool) -> str:
        question, tool = self._session.transcript.question, self._get_next_tool()
        if not (tool and tool.name == call.name):
            self._planned = []
            return PROMPTS.answer_now.format(question=question) if result.sources else ""
        self._attempt_count += 1
        if result.outcome == "repeated":
            result = self._last_result or result
        self._last_result = result
        has_failed = not result.success and (
            result.exit_code is None or bool(_USAGE_ERROR.search(result.output))
        )
        may_retry = result.outcome != "denied" and call.name in ("bash", "edit")
        if has_failed and may_retry and self._attempt_count < MAX_ATTEMPTS:
            return PROMPTS.try_again.format(question=question)
        self._planned, self._attempt_count = [] if has_failed else self._planned[1:], 0
        needs_answer = tool.name.startswith(mcp.PREFIX) or (
            tool.metadata.read_only and tool.name not in _LISTING_TOOLS
        )
        if has_failed or not needs_answer:
            self._reports.append(_format_report(call, result))
            self._final_report = "\n\n".join(self._reports) if was_forced and not self._planned else ""
        if self._planned:
            return PROMPTS.next_step.format(
                question=self._planned[0].words or question, tool=self._planned[0].tool
            )
        return (
            ""
            if self._final_report or call.name == "use_skill"
            else PROMPTS.answer_now.format(question=question)
        )

    async def list_planned_tools(self, text: str) -> list[str]:
        intent = await self._intents.parse_intent(self._session, text)
        return [
            call.tool for call in await self._intents.plan_calls(self._session, intent, ToolMatches([], []))
        ]

    async def _plan_calls(self, text: str) -> list[Line]:
        """Plan the calls for `text`, and return the lines that describe their tools."""
        if not text:
            return []
        session, tools = self._session, self._registry.get_tools(self._session)
        intent = await self._intents.parse_intent(session, text)
        matches = await self._selector.find_matches(session, text, only_best_skill=True)
        self._planned = [
            call for call in await self._intents.plan_calls(session, intent, matches) if call.tool in tools
        ]
        names = [call.tool for call in self._planned if not call.is_settled(tools[call.tool].listed)]
        names = [name for name in (*names, *matches.mcp_tools) if name not in GUIDED_TOOLS]
        lines = self._selector.describe_matches(session, names, matches.skills)
        return lines + await self._intents.find_shell_examples(intent, self._planned)

    def _get_next_tool(self) -> Tool | None:
        return self._registry.get_tools(self._session).get(self._planned[0].tool) if self._planned else None

    def _list_edit_choices(self, planned: PlannedToolCall) -> list[str]:
        workspace, path = self._registry.dependencies.workspace_of(self._session), str(planned.given["path"])
        with suppress(HearthError, OSError):
            lines = select_candidate_lines(read_text(workspace.locate(path)), planned.words.replace(path, ""))
            # The model would leave a closing comma out of `new`.
            return lines if planned.removes else [line.strip().rstrip(",;") for line in lines]
        return []


def _format_report(call: FunctionCall, result: ToolResult) -> str:
    if result.outcome == "denied":
        return PROMPTS.not_done
    if call.name == "bash":
        return fenced(f"$ {call.arguments.get('command')}\n{result.output}")
    return fenced(result.output) if call.name in _LISTING_TOOLS and "\n" in result.output else result.output
