import json
from typing import Any, Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from hearth_agent.tools.schemas import format_parameters, inline_references, simplify_schema
from hearth_common.text import count_tokens

STRING, NULL = {"type": "string"}, {"type": "null"}


class Ticket(BaseModel):
    title: str = Field(pattern=r"^\w+$", max_length=5000)
    priority: Literal["low", "high"] = "low"


class TicketArguments(BaseModel):
    ticket: Ticket = Field(description="what to file")
    note: str | None = None


class TreeNode(BaseModel):
    label: str
    children: list[TreeNode] = []


def test_parameters_are_formatted_on_one_line() -> None:
    schema = TicketArguments.model_json_schema()
    expected = 'ticket: {title: string, priority?: "low"|"high"} (what to file), note?: string|null'
    assert format_parameters(schema, ["ticket", "note"]) == expected
    assert format_parameters(schema, ["note"]) == "note?: string|null"
    assert format_parameters({"properties": {"value": True}}, ["value"]) == "value?: any"


def test_inlined_schema_keeps_nested_keywords() -> None:
    inlined = inline_references(TicketArguments.model_json_schema())
    assert "$defs" not in inlined
    assert inlined["properties"]["ticket"] == Ticket.model_json_schema() | {"description": "what to file"}


def test_recursive_reference_is_expanded_once() -> None:
    assert simplify_schema(TreeNode.model_json_schema()) == {
        "type": "object",
        "properties": {"label": STRING, "children": {"type": "array", "items": {"type": "object"}}},
        "required": ["label"],
    }


def test_exponential_expansion_is_bounded() -> None:
    definitions = {
        str(level): {
            "type": "object",
            "properties": {name: {"$ref": f"#/$defs/{level + 1}"} for name in "abcdefgh"},
        }
        for level in range(50)
    }
    assert len(json.dumps(inline_references({"$ref": "#/$defs/0", "$defs": definitions}))) < 50_000


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ({"type": ["string", "null"], "format": "uri"}, {"anyOf": [STRING, NULL]}),
        ({"type": "string", "nullable": True}, {"anyOf": [STRING, NULL]}),
        ({"enum": ["a", None]}, {"anyOf": [STRING | {"enum": ["a"]}, NULL]}),
        ({"oneOf": [{"const": 1}, {"const": 2}]}, {"type": "integer", "enum": [1, 2]}),
        ({"type": "string", "enum": []}, STRING),
        ({"type": "array", "items": [STRING, STRING]}, {"type": "array", "items": STRING}),
        ({"type": "object", "properties": {}, "additionalProperties": True}, {"type": "object"}),
        (
            {"allOf": [{"properties": {"a": STRING}, "required": ["a"]}, {"properties": {"$ref": STRING}}]},
            {"type": "object", "properties": {"a": STRING, "$ref": STRING}, "required": ["a"]},
        ),
        (
            {"properties": {"a/b": STRING, "c": {"$ref": "#/properties/a~1b"}}, "required": ["missing"]},
            {"type": "object", "properties": {"a/b": STRING, "c": STRING}},
        ),
    ],
)
def test_schema_is_simplified(schema: dict[str, Any], expected: dict[str, Any]) -> None:
    assert simplify_schema(schema) == expected


@pytest.mark.parametrize("property_count", [8, 300])
def test_long_parameter_list_fits_and_keeps_required_names(property_count: int) -> None:
    described = STRING | {"description": "A long\ndescription. " * 50}
    properties = {f"field{index}": described for index in range(property_count)} | {"target": described}
    line = format_parameters({"properties": properties, "required": ["target"]}, properties)
    assert count_tokens(line) <= 205
    assert "target: string" in line and "field7?: string" in line and "\n" not in line


KEYWORDS = [
    "type",
    "enum",
    "const",
    "items",
    "properties",
    "required",
    "anyOf",
    "allOf",
    "$ref",
    "description",
]
json_values = st.recursive(
    st.sampled_from([None, True, 1, "string", "object", "array", "null", "#", "#/items", "other.json"]),
    lambda children: st.lists(children, max_size=3) | st.dictionaries(st.sampled_from(KEYWORDS), children),
)


def assert_is_simplified(schema: dict[str, Any]) -> None:
    assert schema.keys() <= {"type", "enum", "items", "properties", "required", "description", "anyOf"}
    assert isinstance(schema.get("type"), str) or len(schema["anyOf"]) > 1
    items = [schema["items"]] if "items" in schema else []
    for child in (*items, *schema.get("anyOf", []), *schema.get("properties", {}).values()):
        assert_is_simplified(child)


@given(st.dictionaries(st.sampled_from(KEYWORDS), json_values))
def test_invalid_schema_gives_a_valid_one(schema: dict[str, Any]) -> None:
    assert_is_simplified(simplify_schema(schema))
    assert format_parameters({"properties": {"value": schema}}, ["value"]).startswith("value?: ")
