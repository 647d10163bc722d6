"""Makes a model call a tool, by holding its output to the tools' schemas. The prompt stays as it is."""

from typing import Any

from pydantic import ValidationError

from hearth_common.wire.modelmgr import ChatChunk, FunctionCall, ToolCall

# A model pads with whitespace where the schema ends its output early. No JSON string holds a raw tab.
_PADDING_STOP = " \t"


def add_call_schema(payload: dict[str, Any], tools: list[dict[str, Any]]) -> dict[str, Any]:
    """Return `payload` with the schema that admits only a call to one of `tools`, if there are any."""
    if not tools:
        return payload
    forms = [_call_of(tool["function"]) for tool in tools]
    options = payload["options"] | {"stop": [_PADDING_STOP]}
    return payload | {"format": {"anyOf": forms} if len(forms) > 1 else forms[0], "options": options}


def _call_of(function: dict[str, Any]) -> dict[str, Any]:
    """A function without `parameters` is called by its name alone."""
    properties = {"name": {"enum": [function["name"]]}}
    if "parameters" in function:
        properties["arguments"] = function["parameters"]
    return {"type": "object", "properties": properties, "required": list(properties)}


def as_call(last: ChatChunk, text: str) -> ChatChunk:
    """Some runners ignore the format, and then the text is an ordinary reply."""
    try:
        last.message.tool_calls = [ToolCall(function=FunctionCall.model_validate_json(text))]
        last.message.content, last.forced = "", True
    except ValidationError:
        last.message.content = text
    return last
