"""Tools that work on the chat itself: its plan, and its stored outputs."""

import re
from typing import Annotated

from pydantic import BeforeValidator, Field

from hearth_agent.paging import first_page
from hearth_agent.tools.base import ToolContext, ToolReturn
from hearth_common.errors import InvalidError
from hearth_common.wire.base import MAX_SQLITE_INTEGER
from hearth_common.wire.events import PlanStep, PlanUpdated

MAX_STEPS = 30

_DONE = ("done", "completed", "complete", "finished")


def _marked(step: object) -> object:
    """Models trained on other agents send each step as an object, with its status."""
    if not isinstance(step, dict):
        return step
    text = next((value for key, value in step.items() if key not in ("status", "id")), "")
    return f"[x] {text}" if str(step.get("status")).lower() in _DONE else text


Steps = Annotated[list[Annotated[str, BeforeValidator(_marked)]], Field(min_length=1, max_length=MAX_STEPS)]
Number = Annotated[int, Field(ge=0, le=MAX_SQLITE_INTEGER)]


async def update_plan(context: ToolContext, steps: Steps) -> ToolReturn:
    """Show the user your plan. Start each finished step with [x]."""
    plan = [
        PlanStep(
            text=re.sub(r"^\[.?\] *", "", step),
            status="done" if step.lower().startswith("[x]") else "pending",
        )
        for step in map(str.strip, steps)
    ]
    if current := next((step for step in plan if step.status == "pending"), None):
        current.status = "in_progress"
    context.session.append(PlanUpdated(steps=plan))
    return ToolReturn(f"Next: {current.text}" if current else "All steps are done.")


async def read_output(context: ToolContext, id: Number, offset: Number = 0) -> ToolReturn:
    """Read on in a long output or an attached file."""
    text = context.session.store.belongings.item(context.session.id, id, "text")
    if offset >= len(text):
        raise InvalidError(f"It has only {len(text)} characters.")
    return ToolReturn(first_page(text, context.page, id, offset))
