"""Renders tools, calls and results as plain messages, so that no chat template has to support them."""

import json
import re

from hearth_agent.policies.constrained.actions import get_action_name, list_action_names
from hearth_agent.prompts import PROMPTS
from hearth_agent.tools.base import Tool
from hearth_common.wire.modelmgr import ChatMessage, ChatRequest

_LINE_NUMBER = re.compile(r"^\d+\| ", re.MULTILINE)
_LEADING_ACTION = re.compile(r'(?:\{"name": ")?(\w+)[("]')


def render_as_text(request: ChatRequest, tools: list[Tool]) -> ChatRequest:
    """Describe `tools` in the system message, and put example turns before the history."""
    if not tools:
        return request
    names = list_action_names(tools)

    def is_available(text: str) -> bool:
        match = _LEADING_ACTION.match(text)
        return match is None or match[1] in names

    others = [tool.signature for tool in tools if f"\n{get_action_name(tool.name)}(" not in PROMPTS.actions]
    lines = PROMPTS.actions.format(others=", ".join(others)).splitlines()
    system, *history = request.messages
    messages = [
        ChatMessage(role="system", content="\n".join([system.content, "", *filter(is_available, lines)]))
    ]
    for question, *steps in PROMPTS.action_examples:
        if all(map(is_available, steps[::2])):
            messages.append(ChatMessage(role="user", content=question))
            for index, text in enumerate(steps):
                messages.append(
                    _render_message(ChatMessage(role="tool" if index % 2 else "assistant", content=text))
                )
    return request.model_copy(update={"messages": [*messages, *map(_render_message, history)], "tools": []})


def _render_message(message: ChatMessage) -> ChatMessage:
    if message.role == "tool":
        # The model would copy the line numbers of a file into what it writes.
        output = _LINE_NUMBER.sub("", message.content) if message.tool_name == "read" else message.content
        return ChatMessage(role="user", content=PROMPTS.action_result.format(output=output))
    if not message.tool_calls:
        return message
    # With these separators it is what the model generated, so its tokens are in the KV cache already.
    actions = [
        json.dumps(
            {"name": get_action_name(call.function.name), "arguments": call.function.arguments},
            ensure_ascii=False,
        )
        for call in message.tool_calls
    ]
    content = "\n".join(filter(None, [message.content, *actions]))
    return message.model_copy(update={"content": content, "tool_calls": None})
