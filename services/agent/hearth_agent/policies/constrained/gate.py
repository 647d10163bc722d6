"""Decides from the likeliest first tokens of a reply whether the model acts or answers.

Each threshold applies to the probability that the reply starts with the brace of an action.
"""

from hearth_agent.loop.model_caller import TEXT_ANSWER_SCHEMA, ModelCaller
from hearth_agent.loop.policy import Step
from hearth_agent.prompts import PROMPTS
from hearth_agent.receipts import ExecutedCall
from hearth_common.wire.modelmgr import ChatMessage

ACTION_THRESHOLD = 0.4
THRESHOLD_AFTER_CHANGE = 0.6  # a needless further action would change something unrelated
THRESHOLD_AFTER_NAMED_READS = 0.15  # after a tool's output, the model leans towards answering
CERTAIN_PROBABILITY = 0.9

REPORT_STEP = Step(forced_schemas=[TEXT_ANSWER_SCHEMA], prompt=PROMPTS.report_outcome, is_answer=True)

_QUESTION_MARKS = frozenset("?？؟")


async def choose_answer_step(
    model: ModelCaller, message: str, calls: list[ExecutedCall], *, has_picked: bool
) -> Step | None:
    """Return the step that answers, or None if the model acts. Without `has_picked`, code made `calls`."""
    if not (tokens := await model.predict_first_token()):
        return None
    probability = sum(value for token, value in tokens.items() if token.lstrip().startswith("{"))
    would_write_json = probability >= max(tokens.values())
    is_question = not _QUESTION_MARKS.isdisjoint(message)
    if report := format_receipts(calls):
        if probability >= THRESHOLD_AFTER_CHANGE:
            return None
        if not is_question and all(change.kind == "schedule" for call in calls for change in call.changes):
            return Step(text=report)  # the model would misstate the times
        return REPORT_STEP if would_write_json else Step(is_answer=True)
    if calls and not has_picked:
        is_answer = probability < THRESHOLD_AFTER_NAMED_READS
    else:
        is_answer = probability < ACTION_THRESHOLD and not would_write_json
    if is_question and not (is_answer or calls) and probability < CERTAIN_PROBABILITY:
        topic_question = ChatMessage(role="user", content=PROMPTS.question_topic)
        is_answer = await model.estimate_word_probability("general", topic_question) > CERTAIN_PROBABILITY
    return Step(forced_schemas=[TEXT_ANSWER_SCHEMA] * would_write_json, is_answer=True) if is_answer else None


def format_receipts(calls: list[ExecutedCall]) -> str:
    """Return the summaries of the changes that `calls` made, unless the last call failed."""
    summaries = [change.summary for call in calls for change in call.changes]
    return "\n".join(summaries) if calls and calls[-1].result.success else ""
