"""Runs one tool call: validate, authorize, execute, and report a typed result."""

import json
import time

from hearth_agent import paging
from hearth_agent.permissions.gate import PermissionDeniedError
from hearth_agent.prompts import PROMPTS
from hearth_agent.schedules.errors import QuestionError
from hearth_agent.session import Session
from hearth_agent.tools import call_repair
from hearth_agent.tools.base import INVALID_ARGUMENTS, Tool, ToolContext, ToolMetadata, ToolReturn
from hearth_agent.tools.builtin import mcp
from hearth_agent.tools.registry import ToolRegistry
from hearth_common.errors import HearthError, InvalidError
from hearth_common.text import clip, count_tokens
from hearth_common.wire.events import ToolOutcome, ToolResult, TurnChange
from hearth_common.wire.modelmgr import FunctionCall, ToolCall

SUMMARY_TOKENS = 60


class ToolExecutor:
    def __init__(self, registry: ToolRegistry) -> None:
        self._registry = registry

    async def execute_call(
        self, tool: Tool | None, call: ToolCall, session: Session, remaining_tokens: int, context_length: int
    ) -> ToolResult:
        """An error becomes the result's `outcome` and `output`; it is not raised."""
        started, metadata = time.monotonic(), tool.metadata if tool else ToolMetadata()
        page_tokens = min(remaining_tokens, int(context_length * (metadata.page_ratio or 1)))
        page_tokens = max(page_tokens, paging.MIN_PAGE_TOKENS + paging.NOTICE_TOKENS)
        name = call.function.name
        context = ToolContext(self._registry.dependencies, session, name, remaining_tokens, page_tokens)
        outcome: ToolOutcome
        try:
            if tool is None:
                raise self._explain_unknown_tool(name, session)
            returned = await _run_tool(tool, call.function, context)
            outcome, is_tool_output = "success" if returned.success else "failed", True
        except (HearthError, OSError) as error:
            returned = ToolReturn(_format_error(error), success=False)
            outcome, is_tool_output = _classify_error(error), False
        is_paged_by_tool = metadata.page_ratio is None and is_tool_output
        return ToolResult(
            call_id=call.id,
            name=name,
            success=returned.success,
            outcome=outcome,
            output=returned.text if is_paged_by_tool else _paginate_output(returned, context),
            exit_code=returned.exit_code,
            change=_build_receipt(call.function, metadata, returned),
            untrusted=metadata.returns_untrusted_content and is_tool_output,
            sources=returned.sources,
            receipt=returned.receipt,
            memory=returned.memory,
            job=returned.job,
            private=returned.private,
            diff=returned.diff,
            image=returned.image,
            duration_ms=round((time.monotonic() - started) * 1000),
        )

    def _explain_unknown_tool(self, name: str, session: Session) -> InvalidError:
        if name == call_repair.USE_TOOL:
            return InvalidError(
                f"{name} needs the name of a tool, and its arguments.", code=INVALID_ARGUMENTS
            )
        for server in self._registry.get_servers(session):
            if name.startswith(mcp.prefix_of(server)) and not server.tools:
                return InvalidError(
                    f"The MCP server {server.name} is not running. {server.problem or ''}".strip()
                )
        nearest = ", ".join(call_repair.nearest_names(name, self._registry.get_tools(session)))
        return InvalidError(f"There is no tool {name}. The nearest are {nearest}.", code=INVALID_ARGUMENTS)


async def _run_tool(tool: Tool, call: FunctionCall, context: ToolContext) -> ToolReturn:
    # Notes change without a request, unless nobody is watching or a prompt injection may be behind the call.
    is_unattended = context.transcript.origin == "scheduled" or context.transcript.has_untrusted_content
    if tool.metadata.is_destructive or (tool.metadata.change_kind == "note" and is_unattended):
        await context.permit(json.dumps(call.arguments, ensure_ascii=False, indent=1), tool.name)
    returned = await tool.call(context, call.arguments)
    if tool.metadata.page_ratio is None and (cost := count_tokens(returned.text)) > context.budget:
        raise InvalidError(PROMPTS.no_room.format(cost=cost, budget=max(0, context.budget)))
    return returned


def _classify_error(error: HearthError | OSError) -> ToolOutcome:
    match error:
        case PermissionDeniedError():
            return "denied"
        case QuestionError():
            return "needs_input"
        case HearthError(code=code) if code == INVALID_ARGUMENTS:
            return "invalid_arguments"
    return "failed"


def _format_error(error: HearthError | OSError) -> str:
    return error.message if isinstance(error, HearthError) else f"That failed: {error.strerror or error}."


def _build_receipt(call: FunctionCall, metadata: ToolMetadata, returned: ToolReturn) -> TurnChange | None:
    if not (returned.has_changed and metadata.change_kind):
        return None
    # The output of a command or an MCP tool does not say what was done. Its arguments do.
    is_external = metadata.change_kind == "external"
    summary = f"Ran {json.dumps(call.arguments, ensure_ascii=False)}" if is_external else returned.text
    return TurnChange(kind=metadata.change_kind, tool=call.name, summary=clip(summary, SUMMARY_TOKENS))


def _paginate_output(returned: ToolReturn, context: ToolContext) -> str:
    if paging.fits(returned.text, context.page):
        return returned.text
    blob_id = context.session.store.belongings.keep(context.session.id, "text", returned.text)
    get_page = paging.last_page if returned.keep_tail else paging.first_page
    return get_page(returned.text, context.page, blob_id)
