"""Finds the session that a client's history belongs to, or makes one that starts with that history."""

import hashlib
import json
from dataclasses import dataclass
from datetime import UTC, datetime

from hearth_agent.completions.schemas import ClientMessage
from hearth_agent.context.system_prompt import SystemPromptBuilder
from hearth_agent.editing import standing
from hearth_agent.schemas import LoggedEvent
from hearth_agent.session import Session
from hearth_agent.sessions import Sessions
from hearth_agent.store import SessionStore
from hearth_common.callers import Caller
from hearth_common.wire import events
from hearth_common.wire.agent import NewSession


@dataclass(frozen=True)
class Thread:
    session: Session
    replaces: int | None = None


def digest_of(caller: Caller, messages: list[ClientMessage]) -> str:
    said = [caller.client_id, *([each.role, each.text] for each in messages)]
    return hashlib.sha256(json.dumps(said).encode()).hexdigest()


class Threads:
    def __init__(
        self, stores: tuple[SessionStore, SessionStore], sessions: Sessions, opening: SystemPromptBuilder
    ) -> None:
        self._saved, self._unsaved = stores
        self._sessions = sessions
        self._opening = opening

    async def of(self, caller: Caller, history: list[ClientMessage], words: str, *, save: bool) -> Thread:
        store = self._saved if save else self._unsaved
        if found := store.reached_by(digest_of(caller, history)):
            session_id, last_event = found
            if thread := _continued(self._sessions.open(session_id, caller), last_event, words):
                return thread
        started = await self._opening.of(NewSession(), caller)
        instructions = [each.text for each in history if each.role in ("system", "developer")]
        started.system = "\n\n".join([started.system, *instructions])
        return Thread(self._sessions.open(store.create(started, _as_log(history)), caller))


def _continued(session: Session, last_event: int, words: str) -> Thread | None:
    """It has to end there, or one turn later if that turn is asked for again."""
    if session.in_turn:
        return None
    if session.last_id == last_event:
        return Thread(session)
    log = standing(session.store.condensed(session.id))
    later = [each for each in log if each.id > last_event and isinstance(each.event, events.UserMessage)]
    if last_event not in (each.id for each in log):
        return None
    match later:
        case []:
            return Thread(session)
        case [LoggedEvent(id=turn, event=events.UserMessage(content=asked))] if asked == words:
            return Thread(session, turn)
    return None


def _as_log(history: list[ClientMessage]) -> list[LoggedEvent]:
    """It does not go into memory: what Hearth has answered before is there already."""
    log: list[events.Event] = []
    for message in history:
        if message.role == "user":
            log.append(events.UserMessage(content=message.text, origin="client"))
        elif message.role == "assistant" and message.text:
            log.append(events.AssistantMessage(content=message.text))
    ended: list[events.Event] = []
    for event, following in zip(log, [*log[1:], None], strict=False):
        is_last = not isinstance(following, events.AssistantMessage)
        ended += [event, *[events.Completed(reason="stop", stats=events.TurnStats())] * is_last]
    return [
        LoggedEvent(id=number, at=datetime.now(UTC), event=event) for number, event in enumerate(ended, 2)
    ]
