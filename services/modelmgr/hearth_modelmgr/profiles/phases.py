"""The probe's two ways of asking for an action: each builds a case's request and grades the reply."""

import json
import re
from typing import Any, Literal, Protocol

from hearth_common.wire.modelmgr import ChatMessage, ChatRequest, ToolCall
from hearth_modelmgr.profiles.cases import ANSWER_ACTION, ProbeCase, ProbeSuite

type PhaseName = Literal["native", "constrained"]

CALL_TOKENS = 80  # a short preamble and one call
ANSWER_TOKENS = 20  # enough to show that the reply is not a call
ACTION_TOKENS = 24

_ACTION_JSON_PREFIX = '{"action":"'
_ACTION = re.compile(r'"action"\s*:\s*"(\w+)"')


class Phase(Protocol):
    name: PhaseName
    max_failures: int
    """The most cases that a model may fail and still get the policy `name`."""
    tools_per_prefill_step: int

    def build_request(self, case: ProbeCase, tool_count: int | None = None) -> ChatRequest:
        """With `tool_count`, the prompt lists only that many tools."""

    def grade_reply(self, case: ProbeCase, reply: ChatMessage) -> bool: ...


class NativePhase:
    name: PhaseName = "native"
    max_failures = 1
    tools_per_prefill_step = 1

    def __init__(self, suite: ProbeSuite) -> None:
        self._suite = suite

    def build_request(self, case: ProbeCase, tool_count: int | None = None) -> ChatRequest:
        messages = [
            ChatMessage(role="system", content=self._suite.native_prompt),
            ChatMessage(role="user", content=case.request),
        ]
        if call := case.previous_call:
            messages += [
                ChatMessage(role="assistant", tool_calls=[ToolCall(function=call)]),
                ChatMessage(role="tool", tool_name=call.name, content=case.previous_result),
            ]
        return ChatRequest(
            model="chat",
            messages=messages,
            tools=[tool.build_schema() for tool in self._suite.tools[:tool_count]],
            options={"num_predict": ANSWER_TOKENS if case.action == ANSWER_ACTION else CALL_TOKENS},
        )

    def grade_reply(self, case: ProbeCase, reply: ChatMessage) -> bool:
        if case.action == ANSWER_ACTION:
            has_text_call = any(tool.name in reply.content for tool in self._suite.tools)
            return bool(reply.content.strip()) and not (reply.tool_calls or has_text_call)
        if not reply.tool_calls:
            return False
        call = reply.tool_calls[0].function
        return call.name == case.action and all(
            re.search(pattern, str(call.arguments.get(parameter, "")), re.IGNORECASE)
            for parameter, pattern in case.argument_patterns.items()
        )


class ConstrainedPhase:
    name: PhaseName = "constrained"
    max_failures = 1
    tools_per_prefill_step = 3

    def __init__(self, suite: ProbeSuite) -> None:
        self._suite = suite

    def build_request(self, case: ProbeCase, tool_count: int | None = None) -> ChatRequest:
        tool_lines = [f"{tool.name}: {tool.description}" for tool in self._suite.tools[:tool_count]]
        messages = [
            ChatMessage(role="system", content="\n".join([self._suite.constrained_prompt, *tool_lines])),
            ChatMessage(role="user", content=case.request),
        ]
        if call := case.previous_call:
            messages += [
                ChatMessage(role="assistant", content=json.dumps({"action": call.name})),
                ChatMessage(role="user", content=f"Result of {call.name}: {case.previous_result}"),
            ]
        schema = _build_action_schema(self._suite)
        return ChatRequest(
            model="chat", messages=messages, format=schema, options={"num_predict": ACTION_TOKENS}
        )

    def grade_reply(self, case: ProbeCase, reply: ChatMessage) -> bool:
        match = _ACTION.search(reply.content)  # `num_predict` may cut off the closing brace
        return match is not None and match[1] == case.action


def build_format_check(suite: ProbeSuite) -> ChatRequest:
    """The prompt does not ask for JSON, so only the schema can make the one generated token a brace."""
    return ChatRequest(
        model="chat",
        messages=[ChatMessage(role="user", content=suite.format_check_request)],
        format=_build_action_schema(suite),
        options={"num_predict": 1},
    )


def can_start_action_json(text: str) -> bool:
    """Whether `text` agrees with the start of every output of the action schema. Empty text does."""
    return _ACTION_JSON_PREFIX.startswith("".join(text.split())[: len(_ACTION_JSON_PREFIX)])


def _build_action_schema(suite: ProbeSuite) -> dict[str, Any]:
    action = {"enum": [*(tool.name for tool in suite.tools), ANSWER_ACTION]}
    return {
        "type": "object",
        "properties": {"action": action},
        "required": ["action"],
        "additionalProperties": False,
    }
