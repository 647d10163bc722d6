"""Chooses, once, how a message is handled: by a shortcut, a plan or the tool loop, and under which policy."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from hearth_agent.context.compaction import Compactor
from hearth_agent.context.layout import ContextBlock
from hearth_agent.loop.agent_loop import AgentLoop
from hearth_agent.loop.policy import PolicyFactory, TurnPolicy
from hearth_agent.planning import step_parser
from hearth_agent.planning.executor import PlanExecutor
from hearth_agent.planning.outcome_store import Outcome, OutcomeStore
from hearth_agent.planning.planner import FEWEST_TASKS, MOST_TASKS, Planner
from hearth_agent.policies.guided.schedule_intent import answers_when, requested
from hearth_agent.session import Session
from hearth_agent.tools.registry import ToolRegistry
from hearth_common.tasks import running
from hearth_common.wire.events import PlanUpdated, Reason, Status

type Handler = Callable[[Session, AgentLoop], Awaitable[Reason]]

MIN_TOOL_STEPS = 2
FIRST_STATUS_SECONDS = 2
STATUS_INTERVAL_SECONDS = 15

_NO_PLAN = "Answered without a plan: the model could not write one. List the steps to get one."
_OWNER_ORIGINS = ("typed", "spoken")


class MessageRouter:
    def __init__(
        self,
        registry: ToolRegistry,
        policies: PolicyFactory,
        planner: Planner,
        plan_executor: PlanExecutor,
        outcomes: OutcomeStore,
        compactor: Compactor,
    ) -> None:
        self._registry = registry
        self._policies = policies
        self._planner = planner
        self._plan_executor = plan_executor
        self._outcomes = outcomes
        self._compactor = compactor

    async def route_message(
        self, session: Session, loop: AgentLoop, draft: ContextBlock | None, plan: bool | None
    ) -> Reason:
        """Handle the session's latest message. `plan` is the owner's choice, if they made one."""
        transcript, text = session.transcript, session.transcript.last_words
        if transcript.unfinished_plan and step_parser.asks_to_resume(text):
            return await self.resume_plan(session, loop)
        async with running(_report_setup(session)):  # the model's profile is known once setup has finished
            policy = await self._policies.create_policy(session)
        if policy.name == "guided" and not plan and (requests := _parse_schedule_requests(session)):
            return await self._create_schedules(session, loop, policy, requests)
        await self._registry.dependencies.outbox.deliver_others(session.id)
        await self._compactor.before_reply(session)
        steps = [] if plan else await _parse_listed_steps(session, policy)
        needs_plan = plan or (plan is None and steps and await self._planner.is_needed(session, steps))
        if needs_plan and (tasks := await self._planner.create_tasks(session, loop)):
            return await self._plan_executor.run(session, loop, PlanUpdated(steps=tasks, text=text))
        context = (await policy.build_context(text, draft, finished=True)).as_event()
        context.notices += [_NO_PLAN] if plan else []
        session.append(context)
        reason = await loop.run(policy)
        if steps and reason in ("no_progress", "max_iterations"):
            self._outcomes.note(session, "request", Outcome(text, "loop", False, ""))
        self._outcomes.record_turn(session)
        return reason

    async def resume_plan(self, session: Session, loop: AgentLoop) -> Reason:
        assert session.transcript.plan
        return await self._plan_executor.run(session, loop, session.transcript.plan)

    async def _create_schedules(
        self, session: Session, loop: AgentLoop, policy: TurnPolicy, requests: list[dict[str, Any]]
    ) -> Reason:
        tool = self._registry.get_tools(session)["schedule_task"]
        results = [await loop.call_tool(tool, **arguments) for arguments in requests]
        if all(result.outcome == "denied" for result in results):  # then it was meant for now
            return await loop.run(policy)
        loop.emit_reply("\n\n".join(result.output for result in results))
        return "stop"


async def _report_setup(session: Session) -> None:
    await asyncio.sleep(FIRST_STATUS_SECONDS)
    while True:
        session.append(Status(message="Waiting for Hearth to finish setting up"))
        await asyncio.sleep(STATUS_INTERVAL_SECONDS)


def _parse_schedule_requests(session: Session) -> list[dict[str, Any]]:
    """Return the arguments of each `schedule_task` that the message orders, or whose question it answers."""
    transcript, text = session.transcript, session.transcript.last_words
    if transcript.origin not in _OWNER_ORIGINS or transcript.has_attachments:
        return []
    if (pending := transcript.unscheduled) and answers_when(text):
        return [pending | {"when": "; ".join(filter(None, [str(pending.get("when", "")), text]))}]
    return requested(text)


async def _parse_listed_steps(session: Session, policy: TurnPolicy) -> list[str]:
    """Return the orders that the message lists, if the policy leads the model through tools for them.

    A task sees neither an attachment nor the chat.
    """
    transcript = session.transcript
    steps = step_parser.steps_in(transcript.last_words)
    if not FEWEST_TASKS <= len(steps) <= MOST_TASKS or transcript.has_attachments:
        return []
    if (len(transcript.said) > 1 and step_parser.points_back(steps[0])) or not all(
        map(step_parser.is_order, steps)
    ):
        return []
    tool_step_count = sum([bool(await policy.list_planned_tools(step)) for step in steps])
    return steps if tool_step_count >= MIN_TOOL_STEPS else []
