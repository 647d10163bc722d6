"""Turns a message into the calls that a model which cannot pick a tool is led through."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from hearth_agent.context.layout import Line
from hearth_agent.context.tool_selection import SKILL_PREFIX, ToolMatches
from hearth_agent.policies.guided.intent_rules import Intent, errand_in, steps_for
from hearth_agent.policies.guided.planned_calls import PlannedToolCall
from hearth_agent.policies.guided.shell_examples import recipes_for
from hearth_agent.session import Session
from hearth_agent.tools.description_index import DescriptionIndex
from hearth_agent.workspace.boundaries import Boundaries
from hearth_common.clients import ModelClient
from hearth_common.tasks import Worker, in_thread

if TYPE_CHECKING:
    from hearth_agent.policies.guided.intent_classifier import Classifier


class IntentPlanner:
    def __init__(self, models: ModelClient, boundaries: Boundaries, index: DescriptionIndex) -> None:
        self._models = models
        self._boundaries = boundaries
        self._index = index
        self.worker = Worker(self._prepare_classifier)

    async def parse_intent(self, session: Session, text: str) -> Intent:
        transcript, directory = session.transcript, session.transcript.started.working_dir
        workspace = self._boundaries.workspace(directory) if transcript.caller.is_owner else None
        opens_chat = all(role == "user" for role, _ in transcript.said)
        intent = await in_thread(
            errand_in,
            text,
            workspace,
            transcript.last_file,
            project=directory is not None,
            opens_chat=opens_chat,
        )
        is_undo = intent.ordered == PlannedToolCall("undo_note_change")
        return replace(intent, ordered=PlannedToolCall(transcript.undoes_last_change)) if is_undo else intent

    async def plan_calls(
        self, session: Session, intent: Intent, matches: ToolMatches
    ) -> list[PlannedToolCall]:
        transcript = session.transcript
        if session.in_turn and transcript.has_attachments:  # the model has what it needs
            return [intent.ordered] if intent.ordered else []
        calls = await steps_for(intent, self._classifier.scores) or list(
            map(PlannedToolCall, matches.mcp_tools[:1])
        )
        for skill in matches.skills[:1]:
            if SKILL_PREFIX + skill not in transcript.offered and not intent.ordered:
                calls.insert(0, PlannedToolCall("use_skill", {"name": skill}))
        return calls

    async def find_shell_examples(self, intent: Intent, calls: list[PlannedToolCall]) -> list[Line]:
        requests = [call.words for call in calls if call.tool == "bash" and call.words]
        return [
            Line(example)
            for request in requests
            for example in await recipes_for(request, intent.named_in(request), self._index)
        ]

    async def _prepare_classifier(self) -> None:
        if (await self._models.role("chat")).policy == "guided":
            await self._classifier.prepare()

    @cached_property
    def _classifier(self) -> Classifier:
        """Imported late, because it needs numpy."""
        from hearth_agent.policies.guided.intent_classifier import Classifier

        return Classifier(self._models)
