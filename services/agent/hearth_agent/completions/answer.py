"""One turn, as the plain text that OpenAI's clients expect."""

from collections.abc import AsyncIterator

from hearth_agent.completions.schemas import FinishReason, Usage
from hearth_agent.permissions.gate import Gate
from hearth_agent.session import Session
from hearth_common.errors import HearthError
from hearth_common.wire import events
from hearth_common.wire.agent import PermissionAnswer
from hearth_common.wire.modelmgr import CONTEXT_OVERFLOW

BETWEEN_REPLIES = "\n\n"


class Answer:
    def __init__(self, session: Session, gate: Gate) -> None:
        self._session = session
        self._gate = gate
        self._replies: list[str] = []
        self.streamed = ""
        self.last_event = 0
        """0 until the turn has ended."""
        self.finish_reason: FinishReason = "stop"
        self.usage = Usage()

    @property
    def whole(self) -> str:
        """Without the replies that broke off, which a stream cannot take back."""
        return BETWEEN_REPLIES.join(self._replies)

    async def pieces(self) -> AsyncIterator[str]:
        gap = ""
        async for logged in self._session.follow(self._session.turn_id):
            match event := logged.event:
                case events.TextDelta():
                    self.streamed += gap + event.content
                    yield gap + event.content
                    gap = ""
                case events.AssistantMessage() | events.ReplyDiscarded():
                    gap = BETWEEN_REPLIES * bool(self.streamed)
                    if isinstance(event, events.AssistantMessage) and event.content:
                        self._replies.append(event.content)
                case events.PermissionRequired() if event in self._gate.pending(self._session):
                    self._gate.answer(event.request_id, PermissionAnswer(allow=False))  # nobody can be asked
                case events.Completed(stats=stats):
                    read = max(0, stats.context_tokens - stats.output_tokens)
                    total = read + stats.output_tokens
                    self.usage = Usage(
                        prompt_tokens=read, completion_tokens=stats.output_tokens, total_tokens=total
                    )
                    self.last_event = logged.id
                    self.finish_reason = "stop" if event.reason == "stop" else "length"
                    return
                case events.Failed():
                    # OpenAI's clients try again after a 5xx, and each try would be a turn.
                    status = 400 if event.code == CONTEXT_OVERFLOW else 424
                    raise HearthError(event.message, code=event.code, status=status)
