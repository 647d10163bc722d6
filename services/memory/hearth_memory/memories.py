"""Searching on purpose, and recalling for a turn."""

import re

from hearth_common.callers import Caller
from hearth_common.search.indexer import Indexer
from hearth_common.search.keywords import terms_of, words_of
from hearth_common.wire.memory import Found, Kind, Memory, RecallRequest, Statement
from hearth_memory.indexing import SAVED, STATEMENT
from hearth_memory.search.finder import Finder
from hearth_memory.search.hit import Hit, distinct
from hearth_memory.search.pool import Scope
from hearth_memory.search.relevance import is_on_topic, worth_recalling
from hearth_memory.statements import is_pleasantry
from hearth_memory.store import MessageStore

RECALL_CANDIDATES = 20
FACT_SURPLUS = 4  # most statements are not facts
VECTOR_PATIENCE_SECONDS = 1.0

_WHO_AM_I = re.compile(r"\b(who (am i|i am)|(know|remember) (about )?me)\b(?=\W*$)", re.I)


class Memories:
    def __init__(self, store: MessageStore, finder: Finder, indexer: Indexer) -> None:
        self._store = store
        self._finder = finder
        self._indexer = indexer

    async def search(self, query: str, limit: int, kind: Kind | None, caller: Caller) -> list[Found]:
        """Each message once. Words that were saved on purpose come as their fact."""
        if kind == "fact":
            _, hits, _ = await self._finder.find(
                query, limit * FACT_SURPLUS, Scope(caller.is_owner, label=STATEMENT)
            )
            hits = [hit for hit in hits if hit.fact]
        else:
            _, hits, _ = await self._finder.find(query, limit, Scope(caller.is_owner))
        hits = distinct([hit for hit in hits if hit.state != "forgotten"], by_message=kind != "fact")
        messages = self._store.by_id("message", (hit.message for hit in hits))
        facts = self._store.by_id("fact", (hit.fact for hit in hits if hit.fact))
        found = []
        for hit in hits:
            memory, fact = messages.get(hit.message), facts.get(hit.fact or 0)
            if memory and (kind == "fact" or memory.origin == SAVED):
                memory = fact
            if memory and kind in (None, memory.kind):
                standing = {"state": hit.state, "replaced_by": hit.replaced_by, "excerpt": hit.text}
                found.append(Found(**dict(memory) | standing))
        # Whoever asks a question again wants its answer first.
        asked = words_of(query)
        return sorted(
            found[:limit], key=lambda each: each.text.endswith("?") and words_of(each.text) == asked
        )

    async def recall(self, request: RecallRequest, caller: Caller) -> list[Statement]:
        """What people said that bears on the text, best first. What outdates a statement comes with it."""
        text, except_conversation = request.text, request.except_conversation
        text = _WHO_AM_I.sub("what is my name", text)
        if not terms_of(text) or is_pleasantry(text):
            return []
        if self._store.just_told(except_conversation):
            await self._indexer.worker.finish(VECTOR_PATIENCE_SECONDS)
        scope = Scope(caller.is_owner, except_conversation, STATEMENT)
        question, hits, made_way = await self._finder.find(text, max(RECALL_CANDIDATES, request.limit), scope)
        if question.is_about_a_time:
            chosen = [hit for hit in hits if question.covers(hit.moment)]
        elif request.on_topic:
            chosen = list(filter(is_on_topic, hits))
        else:
            chosen = worth_recalling(question, hits, self._store.ever_stored(), asks=request.asks)
        relevant = {hit.passage for hit in chosen}
        relevant |= {made_way[passage].passage for passage in relevant & made_way.keys()}
        hits = [hit for hit in hits if hit.passage in relevant]
        hits = distinct([hit for hit in hits if hit.state in ("live", "replaced")])[: request.limit]
        messages = self._store.by_id("message", (hit.message for hit in hits))
        return [_statement(hit, messages[hit.message]) for hit in hits if hit.message in messages]


def _statement(hit: Hit, message: Memory) -> Statement:
    return Statement(
        memory_id=message.id,
        speaker=message.speaker,
        text=hit.text,
        at=message.at,
        private=message.private,
        outdated=hit.state == "replaced",
    )
