"""How many tokens messages take, and how one is cut down."""

from collections.abc import Iterable
from typing import Any

from hearth_agent.prompts import PROMPTS
from hearth_common.text import count_tokens, split_by_tokens
from hearth_common.wire.modelmgr import ChatMessage

IMAGE_TOKENS = 600


def size_of(messages: Iterable[ChatMessage]) -> int:
    """In tokens."""
    return sum(
        count_tokens(message.content)
        + sum(count_tokens(call.function.model_dump_json()) for call in message.tool_calls or ())
        + IMAGE_TOKENS * len(message.images or ())
        for message in messages
    )


def trim(message: ChatMessage, tokens: int) -> None:
    def cut(value: Any) -> Any:
        if not isinstance(value, str) or len(pieces := list(split_by_tokens(value, tokens // 2))) <= 2:
            return value
        return f"{pieces[0]}{PROMPTS.trimmed}{pieces[-1]}"

    message.content, message.thinking, message.images = cut(message.content), None, None
    message.tool_calls = [call.model_copy(deep=True) for call in message.tool_calls or ()] or None
    for call in message.tool_calls or ():
        call.function.arguments = {name: cut(value) for name, value in call.function.arguments.items()}
