"""Carries the owner's erasures from memory into the chats' logs. Nothing else rewrites a log."""

from collections import defaultdict

from hearth_agent.outbox import Outbox
from hearth_agent.redaction import Redaction, Sentences
from hearth_agent.sessions import Sessions
from hearth_agent.store import SessionStore
from hearth_agent.turns.prefill import DraftPrefiller
from hearth_common.callers import Caller
from hearth_common.clients import MemoryClient
from hearth_common.errors import UnavailableError
from hearth_common.tasks import Worker
from hearth_common.wire.agent import SessionChange
from hearth_common.wire.events import AssistantMessage
from hearth_common.wire.memory import Erasure, Rewording

PATIENCE_SECONDS = 300


class Erasures:
    def __init__(
        self,
        stores: tuple[SessionStore, SessionStore],
        sessions: Sessions,
        read_ahead: DraftPrefiller,
        outbox: Outbox,
        memory: MemoryClient,
    ) -> None:
        self._stores = stores
        self._sessions = sessions
        self._read_ahead = read_ahead
        self._outbox = outbox
        self._memory = memory
        self.worker = Worker(self._catch_up)
        outbox.on_erasure = self.worker.wake

    async def finish(self) -> None:
        """Waits unless memory is down. Then the rest follows when it is back."""
        self._stores[0].scrub()
        for worker in (self._outbox.worker, self.worker, self._outbox.worker):
            await worker.finish(PATIENCE_SECONDS)

    async def confirm(self) -> None:
        await self.finish()
        if self.worker.problem:
            raise UnavailableError(self.worker.problem)

    async def _catch_up(self) -> None:
        """A reply that loses words is an erasure in its turn, since other chats may have recalled it."""
        while erasures := await self._memory.erasures():
            self._read_ahead.drop_block()
            replies = [reply for store in self._stores for reply in await self._apply(store, erasures)]
            self._stores[0].scrub()
            await self._memory.finish_erasures(erasures[-1].number, replies)

    async def _apply(self, store: SessionStore, erasures: list[Erasure]) -> list[Rewording]:
        shown: dict[int, list[str]] = {}
        said: dict[str, dict[int, list[str]]] = defaultdict(dict)
        for erasure in erasures:
            for message in erasure.message_ids:
                _note(shown, message, erasure.words)
            session_id, _, event_id = (erasure.source_id or "").partition(":")
            if session_id == erasure.conversation and event_id.isdecimal():
                _note(said[session_id], int(event_id), erasure.words)
            whole = [erasure.conversation] if erasure.conversation and not erasure.source_id else []
            for each in store.started_before(erasure.all_before) if erasure.all_before else whole:
                if store.has(each):
                    await self._sessions.delete(self._sessions.open(each, Caller()))
        return [
            reply
            for session_id in {*store.were_shown(shown), *said}
            if store.has(session_id)
            for reply in await self._rewrite(store, session_id, said[session_id], shown)
        ]

    async def _rewrite(
        self, store: SessionStore, session_id: str, said: Sentences, shown: Sentences
    ) -> list[Rewording]:
        """The replies that have changed."""
        await self._sessions.quieten(session := self._sessions.open(session_id, Caller()))
        redaction = Redaction(store.condensed(session_id), said, shown)
        if redaction.changed:
            items = redaction.items(store.belongings.items(session_id))
            store.rewrite(session_id, redaction.log, redaction.changed, items)
            if redaction.echoes.are_in(store.listing.one(session_id, Caller()).title):
                store.change(session_id, SessionChange(title=""))
            session.load()
        return [
            Rewording(conversation=session_id, source_id=f"{session_id}:{each.id}", text=each.event.content)
            for each in redaction.changed
            if isinstance(each.event, AssistantMessage)
        ]


def _note(taken: dict[int, list[str]], key: int, sentences: list[str]) -> None:
    is_whole = not sentences or taken.get(key) == []
    taken[key] = [] if is_whole else [*taken.get(key, []), *sentences]
