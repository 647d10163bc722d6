"""Turns a call that is nearly right into the one that was meant, where there is only one it could be."""

import json
import os
import re
import shlex
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from hearth_agent.tools.base import Tool
from hearth_agent.tools.schemas import accepts_null, simplify_schema
from hearth_agent.workspace.boundaries import Workspace
from hearth_common.wire.modelmgr import FunctionCall

USE_TOOL = "use_tool"
NEAR_SCORE = 85

_NAME_ALIASES = ("tool", "tool_name", "function")
_ARGUMENT_KEYS = ("arguments", "args", "parameters")
_COMMENT_KEYS = {"description", "explanation", "reason", "thought"}
_OTHER_NAMES = {
    "bash": "shell sh run run_shell run_command run_bash execute exec execute_command bash_command",
    "read": "read_file cat view view_file open_file",
    "write": "write_file create_file save_file",
    "edit": "edit_file str_replace replace search_replace",
    "append": "append_file append_to_file",
    "apply_diff": "apply_patch patch",
    "glob": "find_files find_file",
    "grep": "search_files",
    "list_dir": "ls list_files list_directory",
    "web_fetch": "fetch fetch_url",
    "search_knowledge": "search_notes",
}
_SYNONYMS = {
    "path": "file file_path filename directory dir folder note",
    "note": "path title name",
    "content": "text contents body data",
    "command": "cmd script",
    "old": "old_string old_str old_text search find",
    "new": "new_string new_str new_text replace replacement",
    "all": "replace_all",
    "diff": "patch",
    "glob": "include file_pattern",
    "draft": "content",
    "steps": "plan todos items tasks",
    "procedure": "instructions content body",
    "background": "run_in_background interactive",
}
_MADE_UP_FOLDER = re.compile(
    r"/(home/(user(name)?|you|me)|Users/(user(name)?|you)|path/to|workspace|working_dir\w*)(/|$)"
)


def unwrap_call(call: FunctionCall) -> FunctionCall:
    """Return the call inside a `use_tool` call. Any other call is returned unchanged."""
    arguments = dict(call.arguments)
    if _normalize_name(call.name) != _normalize_name(USE_TOOL):
        return call
    # In a flat call such as {"tool": "learn_skill", "name": "release"}, `name` is an inner argument.
    name_keys = ("name", *_NAME_ALIASES) if "arguments" in arguments else (*_NAME_ALIASES, "name")
    name_key = next((key for key in name_keys if isinstance(arguments.get(key), str)), None)
    if name_key is None:
        nested = arguments.get("function")
        is_nested = isinstance(nested, dict) and isinstance(nested.get("name"), str)
        return (
            unwrap_call(FunctionCall(name=USE_TOOL, arguments=arguments["function"])) if is_nested else call
        )
    name = arguments.pop(name_key)
    # Beside other keys, `args` and `parameters` are arguments of the inner call.
    wrapper_keys = _ARGUMENT_KEYS if len(arguments.keys() - _COMMENT_KEYS) == 1 else ("arguments",)
    for key in wrapper_keys:
        if key in arguments:
            inner = _coerce_value(arguments[key], {"type": "object"})
            if isinstance(inner, dict) or key == "arguments":
                return FunctionCall(name=name, arguments=inner if isinstance(inner, dict) else {})
    return FunctionCall(name=name, arguments=arguments)


def resolve_tool_name(name: str, tools: dict[str, Tool]) -> Tool | None:
    """Return the only tool that `name` matches exactly, as an alias or with a typo."""
    if name in tools:
        return tools[name]
    normalized = _normalize_name(name.removeprefix("functions.").removeprefix("tools."))
    known = [
        each
        for each in tools
        if normalized in map(_normalize_name, [each, *_OTHER_NAMES.get(each, "").split()])
    ]
    known = known or [
        each
        for each in tools
        if normalized in (_normalize_name(each.split("__", 1)[-1]), _normalize_name(each.split("__")[-1]))
    ]
    own = [each for each in tools if "__" not in each]  # get_item_1 is no slip for get_item_2
    known = known or [
        each
        for each in own
        if fuzz.ratio(normalized, _normalize_name(each)) >= NEAR_SCORE or _is_transposition(normalized, each)
    ]
    return tools[known[0]] if len(known) == 1 else None


def nearest_names(name: str, tools: dict[str, Tool]) -> list[str]:
    return [each for each, _, _ in process.extract(name[:200], list(tools), limit=4)]


def coerce_arguments(arguments: dict[str, Any], tool: Tool) -> dict[str, Any]:
    """Map `arguments` to the tool's parameter names and types. Drop a null that its schema rejects."""
    properties = tool.parameters["properties"]
    if len(arguments) == 1 and arguments.keys() <= {*_ARGUMENT_KEYS, "input"} - properties.keys():
        inner = _coerce_value(next(iter(arguments.values())), {"type": "object"})
        arguments = inner if isinstance(inner, dict) else arguments
    named = {name: value for name, value in arguments.items() if name in properties}
    unknown: dict[str, Any] = {}
    for given in [name for name in arguments if name not in properties]:
        meant = [
            name
            for name in properties.keys() - named.keys()
            if _normalize_name(given) in map(_normalize_name, [name, *_SYNONYMS.get(name, "").split()])
        ]
        if len(meant) == 1:
            named[meant[0]] = arguments[given]
        else:
            unknown[given] = arguments[given]
    if len(arguments) == len(unknown) == len(tool.required) == 1:
        named, unknown = dict(zip(tool.required, unknown.values(), strict=True)), {}
    return unknown | {
        name: _coerce_value(value, properties[name])
        for name, value in named.items()
        if value is not None or accepts_null(properties[name])
    }


def without_made_up_folders(path: str, workspace: Workspace, said: str) -> str:
    """A small model turns `a.txt` into `/home/user/a.txt`."""
    made_up = _MADE_UP_FOLDER.match(path)
    if not made_up or os.path.exists(made_up[0]) or made_up[0].rstrip("/") in said:
        return path
    parts = PurePosixPath(path[made_up.end() :]).parts
    ends = ["/".join(parts[start:]) for start in range(len(parts))] or ["."]
    return next((end for end in ends if end in said or os.path.exists(workspace.root / end)), ends[0])


def _coerce_value(value: Any, schema: Any) -> Any:
    if value is None:
        return None
    simplified = simplify_schema(schema)
    type_names = [
        option["type"] for option in simplified.get("anyOf", [simplified]) if option["type"] != "null"
    ]
    if type_names == ["string"] and not isinstance(value, str):
        is_words = (
            schema.get("title") == "Command"
            and isinstance(value, list)
            and all(isinstance(each, str) for each in value)
        )
        if is_words:
            return value[0] if len(value) == 1 else shlex.join(value)
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and type_names in (["integer"], ["number"], ["boolean"], ["array"], ["object"]):
        with suppress(ValueError, RecursionError):
            return json.loads(value.lower() if type_names == ["boolean"] else value)
        return [line for line in value.splitlines() if line.strip()] if type_names == ["array"] else value
    return value


def _normalize_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _is_transposition(normalized: str, name: str) -> bool:
    """Return whether `normalized` is `name` with two adjacent letters swapped."""
    return (
        sorted(normalized) == sorted(_normalize_name(name))
        and OSA.distance(normalized, _normalize_name(name)) == 1
    )
