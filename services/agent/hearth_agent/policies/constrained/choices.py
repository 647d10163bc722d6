"""The actions that a model may pick from, narrowed to what it has seen.

A small model invents the name or the text of what it is to change. So an action on an unseen item
becomes a lookup of that item, and an edit's `old` is held to the item's real lines.
"""

from collections.abc import Collection
from typing import Any

from hearth_agent.policies.constrained.actions import OMITTED_TOOLS, build_action_schema, derive_schemas
from hearth_agent.policies.constrained.turn_view import TurnView
from hearth_agent.tools.base import Tool
from hearth_agent.workspace.walking import list_paths
from hearth_common.tasks import in_thread
from hearth_common.wire.events import NoteSource
from hearth_common.wire.modelmgr import FunctionCall

MAX_EDITABLE_NOTES = 4
MAX_MCP_CHOICES = 200
MAX_PATH_CHOICES = 200

_LOOKUP_TOOLS = {"file": "read", "note": "search_knowledge", "schedule": "list_schedules", "fact": "recall"}
_SEARCH_TOOLS = ("search_knowledge", "list_tasks", "list_schedules", "recall", "grep", "glob", "web_search")
_CHECKBOX = "- [ ] "
_REMOVING_TOOLS = ("forget", "unschedule_task")

type Schema = dict[str, Any]


async def build_choices(view: TurnView, pending: Tool | None, excluded: Collection[str]) -> list[Schema]:
    """`pending` is the tool that the model picked before the latest lookup. `excluded` holds tool names."""
    omitted = {*sorted(view.undescribed_tools)[MAX_MCP_CHOICES:], *OMITTED_TOOLS, *excluded}
    paths = await in_thread(list_paths, view.workspace, MAX_PATH_CHOICES + 1)
    schemas: list[Schema] = []
    for name, tool in view.tools.items():
        if name not in omitted and _is_offered(view, tool, pending):
            schemas += await _narrow_schema(view, tool, paths)
    return [derived for schema in schemas for derived in derive_schemas(schema)]


async def find_lookup(view: TurnView, call: FunctionCall) -> FunctionCall | None:
    """Return the lookup that has to come before `call`, if any."""
    if not (tool := view.tools.get(call.name)):
        return None
    if tool.metadata.change_kind == "file" and (path := str(call.arguments.get("path", ""))):
        needs_content = tool.metadata.target or await view.read_file(path) is not None
        is_due = needs_content and path not in view.read_paths and "read" in view.tools
        return FunctionCall(name="read", arguments={"path": path}) if is_due else None
    if not _needs_lookup(view, tool):
        return None
    if not tool.metadata.target:
        return FunctionCall(name="help", arguments={"query": tool.name})
    lookup = view.tools[_LOOKUP_TOOLS[tool.metadata.target]]
    return FunctionCall(name=lookup.name, arguments=dict.fromkeys(lookup.required, view.transcript.question))


async def match_list_style(view: TurnView, call: FunctionCall) -> FunctionCall:
    """Return `call` without the checkbox that the model puts before an item for a list that has none."""
    content = str(call.arguments.get("content", "")).strip()
    if call.name != "append_to_note" or not content.startswith(_CHECKBOX) or "\n" in content:
        return call
    lines = (await view.read_note(str(call.arguments.get("note")))).splitlines()
    items = [line for line in lines if line.startswith(("- ", "* "))]
    if not items or any(item[2:].startswith(("[ ]", "[x]")) for item in items):
        return call
    return FunctionCall(
        name=call.name, arguments=call.arguments | {"content": content.removeprefix(_CHECKBOX)}
    )


def _is_offered(view: TurnView, tool: Tool, pending: Tool | None) -> bool:
    if not view.calls:
        return True
    last = view.calls[-1]
    if tool.name == last.start.name and tool.name in _SEARCH_TOOLS:  # it would try synonyms until the limit
        return False
    if not (pending and pending.metadata.target):
        return True
    # After the lookup it often switches, as from a file to a note of that name. Its first pick is better.
    is_found = last.result.success and (
        last.result.sources or pending.metadata.target in ("file", "schedule")
    )
    if pending.name in _REMOVING_TOOLS:
        return tool.name == pending.name if is_found else tool.metadata.read_only
    if not is_found:
        return tool.metadata.target != pending.metadata.target or tool.metadata.target == "file"
    return tool.metadata.change_kind in (None, "external", pending.metadata.change_kind)


def _needs_lookup(view: TurnView, tool: Tool) -> bool:
    if tool.name in view.undescribed_tools:
        return not any(call.start.args.get("query") == tool.name for call in view.calls)
    lookup_name = _LOOKUP_TOOLS.get(tool.metadata.target or "", "")
    return lookup_name in view.tools and not view.has_called(lookup_name)


async def _narrow_schema(view: TurnView, tool: Tool, paths: list[str]) -> list[Schema]:
    target, needs_lookup = tool.metadata.target, _needs_lookup(view, tool)
    if target == "file":
        if not 0 < len(paths) <= MAX_PATH_CHOICES:
            return [tool.schema()]
        # Only an enum can end the arguments early: the model writes the next one inside a free string.
        if needs_lookup or tool.name == "edit":
            return [build_action_schema(tool.name, {"path": {"enum": paths}})]
    if needs_lookup:  # its arguments would be written in vain
        return [build_action_schema(tool.name, None)]
    shown = view.transcript.shown
    if target == "fact" and (facts := view.list_recalled_statements()):
        return [tool.schema(**{tool.listed[0]: {"enum": facts}})]
    if target == "note" and "old" in tool.listed and not view.count_failures(tool.name):
        notes = dict.fromkeys(source.path for source in reversed(shown) if isinstance(source, NoteSource))
        schemas = [
            _build_edit_schema(tool, path, view.list_line_choices(await view.read_note(path)))
            for path in list(notes)[:MAX_EDITABLE_NOTES]
        ]
        return schemas or [tool.schema()]
    return [tool.schema()]


def _build_edit_schema(tool: Tool, path: str, lines: list[str]) -> Schema:
    """Without `lines`, `old` is free."""
    return tool.schema(**{tool.listed[0]: {"enum": [path]}} | ({"old": {"enum": lines}} if lines else {}))
