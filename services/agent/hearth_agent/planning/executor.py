"""Takes a plan through its tasks. All that it knows is in the log, so it can go on after a restart."""

from hearth_agent.loop.agent_loop import AgentLoop
from hearth_agent.loop.policy import PolicyFactory, TurnPolicy
from hearth_agent.planning import step_parser, verification
from hearth_agent.planning.outcome_store import Outcome, OutcomeStore
from hearth_agent.planning.subagents import SPECIALISTS
from hearth_agent.planning.verification import Verdict
from hearth_agent.prompts import PROMPTS
from hearth_agent.session import Session
from hearth_agent.tools.registry import ToolRegistry, build_tool_list
from hearth_agent.workspace.path_mentions import Mentions
from hearth_common.tasks import in_thread
from hearth_common.text import clip
from hearth_common.wire.events import PlanUpdated, Reason, TaskEnded, TaskStarted
from hearth_common.wire.modelmgr import SpecialistName

PIVOT_OPTIONS = {"temperature": 0.7}
RESULT_TOKENS = 250
REQUEST_TOKENS = 400
OUT_OF_CALLS = Verdict(False, "The turn has used all of its model calls.", is_final=True)


class PlanExecutor:
    def __init__(self, registry: ToolRegistry, policies: PolicyFactory, experience: OutcomeStore) -> None:
        self._registry = registry
        self._policies = policies
        self._experience = experience

    async def run(self, session: Session, loop: AgentLoop, plan: PlanUpdated) -> Reason:
        plan = plan.model_copy(deep=True)
        for place, step in enumerate(plan.steps):
            if step.status == "done":
                continue
            step.status, step.details = "in_progress", step.details if step.status == "in_progress" else ""
            verdict = await self._carry_out(session, loop, plan, place)
            if not verdict.is_done:
                if not verdict.is_final:
                    self._experience.note(session, "request", Outcome(plan.text, "plan", False, ""))
                loop.emit_reply(PROMPTS.plan_stopped.format(number=place + 1, why=verdict.details))
                return "plan_stopped"
        self._experience.note(session, "request", Outcome(plan.text, "plan", True, ""))
        loop.emit_reply(PROMPTS.plan_done.format(count=len(plan.steps)))
        return "stop"

    async def _carry_out(self, session: Session, loop: AgentLoop, plan: PlanUpdated, place: int) -> Verdict:
        step, transcript = plan.steps[place], session.transcript
        while True:
            is_pivot = bool(step.details)
            verdict = await self._attempt(session, loop, plan, place)
            if not verdict.is_final:
                details = (
                    verification.what_worked(transcript.task_log) if verdict.is_done else verdict.details
                )
                outcome = Outcome(step.text, step.specialist or "", verdict.is_done, details)
                self._experience.note(session, "task", outcome)
            step.details = verdict.details
            result = verification.result_of(
                transcript.task_log, small=(await self._policies.create_policy(session)).name == "guided"
            )
            step.output = clip(result, RESULT_TOKENS) if verdict.is_done else ""
            is_over = verdict.is_done or verdict.is_final or is_pivot
            if is_over:
                step.status = "done" if verdict.is_done else "failed"
            elif step.specialist == "executor":
                step.specialist = "debugger"
            # The plan comes first: after a crash between the two, the task is not done again.
            session.append(plan.model_copy(deep=True))
            session.append(TaskEnded(content=f"{step.text}\n{step.output or step.details}"))
            if is_over:
                return verdict

    async def _attempt(self, session: Session, loop: AgentLoop, plan: PlanUpdated, place: int) -> Verdict:
        """If Hearth stopped in the midst of it, starting again would do things twice, so it goes on."""
        transcript, options = session.transcript, PIVOT_OPTIONS if plan.steps[place].details else {}
        is_under_way = transcript.task is not None and transcript.task.task == place
        goes_on = is_under_way and verification.what_worked(transcript.task_log)
        policy = await (
            self._policies.create_policy(session) if goes_on else self._begin(session, plan, place)
        )
        if (
            not verification.reply_in(transcript.task_log)
            and await loop.run(policy, options) == "max_iterations"
        ):
            return OUT_OF_CALLS
        return await self._judge(session, plan, place)

    async def _begin(self, session: Session, plan: PlanUpdated, place: int) -> TurnPolicy:
        step, transcript = plan.steps[place], session.transcript
        name: SpecialistName = step.specialist or "executor"
        transcript.leave_task()
        if place and transcript.last_file:
            step.text = step_parser.naming(transcript.last_file, step.text)
        planned_tools = await (await self._policies.create_policy(session)).list_planned_tools(step.text)
        if not all(map(SPECIALISTS[name].has, planned_tools)):
            name = step.specialist = "executor"
        specialist = SPECIALISTS[name]
        policy = await self._policies.create_policy(session, transcript.role_for(name))
        tools = [
            tool
            for tool in self._registry.get_builtin_tools(transcript.caller).values()
            if specialist.has(tool.name)
        ]
        schemas = build_tool_list(
            (tool for tool in tools if tool.metadata.is_common),
            (tool for tool in tools if not tool.metadata.is_common),
        )
        session.append(plan.model_copy(deep=True))
        session.append(
            TaskStarted(
                task=place,
                specialist=name,
                instructions=specialist.instructions,
                tools=schemas if tools else [],
                allowed=specialist.tools,
                content=await self._briefing(session, plan, place, small=policy.name == "guided"),
                text=step.text,
            )
        )
        session.append((await policy.build_context(step.text, None, finished=True)).as_event())
        # A new policy has no planned calls. Led from the start, the model would repeat what it has done.
        return await self._policies.create_policy(session) if step.output else policy

    async def _briefing(self, session: Session, plan: PlanUpdated, place: int, *, small: bool) -> str:
        """Told of the whole request, a small model starts on all of it."""
        step = plan.steps[place]
        lines = [] if small else [PROMPTS.task_request.format(request=clip(plan.text, REQUEST_TOKENS))]
        lines += [PROMPTS.task_done.format(task=each.text, result=each.output) for each in plan.steps[:place]]
        lines += [PROMPTS.task_begun.format(calls=step.output)] if step.output else []
        if step.details:
            return "\n".join([*lines, PROMPTS.task_pivot.format(why=step.details)])
        earlier = await self._experience.like(session, "task", step.text)
        for worked, prompt in ((True, PROMPTS.task_worked), (False, PROMPTS.task_failed)):
            notes = (each for each in earlier if each.worked == worked and each.details)
            lines += [prompt.format(task=each.text, how=each.details) for each in notes][:1]
        return "\n".join(lines)

    async def _judge(self, session: Session, plan: PlanUpdated, place: int) -> Verdict:
        step, transcript, named = plan.steps[place], session.transcript, []
        if transcript.caller.is_owner:
            named = await in_thread(Mentions(self._registry.dependencies.workspace_of(session)).of, step.text)
        missing = named[-1].path if named and named[-1].kind == "new" and "note" not in step.text else None
        fix_follows = any(later.specialist == "debugger" for later in plan.steps[place + 1 :])
        if step.output and not missing and not verification.what_worked(transcript.task_log):
            return Verdict(True, f"Before it was cut off: {step.output}.")
        return verification.judge(step, transcript.task_log, missing, fix_follows=fix_follows)
