"""Runs the probe's phases on one model and derives its profile."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime

from hearth_common.settings import Settings
from hearth_common.wire.modelmgr import ChatMessage, ChatRequest, ModelProfile, PolicyName, ProbeScore
from hearth_modelmgr.catalog import Model
from hearth_modelmgr.error_patterns import is_malformed_call
from hearth_modelmgr.ollama import Ollama, OllamaError
from hearth_modelmgr.payload import chat_payload
from hearth_modelmgr.profiles.cases import load_suite
from hearth_modelmgr.profiles.phases import (
    ConstrainedPhase,
    NativePhase,
    Phase,
    PhaseName,
    build_format_check,
    can_start_action_json,
)


@dataclass(frozen=True)
class CaseResult:
    case_name: str
    passed: bool
    reply: ChatMessage
    seconds: float


class _FormatIgnoredError(Exception):
    """A reply violates its request's `format`."""


class Probe:
    def __init__(self, settings: Settings, ollama: Ollama, model: Model) -> None:
        self._settings = settings
        self._ollama = ollama
        self._model = model
        self._suite = load_suite()
        self._format_checked = False
        self.results: dict[PhaseName, list[CaseResult]] = {"native": [], "constrained": []}

    async def measure_profile(self, *, incremental_prefill: bool = False) -> ModelProfile:
        """After a cancellation or an error, the next call resumes at the first case without a result.

        Ollama may not abort a prefill. `incremental_prefill` splits each phase's prefix over several
        requests, which takes longer in total but bounds how long a cancelled request blocks a turn.
        """
        try:
            policy, measurable = await self._run_phases(incremental_prefill), True
        except _FormatIgnoredError:
            policy, measurable = "native", False
        return ModelProfile(
            policy=policy,
            measurable=measurable,
            native=self._get_score("native"),
            constrained=self._get_score("constrained"),
            measured_at=datetime.now(UTC),
        )

    async def _run_phases(self, incremental_prefill: bool) -> PolicyName:
        if not self._format_checked:
            await self._request_reply(build_format_check(self._suite))
            self._format_checked = True
        phases: list[Phase] = [NativePhase(self._suite)] if self._model.can("tools") else []
        for phase in [*phases, ConstrainedPhase(self._suite)]:
            if incremental_prefill and self._get_verdict(phase) is None:
                await self._prefill_prefix(phase)
            while (verdict := self._get_verdict(phase)) is None:
                await self._run_next_case(phase)
            if verdict:
                return phase.name
        return "guided"

    def _get_verdict(self, phase: Phase) -> bool | None:
        """Whether the model passes `phase`, or None while the remaining cases could change that."""
        results = self.results[phase.name]
        pass_count = sum(result.passed for result in results)
        if len(results) - pass_count > phase.max_failures:
            return False
        return True if pass_count >= len(self._suite.cases) - phase.max_failures else None

    def _get_score(self, phase_name: PhaseName) -> ProbeScore | None:
        if results := self.results[phase_name]:
            return ProbeScore(passed=sum(result.passed for result in results), attempted=len(results))
        return None

    async def _prefill_prefix(self, phase: Phase) -> None:
        step = phase.tools_per_prefill_step
        for tool_count in range(step, len(self._suite.tools), step):
            request = phase.build_request(self._suite.cases[0], tool_count)
            request.messages[1:] = [ChatMessage(role="user", content="Hi")]
            request.options["num_predict"] = 1
            await self._request_reply(request)

    async def _run_next_case(self, phase: Phase) -> None:
        results = self.results[phase.name]
        case, start_time = self._suite.cases[len(results)], time.monotonic()
        reply = await self._request_reply(phase.build_request(case))
        passed = phase.grade_reply(case, reply)
        results.append(CaseResult(case.name, passed, reply, time.monotonic() - start_time))

    async def _request_reply(self, request: ChatRequest) -> ChatMessage:
        """An unparseable tool call is the model's failure, not Ollama's, and becomes an empty reply."""
        request.options["temperature"] = 0
        payload = chat_payload(request, self._model, self._settings, stream=False) | {"think": False}
        try:
            reply = (await self._ollama.reply(payload)).message
        except OllamaError as error:
            if not is_malformed_call(error):
                raise
            return ChatMessage(role="assistant")
        if request.format and not can_start_action_json(reply.content):
            raise _FormatIgnoredError
        return reply
