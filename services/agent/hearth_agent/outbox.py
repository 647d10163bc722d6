"""Hands every message to memory. An entry is written with its message and stays until memory has it."""

from collections.abc import Callable

from hearth_agent.store import SessionStore
from hearth_common.clients import MemoryClient
from hearth_common.echoes import ERASED
from hearth_common.tasks import Worker
from hearth_common.wire.events import AssistantMessage, UserMessage
from hearth_common.wire.memory import ASSISTANT, OWNER, EraseRequest, Message, Withdrawal

PATIENCE_SECONDS = 1.0


class Outbox:
    def __init__(self, store: SessionStore, memory: MemoryClient) -> None:
        self._store = store
        self._memory = memory
        self.on_erasure: Callable[[], None] = lambda: None
        self.worker = Worker(self._deliver)

    async def deliver_others(self, session_id: str) -> None:
        """So that this session can recall what was said in another one a moment ago."""
        if self._store.owes_memory(except_session=session_id):
            await self.worker.finish(PATIENCE_SECONDS)

    async def _deliver(self) -> None:
        while entry := self._store.next_for_memory():
            number, session_id, logged, private = entry
            if logged is None:
                await self._memory.erase(EraseRequest(conversation=session_id))
                self.on_erasure()
            elif (
                isinstance(event := logged.event, UserMessage | AssistantMessage) and event.content != ERASED
            ):
                message = Message(
                    id=f"{session_id}:{logged.id}",
                    conversation=session_id,
                    speaker=OWNER if isinstance(event, UserMessage) else ASSISTANT,
                    origin=event.origin if isinstance(event, UserMessage) else "model",
                    text=event.content,
                    at=logged.at,
                    private=private,
                )
                await self._memory.store([message])
                if isinstance(event, UserMessage) and event.replaces:
                    await self._withdraw(message, event.replaces, logged.id)
            self._store.delivered(number)

    async def _withdraw(self, successor: Message, replaced: int, last: int) -> None:
        """What the owner said in later turns was not edited, so it stays remembered."""
        session_id = successor.conversation
        ids = [replaced, *self._store.replies_between(session_id, replaced, last)]
        await self._memory.withdraw(
            Withdrawal(
                conversation=session_id,
                source_ids=[f"{session_id}:{each}" for each in ids],
                successor=successor.id,
            )
        )
