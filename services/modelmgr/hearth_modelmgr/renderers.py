"""Adapts a message to the Ollama renderer that turns it into prompt text."""

from typing import Literal

from hearth_common.wire.modelmgr import ChatMessage
from hearth_modelmgr.ollama import Version

type PreambleMode = Literal["inline", "separate", "omit"]
"""How to send a preamble: the text of an assistant message that also has tool calls."""

# From this version, gemma4's renderer puts adjacent assistant messages in one turn.
GEMMA4_MERGED_TURNS_VERSION: Version = (0, 32, 1)


def closes_turn_after_preamble(renderer: str) -> bool:
    """gemma4's renderers print an inline preamble after the tool results, and then end the model's turn."""
    return renderer.partition("-")[0] == "gemma4"


def select_gemma4_preamble_mode(version: Version | None) -> PreambleMode:
    """An unknown `version` gets `omit`, which leaves the turn open on every version."""
    return "separate" if version and version >= GEMMA4_MERGED_TURNS_VERSION else "omit"


def apply_preamble_mode(message: ChatMessage, mode: PreambleMode) -> list[ChatMessage]:
    if mode == "inline" or not (message.tool_calls and message.content.strip()):
        return [message]
    if mode == "omit":
        return [message.model_copy(update={"content": ""})]
    preamble = message.model_copy(update={"tool_calls": None})
    return [preamble, ChatMessage(role="assistant", tool_calls=message.tool_calls)]
