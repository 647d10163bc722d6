"""Checks a call against a BFCL answer, which lists the accepted values of each argument."""

import re
from typing import Any

from bench.tool_calls.agents import Json


def matches_answer(call: Json, answer: Json) -> bool:
    """`answer` is `{function: {parameter: [value, …]}}`. An accepted "" makes the parameter optional."""
    return call["name"] in answer and _matches_value(call["arguments"], answer[call["name"]])


def _matches_value(value: Any, expected: Any) -> bool:
    if isinstance(expected, dict):
        return (
            isinstance(value, dict)
            and value.keys() <= expected.keys()
            and all(_matches_field(value, key, accepted) for key, accepted in expected.items())
        )
    if isinstance(expected, list):
        is_same_length = isinstance(value, list) and len(value) == len(expected)
        return is_same_length and all(map(_matches_value, value, expected, strict=True))
    if isinstance(expected, str):
        return isinstance(value, str) and _normalize_string(value) == _normalize_string(expected)
    return bool(value == expected) and isinstance(value, bool) == isinstance(expected, bool)


def _matches_field(fields: Json, key: str, accepted: list[Any]) -> bool:
    if key not in fields:
        return not accepted or "" in accepted
    return any(_matches_value(fields[key], expected) for expected in accepted or [[]])


def _normalize_string(text: str) -> str:
    """Ignore case, spaces and separators, so that "April 1, 2024" equals "april 1 2024"."""
    return re.sub(r"[ ,./\-_*^]", "", text).lower().replace("'", '"')
