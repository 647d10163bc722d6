"""Parses the body of a tool call written as text: JSON, Python, gemma4's syntax or Qwen's XML."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

from hearth_common.wire.modelmgr import FunctionCall

NAME_KEYS = ("name", "tool", "tool_name", "function")
ARGUMENT_KEYS = ("arguments", "parameters", "args", "input")

_PARSE_ERRORS = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
_GEMMA_CALL = re.compile(r"call:\s*([^\s{]+)\s*(\{.*)", re.DOTALL)
_GEMMA_TOKEN = re.compile(
    r'<\|"\|>(?P<string>.*?)<\|"\|>|"(?:[^"\\]|\\.)*+"|(?<=[{,])(?P<key>[^:=,{}\[\]"<]++)[:=]', re.DOTALL
)
_XML_FUNCTION = re.compile(r"\s*<function=([^>\n]+)>(.*?)</function>", re.DOTALL)
_XML_PARAMETER = re.compile(r"\s*<parameter=([^>\n]+)>\n?(.*?)\n?</parameter>", re.DOTALL)


def parse_calls(body: str, *, requires_arguments: bool) -> list[FunctionCall]:
    """Return the calls in `body`, or an empty list if any part of it is not a call.

    With `requires_arguments`, an object that has a name but no arguments key is not a call.
    """
    body = body.strip()
    with suppress(*_PARSE_ERRORS):
        if gemma_call := _GEMMA_CALL.fullmatch(body):
            objects = [{"name": gemma_call[1], "arguments": _parse_gemma_arguments(gemma_call[2])}]
        elif body.startswith("<function="):
            objects = [
                {"name": name, "arguments": dict(_parse_elements(_XML_PARAMETER, content))}
                for name, content in _parse_elements(_XML_FUNCTION, body)
            ]
        else:
            objects = _parse_literals(body)
        return [_build_call(dict(fields), requires_arguments) for fields in objects]
    return []


def _parse_gemma_arguments(text: str) -> Any:
    """The syntax is JSON with unquoted keys, and with unescaped strings between `<|"|>` delimiters."""

    def convert_token(token: re.Match[str]) -> str:
        if token["key"] is not None:
            return json.dumps(token["key"].strip()) + ":"
        return token[0] if token["string"] is None else json.dumps(token["string"])

    return json.loads(_GEMMA_TOKEN.sub(convert_token, text), strict=False)


def _parse_elements(pattern: re.Pattern[str], text: str) -> list[tuple[str, str]]:
    """Return the name and content of each element. Values stay strings, since the XML has no types."""
    elements, position = [], 0
    while element := pattern.match(text, position):
        elements.append((element[1].strip(), element[2]))
        position = element.end()
    if text[position:].strip():
        raise ValueError(f"Expected an element at index {position}.")
    return elements


def _parse_literals(text: str) -> list[Any]:
    try:
        values: list[Any] = json.loads(f"[{text}]", strict=False)
    except ValueError:
        values = _evaluate_node(ast.parse(f"[{text}]", mode="eval").body)
    return values[0] if len(values) == 1 and isinstance(values[0], list) else values


def _evaluate_node(node: ast.expr) -> Any:
    """Evaluate a literal, or convert a call expression. One positional argument gets the key ""."""
    if isinstance(node, ast.List):
        return [_evaluate_node(element) for element in node.elts]
    if isinstance(node, ast.Call) and len(node.args) <= 1:
        positional = {"": ast.literal_eval(node.args[0])} if node.args else {}
        keywords = {keyword.arg: ast.literal_eval(keyword.value) for keyword in node.keywords}
        return {"name": ast.unparse(node.func), "arguments": positional | keywords}
    return ast.literal_eval(node)


def _build_call(fields: dict[str, Any], requires_arguments: bool) -> FunctionCall:
    if isinstance(fields.get("function"), dict):
        fields = fields["function"]
    if "description" in fields:
        raise ValueError("An object with a description is a tool definition, not a call.")
    name = next((fields[key] for key in NAME_KEYS if key in fields), None)
    default = None if requires_arguments or fields.keys() - {*NAME_KEYS, "type", "id"} else dict[str, Any]()
    arguments = next((fields[key] for key in ARGUMENT_KEYS if key in fields), default)
    serialized = arguments if isinstance(arguments, str) else json.dumps(arguments)
    call = FunctionCall.model_validate({"name": name, "arguments": json.loads(serialized)})
    call.model_dump_json()  # Raises for a lone surrogate, which the event log cannot store.
    return call
