"""Chooses the policy that a model's profile names."""

from contextlib import suppress

from hearth_agent.loop.policy import TurnPolicy
from hearth_agent.policies.constrained.policy import ConstrainedPolicy
from hearth_agent.policies.guided.intent_planner import IntentPlanner
from hearth_agent.policies.guided.policy import GuidedPolicy
from hearth_agent.policies.native import NativePolicy, PolicyDependencies
from hearth_agent.session import Session
from hearth_common.clients import ModelClient
from hearth_common.errors import HearthError
from hearth_common.wire.modelmgr import ChatRequest, Role, RoleState


class ProfilePolicyFactory:
    def __init__(self, models: ModelClient, dependencies: PolicyDependencies, intents: IntentPlanner) -> None:
        self._models = models
        self._dependencies = dependencies
        self._intents = intents

    async def create_policy(self, session: Session, role: Role | None = None) -> TurnPolicy:
        state = RoleState(role=role or session.transcript.answering_role, model=None)
        with suppress(HearthError):  # the turn will meet the same error, and show it
            state = await self._models.role(state.role)
        match state.policy:
            case "guided":
                return GuidedPolicy(session, self._dependencies, self._intents)
            case "constrained":
                return ConstrainedPolicy(session, self._dependencies)
            case "native":
                return NativePolicy(session, self._dependencies, can_review=state.measured)

    async def render_request(self, session: Session, request: ChatRequest) -> ChatRequest:
        return (await self.create_policy(session, request.model)).render_request(request)
