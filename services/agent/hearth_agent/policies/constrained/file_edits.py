"""Turns the choice to edit a file into calls: the reads and the check that it needs, and then the edit."""

import re
from os.path import commonprefix
from typing import Any

from hearth_agent.loop.model_caller import MAX_CALL_TOKENS, ModelCaller
from hearth_agent.policies.constrained.actions import build_action_schema, get_action_name
from hearth_agent.policies.constrained.code_fixes import is_source_file, request_fix
from hearth_agent.policies.constrained.named_paths import find_imported_paths
from hearth_agent.policies.constrained.turn_view import TurnView
from hearth_agent.prompts import PROMPTS
from hearth_agent.shell.named_checks import build_test_command, find_named_check, is_test_file
from hearth_agent.workspace.edits import extend_deletion
from hearth_common.tasks import in_thread
from hearth_common.wire.modelmgr import ChatMessage, FunctionCall

MIN_TEST_PROBABILITY = 0.7

_STRING = {"type": "string"}


class FileEditor:
    """For one turn."""

    def __init__(self) -> None:
        self._is_test_meant: bool | None = None

    async def build_next_call(self, view: TurnView, model: ModelCaller, path: str) -> FunctionCall | None:
        """Return None if the model gives no usable edit."""
        text = await view.read_file(path) or ""
        imported = (
            await in_thread(find_imported_paths, view.workspace, path, text) if is_test_file(path) else []
        )
        for required_path in (path, *imported):
            if required_path not in view.read_paths and "read" in view.tools:
                return FunctionCall(name="read", arguments={"path": required_path})
        if not is_source_file(path):
            return await _request_edit(view, model, path, text)
        if not (check_output := view.find_check_failure()):
            if command := await _find_unrun_check(view):
                return FunctionCall(name="bash", arguments={"command": command})
            return await _request_edit(view, model, path, text)
        # Told that a test fails, the model picks the test, although the code under test is meant.
        paths = imported if imported and not await self._ask_about_test(view, model) else [path]
        texts = {candidate: await view.read_file(candidate) or "" for candidate in paths}
        return await request_fix(model, texts, check_output, is_retry=view.has_called("edit"))

    async def _ask_about_test(self, view: TurnView, model: ModelCaller) -> bool:
        if self._is_test_meant is None:
            prompt = PROMPTS.test_or_code.format(question=view.transcript.question)
            probability = await model.estimate_word_probability(
                "test", ChatMessage(role="user", content=prompt)
            )
            self._is_test_meant = probability > MIN_TEST_PROBABILITY
        return self._is_test_meant


async def _find_unrun_check(view: TurnView) -> str | None:
    """Return the command for the check or the test file that the message names, if it has not run yet."""
    message = view.transcript.last_words
    if "bash" not in view.tools or view.has_called("bash"):
        return None
    if command := find_named_check(message):
        return command
    for path in view.read_paths:
        if is_test_file(path) and path.rpartition("/")[2] in message:
            return build_test_command(path, await view.read_file(path) or "")
    return None


async def _request_edit(view: TurnView, model: ModelCaller, path: str, text: str) -> FunctionCall | None:
    """If the model's own `old` is not in `text`, it is asked again, with `old` held to the real lines."""
    lines = view.list_line_choices(text)
    for old_schema in (_STRING, {"enum": lines}) if lines else (_STRING,):
        properties = {"path": {"enum": [path]}, "old": old_schema, "new": _STRING}
        properties |= {} if is_source_file(path) else {"all": {"type": "boolean"}}
        schema = build_action_schema(get_action_name("edit"), properties)
        if not (call := await model.request_forced_call([schema], {"num_predict": MAX_CALL_TOKENS})):
            break
        if not text:  # only the tool may read it, with permission
            return FunctionCall(name="edit", arguments=call.arguments)
        if arguments := _repair_arguments(call.arguments, text):
            return FunctionCall(name="edit", arguments={"path": path, **arguments})
    return None


def _repair_arguments(arguments: dict[str, Any], text: str) -> dict[str, Any] | None:
    """Return `arguments` with `old` as `text` spells it, or None if `old` is absent or equals `new`."""
    old, new = str(arguments.get("old", "")), str(arguments.get("new", ""))
    match = re.search(re.escape(old), text) or re.search(re.escape(old), text, re.IGNORECASE)
    if not (match and old.strip()) or old == new:
        return None
    prefix_length = len(commonprefix([old, new]))  # noqa: RUF071
    new = match[0][:prefix_length] + new[prefix_length:]
    is_global = arguments.get("all") and text.count(match[0]) > 1
    return {"old": extend_deletion(text, match[0], new), "new": new} | ({"all": True} if is_global else {})
