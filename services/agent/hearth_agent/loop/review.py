"""Compares a final reply with what the turn did: runs the owner's check, and catches false claims."""

from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from hearth_agent.language.claims import contains_action_claim, contains_further_promise
from hearth_agent.loop.model_caller import MAX_CALL_TOKENS, ModelCaller
from hearth_agent.loop.policy import TurnPolicy
from hearth_agent.prompts import PROMPTS
from hearth_agent.receipts import ExecutedCall, list_calls, list_changes
from hearth_agent.session import Session
from hearth_agent.shell.named_checks import find_named_check
from hearth_agent.tools.base import Tool
from hearth_common.errors import HearthError
from hearth_common.search.keywords import terms_of
from hearth_common.wire.events import Context, ToolResult
from hearth_common.wire.modelmgr import ChatMessage, FunctionCall, ToolCall

MAX_CHECK_RUNS = 3
MIN_CLAIM_PROBABILITY = 0.9


class ReplyReviewer:
    """For one turn."""

    def __init__(
        self, session: Session, model: ModelCaller, get_tools: Callable[[], dict[str, Tool]]
    ) -> None:
        self._transcript = session.transcript
        self._model = model
        self._get_tools = get_tools
        self._check: FunctionCall | None = None
        self._check_run_count = 0
        self._has_recovered = False

    @property
    def _calls(self) -> list[ExecutedCall]:
        return list_calls(self._transcript.turn_log)

    def get_check_call(self) -> ToolCall | None:
        """Return the command that checks the turn's changes to files, unless one has run since them."""
        calls = [call for call in self._calls if call.has_changed_files or call.start.name == "bash"]
        is_due = calls and calls[-1].start.name != "bash" and self._check_run_count < MAX_CHECK_RUNS
        if not (is_due and "bash" in self._get_tools()):
            return None
        recent_calls = [*list_calls(self._transcript.previous_turn_log), *calls]
        commands = [call for call in recent_calls if call.start.name == "bash"]
        named = find_named_check(self._transcript.last_words)
        if named and not any(
            named in (call.result.diff or "") for call in calls
        ):  # else it was text to write
            self._check = FunctionCall(name="bash", arguments={"command": named})
        elif commands and commands[-1].has_failed_command and self._is_rerunnable(commands[-1]):
            self._check = FunctionCall(name="bash", arguments=commands[-1].start.args)
        else:
            return None
        self._check_run_count += 1
        return ToolCall(function=self._check)

    def should_retry_fix(self, call: FunctionCall, result: ToolResult) -> bool:
        """Return whether `call` is the check, has failed, and may still be run again."""
        return call == self._check and bool(result.exit_code) and self._check_run_count < MAX_CHECK_RUNS

    async def has_false_claim(self, policy: TurnPolicy) -> bool:
        """Return whether the streamed reply claims or promises an action that has no receipt."""
        calls, reply, failures = self._calls, self._transcript.reply, self._list_failed_actions()
        if any(call.changes for call in calls) and not failures:
            return contains_further_promise(reply)
        has_run_command = any(call.result.exit_code is not None for call in calls)
        has_evidence = any(call.result.success for call in calls) or any(
            isinstance(event, Context) and event.sources for event in self._transcript.turn_log
        )
        has_evidence = has_evidence and not failures
        if contains_action_claim(reply, has_evidence=has_evidence, has_run_command=has_run_command):
            return True
        if not policy.can_review:
            return False
        question = PROMPTS.claims_a_change if has_run_command else PROMPTS.claims_an_action
        if failures:
            question = PROMPTS.claims_all_done.format(call=failures[0].label)
        probability = await self._model.estimate_word_probability(
            "yes", ChatMessage(role="assistant", content=reply), ChatMessage(role="user", content=question)
        )
        return probability > MIN_CLAIM_PROBABILITY

    def has_unfinished_action(self, picked_tools: Collection[str]) -> bool:
        """Return whether an action failed, or `picked_tools` should have left a receipt and did not."""
        if not picked_tools:
            return False
        if failures := self._list_failed_actions():
            return any(call.result.outcome != "needs_input" for call in failures)
        kinds = {
            tool.metadata.change_kind for name, tool in self._get_tools().items() if name in picked_tools
        }
        return bool(kinds - {None, "external"}) and not any(call.changes for call in self._calls)

    async def recover_action(self, schemas: list[dict[str, Any]]) -> list[ToolCall]:
        """Ask once, under `schemas`, for the call that the reply left out. Never after a denial."""
        if self._has_recovered or not schemas or any(call.result.outcome == "denied" for call in self._calls):
            return []
        self._has_recovered = True
        reply = ChatMessage(role="assistant", content=self._transcript.reply)
        order = ChatMessage(role="user", content=PROMPTS.do_it_now)
        with suppress(HearthError):  # the reply stands, with a correction
            if call := await self._model.request_forced_call(
                schemas, {"num_predict": MAX_CALL_TOKENS}, reply, order
            ):
                return [ToolCall(function=call)]
        return []

    def is_done_earlier(self, call: ToolCall) -> bool:
        """Return whether an earlier turn has a receipt for `call`."""
        return call.function in self._transcript.changing_calls

    def may_be_requested(self, call: ToolCall) -> bool:
        """Return whether the message is no question, and shares a term with the arguments of `call`."""
        message = self._transcript.last_words
        argument_terms = set(terms_of(" ".join(map(str, call.function.arguments.values()))))
        return "?" not in message and not argument_terms.isdisjoint(terms_of(message))

    def build_correction(self) -> str:
        if not any(call.changes for call in self._calls):
            return PROMPTS.nothing_changed
        if not (failures := self._list_failed_actions()):
            summaries = (change.summary for change in list_changes(self._transcript.turn_log))
            return PROMPTS.only_done.format(changes=" ".join(summaries))
        failure = failures[0]
        if failure.result.exit_code:
            return PROMPTS.check_failed.format(command=failure.start.args.get("command"))
        return PROMPTS.partly_done.format(call=failure.label)

    def _is_rerunnable(self, command: ExecutedCall) -> bool:
        """A command of the previous turn may have nothing to do with this one, so it has to be a test."""
        return command in self._calls or bool(find_named_check(str(command.start.args.get("command"))))

    def _list_failed_actions(self) -> list[ExecutedCall]:
        """Return the last call of each change kind, if it failed. An exit code counts only for the check."""
        tools, latest = self._get_tools(), dict[str, ExecutedCall]()
        for call in self._calls:
            tool = tools.get(call.start.name)
            is_check = self._check is not None and call.start.args == self._check.arguments
            if tool and tool.metadata.change_kind and (is_check or not call.has_failed_command):
                latest[tool.metadata.change_kind] = call
        return [call for call in latest.values() if not call.result.success]
