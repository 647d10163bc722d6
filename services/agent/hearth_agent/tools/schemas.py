"""Converts a tool's JSON schema into forms that a model server and a prompt can use."""

import json
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

from hearth_common.text import clip, count_tokens

type Schema = dict[str, Any]

MAX_DEPTH = 16
MAX_EXPANDED_NODES = 1000  # Shared definitions can expand exponentially.
DESCRIPTION_TOKENS = 40
PARAMETER_LIST_TOKENS = 200

_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
_ANY_TYPES = ("string", "number", "boolean", "object", "array")
# The formats that `format_parameters` tries in order: description tokens, nesting depth and enum values.
_DETAIL_LEVELS = ((DESCRIPTION_TOKENS, 4, 30), (20, 4, 30), (10, 3, 12), (0, 3, 12), (0, 1, 6), (0, 0, 3))


def inline_references(schema: Any) -> Schema:
    """Return `schema` with local `$ref`s and `allOf`s merged in, and without `$defs`.

    A reference that is recursive or exceeds the limits keeps only its target's type. A remote or dangling
    reference accepts any value.
    """
    node_count = 0

    def expand_node(node: Any, active_references: tuple[str, ...], depth: int) -> Schema:
        nonlocal node_count
        if not isinstance(node, dict):
            return {}
        if depth > MAX_DEPTH:
            return _select_keys(node, "type")
        node_count += bool(active_references)
        expanded = {key: node[key] for key in node if key not in ("$ref", "$defs", "definitions", "allOf")}
        for key, value in expanded.items():
            if key in ("properties", "patternProperties") and isinstance(value, dict):
                expanded[key] = {
                    name: expand_node(value[name], active_references, depth + 1) for name in value
                }
            elif key in ("anyOf", "oneOf", "prefixItems", "items") and isinstance(value, list):
                expanded[key] = [expand_node(child, active_references, depth + 1) for child in value]
            elif key in ("items", "additionalProperties", "not") and isinstance(value, dict):
                expanded[key] = expand_node(value, active_references, depth + 1)
        bases = [expand_node(child, active_references, depth + 1) for child in _get_list(node, "allOf")]
        if isinstance(reference := node.get("$ref"), str):
            target = _resolve_pointer(schema, reference)
            if reference in active_references or node_count > MAX_EXPANDED_NODES:
                bases.append(_select_keys(target, "type"))
            else:
                bases.append(expand_node(target, (*active_references, reference), depth + 1))
        return _merge_schemas([*bases, expanded])

    return expand_node(schema, (), 0)


def simplify_schema(schema: Any) -> Schema:
    """Reduce `schema` to the keywords that both Ollama's tool types and llama.cpp's grammar accept.

    Those are `type` (one string), `enum`, `items`, `properties`, `required`, `description` and `anyOf`. Every
    node has `type` or `anyOf`, since llama.cpp takes `{}` for an object and rejects a lone description.
    """
    return _simplify_node(inline_references(schema))


def accepts_null(schema: Any) -> bool:
    return {"type": "null"} in _list_alternatives(inline_references(schema))


def format_parameters(schema: Schema, names: Iterable[str]) -> str:
    """Render the properties `names` of the object `schema` on one line of about `PARAMETER_LIST_TOKENS`.

    For example: `ticket: {title: string, priority?: "low"|"high"} (what to file), note?: string|null`.
    To fit, it shortens descriptions, then nested objects and enums, then omits the last optional parameters.
    """
    simplified = simplify_schema(schema)
    properties, required = simplified.get("properties", {}), simplified.get("required", [])
    selected = {name: properties[name] for name in names if name in properties}
    for detail in _DETAIL_LEVELS:
        fields = {name: _format_field(name, selected[name], name in required, *detail) for name in selected}
        if count_tokens(line := ", ".join(fields.values())) <= PARAMETER_LIST_TOKENS:
            return line
    ordered_names = sorted(fields, key=lambda name: name not in required)
    return clip(", ".join(fields[name] for name in ordered_names), PARAMETER_LIST_TOKENS)


def _resolve_pointer(root: Schema, reference: str) -> Schema:
    document, _, pointer = unquote(reference).partition("#")
    if document or pointer[:1] not in ("", "/"):
        return {}
    target: Any = root
    for segment in pointer.split("/")[1:]:
        if isinstance(target, list):
            target = {str(index): item for index, item in enumerate(target)}
        key = segment.replace("~1", "/").replace("~0", "~")
        target = target.get(key) if isinstance(target, dict) else None
    return target if isinstance(target, dict) else {}


def _merge_schemas(schemas: list[Schema]) -> Schema:
    """Combine `properties` and `required`. For any other key, the last schema takes precedence."""
    merged: Schema = {}
    for schema in schemas:
        combined = merged | schema
        if isinstance(merged.get("properties"), dict) and isinstance(schema.get("properties"), dict):
            combined["properties"] = merged["properties"] | schema["properties"]
        if "required" in merged:
            combined["required"] = [*_get_list(merged, "required"), *_get_list(schema, "required")]
        merged = combined
    return merged


def _select_keys(schema: Schema, *keys: str) -> Schema:
    return {key: schema[key] for key in keys if key in schema}


def _get_list(schema: Schema, key: str) -> list[Any]:
    value = schema.get(key)
    return value if isinstance(value, list) else []


def _simplify_node(schema: Schema) -> Schema:
    alternatives = _list_alternatives(schema)
    simplified: Schema = dict(alternatives[0]) if len(alternatives) == 1 else {"anyOf": alternatives}
    if isinstance(description := schema.get("description"), str) and description.strip():
        simplified["description"] = clip(description, DESCRIPTION_TOKENS)
    return simplified


def _list_alternatives(schema: Schema) -> list[Schema]:
    """Return the simplified members of a union, each with one `type`. Other schemas have one member."""
    values = [schema["const"]] if "const" in schema else _get_list(schema, "enum")
    options = _get_list(schema, "anyOf") or _get_list(schema, "oneOf")
    alternatives: list[Schema]
    if values:
        alternatives = [
            {"type": "null"} if value is None else {"type": _JSON_TYPES[type(value)], "enum": [value]}
            for value in values
        ]
    elif options and "properties" not in schema:
        shared = _select_keys(schema, "type", "items")
        alternatives = [member for option in options for member in _list_alternatives(shared | option)]
    else:
        alternatives = [_simplify_type(schema, type_name) for type_name in _list_types(schema)]
    if schema.get("nullable") is True:  # OpenAPI 3.0
        alternatives.append({"type": "null"})
    distinct: dict[str, Schema] = {}
    for member in alternatives:
        if "enum" in member:
            distinct.setdefault(member["type"], member | {"enum": []})["enum"] += member["enum"]
        else:
            distinct[json.dumps(member)] = member
    return list(distinct.values())


def _list_types(schema: Schema) -> list[str]:
    declared = _get_list(schema, "type") or [schema.get("type")]
    if known := [name for name in declared if name in (*_JSON_TYPES.values(), "null")]:
        return known
    if "properties" in schema:
        return ["object"]
    return ["array"] if "items" in schema else list(_ANY_TYPES)


def _simplify_type(schema: Schema, type_name: str) -> Schema:
    simplified: Schema = {"type": type_name}
    properties = schema.get("properties")
    if type_name == "array":
        items = schema.get("prefixItems") or schema.get("items")
        if items and isinstance(items, dict | list):
            simplified["items"] = _simplify_node({"anyOf": items} if isinstance(items, list) else items)
    elif type_name == "object" and isinstance(properties, dict):
        # With empty `properties`, llama.cpp's grammar accepts only `{}`.
        if properties or schema.get("additionalProperties", False) is False:
            simplified["properties"] = {name: _simplify_node(child) for name, child in properties.items()}
        if required := [name for name in properties if name in _get_list(schema, "required")]:
            simplified["required"] = required
    return simplified


def _format_field(
    name: str, schema: Schema, is_required: bool, description_tokens: int, depth: int, enum_limit: int
) -> str:
    field = (
        f"{name}{'' if is_required else '?'}: {_format_type(schema, description_tokens, depth, enum_limit)}"
    )
    if description_tokens and "description" in schema:
        field += f" ({clip(schema['description'], description_tokens).removesuffix('.')})"
    return " ".join(field.split())


def _format_type(schema: Schema, description_tokens: int, depth: int, enum_limit: int) -> str:
    if alternatives := schema.get("anyOf"):
        if all({"type": name} in alternatives for name in _ANY_TYPES):
            return "any"
        members = (_format_type(member, description_tokens, depth, enum_limit) for member in alternatives)
        return "|".join(dict.fromkeys(members))
    if values := schema.get("enum"):
        literals = [json.dumps(value, ensure_ascii=False) for value in values[:enum_limit]]
        return "|".join(literals) + ("|…" if len(values) > enum_limit else "")
    if items := schema.get("items"):
        return f"[{_format_type(items, description_tokens, depth, enum_limit)}]"
    if depth and (properties := schema.get("properties")):
        required = schema.get("required", [])
        fields = (
            _format_field(name, child, name in required, description_tokens, depth - 1, enum_limit)
            for name, child in properties.items()
        )
        return f"{{{', '.join(fields)}}}"
    return str(schema["type"])
