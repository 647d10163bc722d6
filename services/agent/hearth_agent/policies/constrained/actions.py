"""Tools under the names that a small model would give them.

A grammar lets the model finish only an allowed name. If it starts "delete" for a file and only `delete_note`
starts like that, a note is deleted. So each action names its object, and the obvious actions on files exist.
"""

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from hearth_agent.tools.base import Tool
from hearth_common.wire.modelmgr import FunctionCall

ACTION_NAMES = {
    "search_knowledge": "search_notes",
    "read_knowledge": "read_note",
    "list_tasks": "list_open_todos",
    "list_schedules": "list_reminders",
    "reschedule_task": "change_reminder",
    "unschedule_task": "cancel_reminder",
    "read": "read_file",
    "grep": "search_files",
    "write": "create_file",
    "append": "append_to_file",
    "edit": "edit_file",
    "bash": "run_command",
}
OMITTED_TOOLS = ("update_plan",)  # it is picked for any request that starts with "update"
_EDITOR_COMMAND = re.compile(r"(?:vim?|nvim|nano|emacs) (?P<path>[\w./-]+)")  # it would wait for input
_TOOL_NAMES = {action: tool for tool, action in ACTION_NAMES.items()}


def _join_paths(*paths: str) -> str:
    return shlex.join(f"./{path}" if path.startswith("-") else path for path in paths)


@dataclass(frozen=True)
class DerivedAction:
    """A special case of a tool, for which code writes the arguments."""

    tool: str
    parameters: tuple[str, ...]
    build_arguments: Callable[..., dict[str, str]]


DERIVED_ACTIONS = {
    "rename_file": DerivedAction(
        "bash", ("path", "to"), lambda *paths: {"command": f"mv -n {_join_paths(*paths)}"}
    ),
    "delete_file": DerivedAction("bash", ("path",), lambda path: {"command": f"rm {_join_paths(path)}"}),
    "tick_todo": DerivedAction(
        "edit_note",
        ("note", "line"),
        lambda note, line: {"note": note, "old": line, "new": line.replace("[ ]", "[x]", 1)},
    ),
    "remove_from_note": DerivedAction(
        "edit_note", ("note", "line"), lambda note, line: {"note": note, "old": line, "new": ""}
    ),
}


def get_action_name(tool_name: str) -> str:
    return ACTION_NAMES.get(tool_name, tool_name)


def list_action_names(tools: list[Tool]) -> list[str]:
    names = [tool.name for tool in tools]
    return [
        *map(get_action_name, names),
        *(name for name, action in DERIVED_ACTIONS.items() if action.tool in names),
    ]


def build_action_schema(name: str, properties: dict[str, Any] | None) -> dict[str, Any]:
    """All of `properties` are required. With None, the action is chosen by its name alone."""
    function: dict[str, Any] = {"name": name}
    if properties is not None:
        function["parameters"] = {"type": "object", "properties": properties, "required": list(properties)}
    return {"type": "function", "function": function}


def derive_schemas(schema: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the tool's `schema` under its action name, and its derived actions with the same narrowing."""
    function = schema["function"]
    schemas = [schema | {"function": function | {"name": get_action_name(function["name"])}}]
    narrowed = function.get("parameters", {}).get("properties", {})
    narrowed = narrowed | ({"line": narrowed["old"]} if "old" in narrowed else {})
    for name, action in DERIVED_ACTIONS.items():
        if action.tool == function["name"]:
            properties = {key: narrowed.get(key, {"type": "string"}) for key in action.parameters}
            schemas.append(build_action_schema(name, properties if narrowed else None))
    return schemas


def to_tool_call(call: FunctionCall) -> FunctionCall:
    if action := DERIVED_ACTIONS.get(call.name):
        values = (str(call.arguments.get(parameter, "")) for parameter in action.parameters)
        return FunctionCall(name=action.tool, arguments=action.build_arguments(*values))
    name = _TOOL_NAMES.get(call.name, call.name)
    if name == "bash" and (editor := _EDITOR_COMMAND.fullmatch(str(call.arguments.get("command")))):
        return FunctionCall(name="edit", arguments={"path": editor["path"]})
    return FunctionCall(name=name, arguments=call.arguments)
