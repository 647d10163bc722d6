"""The hooks through which a policy decides how the model is asked for its next step."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Protocol

from hearth_agent.context.layout import ContextBlock
from hearth_agent.loop.model_caller import ModelCaller
from hearth_agent.session import Session
from hearth_common.wire.events import ToolResult
from hearth_common.wire.modelmgr import ChatRequest, FunctionCall, PolicyName, Role, ToolCall


@dataclass(frozen=True)
class Step:
    """With neither `calls` nor `text`, the model generates the step."""

    calls: list[ToolCall] = field(default_factory=list)
    text: str = ""
    """A final reply that code wrote."""
    forced_schemas: list[dict[str, Any]] = field(default_factory=list)
    """The model must call one of these tools."""
    prompt: str = ""
    """It follows the chat in this step's request, and is not logged."""
    is_answer: bool = False
    """The model has decided to answer, and will call no tool."""
    is_inlined: bool = False
    """The prompt gets the output of `calls` without the calls."""


class TurnPolicy(Protocol):
    """Created for one turn, one task of a plan, or one draft."""

    name: PolicyName
    writes_calls_as_text: bool
    """Then text in the form of a call is one, even if it names no tool or follows prose."""
    can_review: bool
    """The model is capable enough to be asked whether its own reply claims an action."""
    picked_tools: Collection[str]
    """The tools that the model has picked under a schema, whose receipts count for more than its reply."""

    def render_request(self, request: ChatRequest) -> ChatRequest:
        """Return `request` in the form that this policy sends. It must keep the prompt append-only."""

    async def build_context(self, text: str, draft: ContextBlock | None, *, finished: bool) -> ContextBlock:
        """Return the context block for the message `text`."""

    async def list_planned_tools(self, text: str) -> list[str]:
        """Return the tools that rules pick for the message `text`. Empty where the model picks."""

    async def before_model_call(self, model: ModelCaller, *, must_act: bool) -> Step:
        """With `must_act`, the owner's check has just failed, so it is too early to answer."""

    async def build_fallback_schemas(self) -> list[dict[str, Any]]:
        """Return the tools to choose from under a schema, after a malformed or missing call."""

    async def build_retry_schemas(self, calls: list[ToolCall]) -> list[dict[str, Any]]:
        """Return the schemas for a retry of an unforced reply that holds `calls`, or none to run them."""

    async def resolve_call(self, call: FunctionCall, model: ModelCaller) -> FunctionCall | None:
        """Return the call to log and run for the model's `call`, or None if it cannot be completed."""

    def before_tool_call(self, call: FunctionCall) -> str:
        """Return the reason to reject `call`, or an empty string."""

    def after_tool_call(self, call: FunctionCall, result: ToolResult, *, was_forced: bool) -> str:
        """Return a prompt to follow `result`, or an empty string."""


class PolicyFactory(Protocol):
    async def create_policy(self, session: Session, role: Role | None = None) -> TurnPolicy:
        """Return the policy for the model of `role`, by default the role that answers in `session`."""
