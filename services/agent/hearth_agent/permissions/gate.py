"""Decides whether a call may go ahead: by a rule, or by asking the owner and waiting."""

import asyncio
import re
import secrets
from dataclasses import dataclass

from hearth_agent.permissions.rules import ALL_TOOLS, Rules
from hearth_agent.prompts import PROMPTS
from hearth_agent.schedules.store import Schedules, Stored
from hearth_agent.session import Session
from hearth_common.errors import ForbiddenError, NotFoundError
from hearth_common.wire.agent import PermissionAnswer, Rule
from hearth_common.wire.events import PermissionRequired, PermissionResolved
from hearth_common.wire.schedules import ScheduleChange, ToolGrant

# These could make what is shown read otherwise than what would be done.
_UNSEEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069]")


class PermissionDeniedError(ForbiddenError):
    """The owner, or a rule of theirs, refused the call."""

    def __init__(self) -> None:
        super().__init__(PROMPTS.denied)


@dataclass(frozen=True)
class Need:
    tool: str
    details: str
    subjects: tuple[str, ...]
    """Each has to be allowed."""
    parts: tuple[str, ...] = ()
    """None may be denied. A denial is remembered for the first, or without any, for the subjects."""
    dangers: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    unusual: bool = False
    """It reaches further than the tool does as a rule, so allowing the tool does not allow this."""


@dataclass(frozen=True)
class _Pending:
    session: Session
    need: Need
    request: PermissionRequired
    answer: asyncio.Future[bool]


class Gate:
    def __init__(self, always: Rules, schedules: Schedules) -> None:
        self._schedules = schedules
        self._always = always
        self._pending: dict[str, _Pending] = {}

    async def permit(self, session: Session, need: Need) -> bool:
        """Raises unless it is allowed. True if the owner had to be asked."""
        rules = [*self._lasting(session), *session.store.rules.of(session.id)]
        rules = [rule for rule in rules if rule.tool in (need.tool, ALL_TOOLS)]
        if any(not rule.allow and rule.subject in (None, *need.subjects, *need.parts) for rule in rules):
            raise PermissionDeniedError
        if session.transcript.started.yolo or _allows([rule for rule in rules if rule.allow], need):
            return False
        if not await self._ask(session, need):
            raise PermissionDeniedError
        return True

    def pending(self, session: Session) -> list[PermissionRequired]:
        return [each.request for each in self._pending.values() if each.session is session]

    def answer(self, request_id: str, answer: PermissionAnswer) -> None:
        pending = self._pending.get(request_id)
        if pending is None or pending.answer.done():
            raise NotFoundError("That request has been answered, or its turn has ended.")
        session, need = pending.session, pending.need
        is_grant = answer.scope == "always" and answer.allow and session.transcript.origin == "scheduled"
        if is_grant and (schedule := self._schedule_of(session)):
            granted = [ToolGrant(tool=tool, subject=subject) for tool, subject in _covered(need, answer)]
            self._schedules.change(schedule.id, ScheduleChange(grants=[*schedule.grants, *granted]))
        elif answer.scope != "once":
            rules, owner = (
                (self._always, None)
                if answer.scope == "always" and not is_grant
                else (session.store.rules, session.id)
            )
            for tool, subject in _covered(need, answer):
                rules.add(owner, tool, subject, allow=answer.allow)
        session.append(PermissionResolved(request_id=request_id, allowed=answer.allow, scope=answer.scope))
        del self._pending[request_id]
        pending.answer.set_result(answer.allow)

    def _lasting(self, session: Session) -> list[Rule]:
        """What the owner allows while they watch does not hold for a schedule. What they deny does."""
        rules = self._always.of(None)
        if session.transcript.origin != "scheduled":
            return rules
        grants = schedule.grants if (schedule := self._schedule_of(session)) else []
        granted = [Rule(id="", allow=True, session_id=None, **dict(grant)) for grant in grants]
        return [*(rule for rule in rules if not rule.allow), *granted]

    def _schedule_of(self, session: Session) -> Stored | None:
        return self._schedules.behind(session.id) if session.transcript.origin == "scheduled" else None

    async def _ask(self, session: Session, need: Need) -> bool:
        request = PermissionRequired(
            request_id=secrets.token_hex(8),
            tool=need.tool,
            details=_UNSEEN.sub(lambda found: ascii(found[0])[1:-1], need.details),
            dangerous=bool(need.dangers),
            warnings=[*need.dangers, *need.warnings],
            subjects=list(need.subjects),
        )
        session.append(request)
        answer = asyncio.get_running_loop().create_future()
        self._pending[request.request_id] = _Pending(session, need, request, answer)
        try:
            return bool(await answer)
        finally:
            if self._pending.pop(request.request_id, None):
                session.append(PermissionResolved(request_id=request.request_id, allowed=False))


def _allows(rules: list[Rule], need: Need) -> bool:
    """What is dangerous is only ever allowed by name."""
    if {rule.subject for rule in rules}.issuperset(need.subjects):
        return True
    wide = {rule.tool for rule in rules if rule.subject is None}
    return not need.dangers and (ALL_TOOLS in wide or (need.tool in wide and not need.unusual))


def _covered(need: Need, answer: PermissionAnswer) -> list[tuple[str, str | None]]:
    if answer.covers != "call":
        return [(need.tool if answer.covers == "tool" else ALL_TOOLS, None)]
    return [
        (need.tool, each) for each in (need.subjects if answer.allow else need.parts[:1] or need.subjects)
    ]
