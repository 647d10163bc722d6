"""Decides whether a request needs a plan, and writes its tasks."""

from typing import Any

from pydantic import BaseModel, Field, ValidationError

from hearth_agent.loop.agent_loop import AgentLoop
from hearth_agent.loop.policy import PolicyFactory
from hearth_agent.planning import step_parser
from hearth_agent.planning.outcome_store import OutcomeStore
from hearth_agent.planning.subagents import SPECIALISTS
from hearth_agent.prompts import PROMPTS
from hearth_agent.session import Session
from hearth_common.wire.events import PlanStep, Status
from hearth_common.wire.modelmgr import ChatMessage, SpecialistName

FEWEST_TASKS, MOST_TASKS = 2, 7
TASK_CHARACTERS = 400
PLAN_TOKENS = 700


class _Task(BaseModel):
    task: str = Field(pattern=r"\w")
    specialist: SpecialistName


class _Plan(BaseModel):
    tasks: list[_Task] = Field(min_length=FEWEST_TASKS, max_length=MOST_TASKS)


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}


_TASK = _object(task={"type": "string", "maxLength": TASK_CHARACTERS}, specialist={"enum": list(SPECIALISTS)})
_TASKS = {"type": "array", "items": _TASK, "minItems": FEWEST_TASKS, "maxItems": MOST_TASKS}
_WRITE_PLAN = {"type": "function", "function": {"name": "write_plan", "parameters": _object(tasks=_TASKS)}}


class Planner:
    def __init__(self, policies: PolicyFactory, experience: OutcomeStore, plan_from_steps: int) -> None:
        self._policies = policies
        self._experience = experience
        self._plan_from_steps = plan_from_steps

    async def is_needed(self, session: Session, steps: list[str]) -> bool:
        """For a request that orders these steps. If its like has been met, how that went decides."""
        for outcome in await self._experience.like(session, "request", session.transcript.last_words):
            return outcome.worked == (outcome.way == "plan")
        return 0 < self._plan_from_steps <= len(steps)

    async def create_tasks(self, session: Session, loop: AgentLoop) -> list[PlanStep]:
        """None, or two and more. A small model invents tasks, so it gets only those that are spelled out."""
        spelled_out = step_parser.steps_in(session.transcript.last_words)
        steps = [PlanStep(text=each, specialist=step_parser.specialist_for(each)) for each in spelled_out]
        steps = steps if FEWEST_TASKS <= len(steps) <= MOST_TASKS else []
        policy = await self._policies.create_policy(session, session.transcript.role_for("architect"))
        if policy.name != "guided":
            loop.model.render_request = policy.render_request
            steps = await self._written(session, loop) or steps
        for step in steps:
            earlier = await self._experience.like(session, "task", step.text)
            if any(each.way == step.specialist and not each.worked for each in earlier):
                proven = (
                    name for each in earlier for name in SPECIALISTS if each.worked and each.way == name
                )
                step.specialist = next(proven, step.specialist)
        return steps

    async def _written(self, session: Session, loop: AgentLoop) -> list[PlanStep]:
        """The request starts as the chat's own does, so little of it is left to read."""
        session.append(Status(message="Making a plan"))
        specialists = "\n".join(f"- {name}: {each.purpose}" for name, each in SPECIALISTS.items())
        instruction = ChatMessage(role="user", content=PROMPTS.architect.format(specialists=specialists))
        role = session.transcript.role_for("architect")
        call = await loop.model.request_forced_call(
            [_WRITE_PLAN], {"num_predict": PLAN_TOKENS}, instruction, role=role
        )
        try:
            tasks = _Plan.model_validate(call.arguments if call else {}).tasks
        except ValidationError:
            return []
        unique = {" ".join(each.task.split()): each.specialist for each in tasks}
        steps = [PlanStep(text=text, specialist=specialist) for text, specialist in unique.items()]
        return steps if len(steps) >= FEWEST_TASKS else []
