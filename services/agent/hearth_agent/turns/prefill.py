"""Has the model read a message while it is being written. A draft lives only in this object."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from hearth_agent.context.layout import SENTENCE_ENDS, ContextBlock
from hearth_agent.context.retrieval import Retriever
from hearth_agent.loop.policy import PolicyFactory
from hearth_agent.session import Session
from hearth_agent.transcript import role_of, with_context
from hearth_common.clients import ModelClient
from hearth_common.errors import HearthError
from hearth_common.tasks import Worker
from hearth_common.wire.events import Origin
from hearth_common.wire.modelmgr import ReadAheadRequest


@dataclass(frozen=True, eq=False)
class Draft:
    session: Session
    words: str
    origin: Origin | None = None
    swap: bool = False


class DraftPrefiller:
    def __init__(
        self, policies: PolicyFactory, retriever: Retriever, models: ModelClient, busy: Callable[[], bool]
    ) -> None:
        """While `busy`, the newest draft waits."""
        self._policies = policies
        self._retriever = retriever
        self._models = models
        self._busy = busy
        self._newest: Draft | None = None
        self._read: tuple[tuple[str, int], ContextBlock] | None = None
        self.worker = Worker(self._catch_up)

    def offer(
        self, session: Session, words: str, origin: Origin | None = None, *, swap: bool = False
    ) -> None:
        self._newest = Draft(session, words.rstrip(), origin, swap)
        self.worker.wake()

    def after_turn(self, session: Session) -> None:
        """Has the reply read back, unless a draft is waiting, which will do that too.

        Written text often splits into other tokens when it is read, and the cache is lost from there on.
        """
        self._newest = self._newest or Draft(session, "")
        self.worker.wake()

    def take(self, session: Session) -> ContextBlock | None:
        """Drops the session's draft, and returns the block that the model read with it."""
        if self._newest and self._newest.session is session:
            self._newest = None
        return self._block_read(session)

    def drop_block(self) -> None:
        """It may hold a line that is no longer to be recalled."""
        self._read = None
        self._retriever.clear_cache()

    def _block_read(self, session: Session) -> ContextBlock | None:
        return self._read[1] if self._read and self._read[0] == (session.id, session.last_id) else None

    async def _catch_up(self) -> None:
        while (draft := self._newest) and not self._is_waiting(draft):
            with suppress(HearthError):  # if it matters, the turn will meet the same error and show it
                await self._read_draft(draft)
            if self._is_current(draft):
                self._newest = None

    async def _read_draft(self, draft: Draft) -> None:
        session, words = draft.session, draft.words
        place = (session.id, session.last_id)
        transcript = session.transcript
        role = transcript.role_for(role_of(draft.origin)) if draft.origin else transcript.answering_role
        policy = await self._policies.create_policy(session, role)
        block, request = None, transcript.request()
        if words:
            finished = words.endswith(SENTENCE_ENDS)
            block = await policy.build_context(words, self._block_read(session), finished=finished)
            request = transcript.request(with_context(words, block.as_event()))
        request = policy.render_request(request.model_copy(update={"model": role}))
        while self._is_current(draft):
            self._read = (place, block) if block else None
            if not (await self._models.read_ahead(ReadAheadRequest(swap=draft.swap, **dict(request)))).more:
                if block and self._read:  # `drop_block` may have come meanwhile
                    self._read = (place, replace(block, lines_read=len(block.head)))
                return

    def _is_waiting(self, draft: Draft) -> bool:
        return draft.session.in_turn or self._busy()

    def _is_current(self, draft: Draft) -> bool:
        return self._newest is draft and not self._is_waiting(draft)
