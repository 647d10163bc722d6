"""Decides whether a task is done by what happened, and never by what the model says of it."""

from dataclasses import dataclass

from hearth_agent.planning import step_parser
from hearth_agent.receipts import ExecutedCall, list_calls, list_changes
from hearth_common.text import clip
from hearth_common.wire import events

DETAIL_TOKENS = 60

_ONLY_ABOUT_THE_CHAT = ("help", "use_skill", "read_output")


@dataclass(frozen=True)
class Verdict:
    is_done: bool
    details: str
    """The evidence, or what is missing."""
    is_final: bool = False
    """Trying another way would go against the owner's answer."""


def judge(
    step: events.PlanStep, log: list[events.Event], missing: str | None, *, fix_follows: bool
) -> Verdict:
    """`log` is of one attempt. `missing` is a file that the task names last, if there is still none."""
    calls, answer = _list_task_calls(log), reply_in(log)
    if any(call.result.outcome == "denied" for call in calls):
        return Verdict(False, "You did not allow what it needed.", is_final=True)
    worked = any(call.result.success for call in calls)
    if answer.endswith("?") and not worked and (step.specialist != "general" or answer.count(". ") < 2):
        return Verdict(False, f"It keeps asking: “{clip(answer, DETAIL_TOKENS)}”")
    if step.specialist == "general":
        return Verdict(bool(answer), "Answered." if answer else "It gave no answer.")
    if not calls:
        return Verdict(False, "It called no tool, so nothing shows that it was done.")
    needs_change = step.specialist != "researcher" and step_parser.asks_for_change(step.text)
    call, last = calls[-1], calls[-1].result
    may_fail = (
        call.has_failed_command and not needs_change and (fix_follows or step_parser.finds_out(step.text))
    )
    if not (last.success or may_fail):
        return Verdict(False, f"{last.name} failed: {clip(last.output[-300:], DETAIL_TOKENS)}")
    if changes := clip(
        " ".join(dict.fromkeys(change.summary for change in list_changes(log))), DETAIL_TOKENS
    ):
        is_lacking = missing and step_parser.makes_a_file(step.text)
        return Verdict(not is_lacking, f"There is still no {missing}." if is_lacking else changes)
    return Verdict(not needs_change, "Nothing was changed." if needs_change else f"{call.label}.")


def reply_in(log: list[events.Event]) -> str:
    replies = [each for each in log if isinstance(each, events.AssistantMessage)]
    return replies[-1].content.strip() if replies and not replies[-1].tool_calls else ""


def result_of(log: list[events.Event], *, small: bool) -> str:
    """What later tasks are told. A small model may deny what it has just read, so they get that itself."""
    results = (call.result for call in _list_task_calls(log))
    outputs = [result.output for result in results if result.success and result.name in ("read", "grep")]
    return "\n".join(outputs) if small and outputs and not list_changes(log) else reply_in(log)


def what_worked(log: list[events.Event]) -> str:
    return "; ".join([call.label for call in _list_task_calls(log) if call.result.success][-2:])


def what_changed(log: list[events.Event]) -> str:
    """The calls that worked, if they changed anything."""
    return what_worked(log) if list_changes(log) else ""


def _list_task_calls(log: list[events.Event]) -> list[ExecutedCall]:
    return [call for call in list_calls(log) if call.start.name not in _ONLY_ABOUT_THE_CHAT]
