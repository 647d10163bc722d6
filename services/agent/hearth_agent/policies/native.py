"""For models that call tools reliably: the model's own tool calls, with no steering."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from hearth_agent.context.builder import ContextBuilder
from hearth_agent.context.layout import ContextBlock, Line
from hearth_agent.context.tool_selection import ToolSelector
from hearth_agent.context.workspace_summary import summarize_workspace
from hearth_agent.loop.model_caller import ANSWER_SCHEMA, ModelCaller
from hearth_agent.loop.policy import Step
from hearth_agent.planning.outcome_store import OutcomeStore
from hearth_agent.prompts import PROMPTS
from hearth_agent.session import Session
from hearth_agent.tools.base import Tool
from hearth_agent.tools.builtin.schedules import describe_related
from hearth_agent.tools.registry import ToolRegistry
from hearth_common.tasks import in_thread
from hearth_common.wire.events import ToolResult
from hearth_common.wire.modelmgr import ChatRequest, FunctionCall, PolicyName, ToolCall

WORKSPACE_KEY = "working directory"


@dataclass(frozen=True)
class PolicyDependencies:
    registry: ToolRegistry
    builder: ContextBuilder
    selector: ToolSelector
    outcomes: OutcomeStore


class NativePolicy:
    name: PolicyName = "native"
    writes_calls_as_text = False
    picked_tools: Collection[str] = ()

    def __init__(self, session: Session, dependencies: PolicyDependencies, *, can_review: bool) -> None:
        self.can_review = can_review
        self._session = session
        self._registry = dependencies.registry
        self._builder = dependencies.builder
        self._selector = dependencies.selector
        self._outcomes = dependencies.outcomes

    def render_request(self, request: ChatRequest) -> ChatRequest:
        return request

    async def build_context(self, text: str, draft: ContextBlock | None, *, finished: bool) -> ContextBlock:
        retrieved, prefix, suffix = await asyncio.gather(
            self._builder.retrieve(self._session, text, finished=finished),
            self._describe_workspace(draft),
            self._describe_tools_and_failures(text if finished else ""),
        )
        notices = self._selector.list_notices(self._session)
        return self._builder.build_block(
            self._session,
            text,
            draft,
            retrieved,
            finished=finished,
            prefix=prefix,
            suffix=suffix,
            notices=notices,
        )

    async def list_planned_tools(self, text: str) -> list[str]:
        return []

    async def before_model_call(self, model: ModelCaller, *, must_act: bool) -> Step:
        return Step()

    async def build_fallback_schemas(self) -> list[dict[str, Any]]:
        return [ANSWER_SCHEMA, *(tool.schema() for tool in self._get_described_tools())]

    async def build_retry_schemas(self, calls: list[ToolCall]) -> list[dict[str, Any]]:
        return []

    async def resolve_call(self, call: FunctionCall, model: ModelCaller) -> FunctionCall | None:
        return call

    def before_tool_call(self, call: FunctionCall) -> str:
        return ""

    def after_tool_call(self, call: FunctionCall, result: ToolResult, *, was_forced: bool) -> str:
        return ""

    def _get_described_tools(self) -> list[Tool]:
        """Return the built-in tools, and the MCP tools whose parameters the prompt describes."""
        transcript = self._session.transcript
        undescribed = self._registry.get_mcp_tools(self._session).keys() - transcript.offered
        return [
            tool for name, tool in self._registry.get_tools(self._session).items() if name not in undescribed
        ]

    async def _describe_workspace(self, draft: ContextBlock | None) -> list[Line]:
        transcript = self._session.transcript
        if (
            not transcript.started.working_dir
            or WORKSPACE_KEY in transcript.offered
            or not transcript.may_use("read")
        ):
            return []
        if prefilled := [line for line in (draft.head if draft else ()) if line.topic == WORKSPACE_KEY]:
            return prefilled
        workspace = self._registry.dependencies.workspace_of(self._session)
        return [Line(await in_thread(summarize_workspace, workspace), topic=WORKSPACE_KEY)]

    async def _describe_tools_and_failures(self, text: str) -> list[Line]:
        if not text:
            return []
        session, selector = self._session, self._selector
        matches = await selector.find_matches(session, text)
        lines = selector.describe_matches(session, matches.mcp_tools, matches.skills)
        lines += selector.list_unknown_tools(session, matches.mcp_tools)
        if "list_schedules" in self._registry.get_tools(session):
            for schedule_id, description in describe_related(
                self._registry.dependencies.schedules, text
            ).items():
                if (topic := f"schedule {schedule_id}") not in session.transcript.offered:
                    lines.append(Line(PROMPTS.reminder.format(schedule=description), topic=topic))
        if not session.transcript.task and (failure := await self._outcomes.find_failure(session, text)):
            lines.append(Line(PROMPTS.failed_before.format(failure=failure), topic="failure"))
        return lines
