"""The body of a chat call. Turns and reading ahead share it, or one would spoil the other's cache."""

import re
from typing import Any

from hearth_common.settings import Settings
from hearth_common.wire.modelmgr import ChatMessage, ChatRequest
from hearth_modelmgr.catalog import Model
from hearth_modelmgr.renderers import apply_preamble_mode

# For a model that names none. At Ollama's own 0.8, small models call tools at random.
DEFAULT_TEMPERATURE = 0.2
NO_VISION = "[An image that you cannot see.]"

# Ollama turns such text into real control tokens, which would let a note speak as the system.
_CONTROL_TOKEN = re.compile(
    r"<(?=\|[\w\"]+\|?>|｜[^\s｜]+｜>|\w+\|>|(?:start|end)_of_turn>)"
    r"|\[(?=/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_RESULTS)\])"
)


def chat_payload(request: ChatRequest, model: Model, settings: Settings, *, stream: bool) -> dict[str, Any]:
    """A call that gives way must not stream: hanging up between two chunks can block Ollama 0.24 for good."""
    sampling = {} if "temperature" in model.details.parameters else {"temperature": DEFAULT_TEMPERATURE}
    payload = {
        "model": model.name,
        "messages": [
            _as_sent(part, model)
            for message in request.messages
            for part in apply_preamble_mode(message, model.preamble_mode)
        ],
        "options": {**sampling, **request.options, "num_ctx": model.context_length},
        "think": settings.think and model.can("thinking"),
        "keep_alive": f"{settings.keep_alive_minutes}m",
        "stream": stream,
        "truncate": False,
        "shift": False,
    }
    if request.tools and model.can("tools"):
        payload["tools"] = request.tools
    if request.format:
        payload["format"] = request.format
    if request.top_logprobs:
        payload |= {"logprobs": True, "top_logprobs": request.top_logprobs}
    return payload


def _as_sent(message: ChatMessage, model: Model) -> dict[str, Any]:
    if message.images and not model.can("vision"):  # the chat has been switched to another model
        message = message.model_copy(update={"images": None, "content": f"{NO_VISION}\n{message.content}"})
    return message.model_dump(exclude_none=True) | {"content": _CONTROL_TOKEN.sub(r"\g<0> ", message.content)}
