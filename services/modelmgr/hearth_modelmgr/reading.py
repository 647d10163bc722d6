"""Has a model read a prompt without answering it: a draft, or a chat that lost its cache."""

from collections import defaultdict
from typing import Any

from hearth_common.settings import Settings
from hearth_common.wire.modelmgr import ChatMessage, ChatRequest, ReadAheadRequest
from hearth_modelmgr.cache import PromptCache
from hearth_modelmgr.catalog import Catalog, Model
from hearth_modelmgr.ollama import Ollama
from hearth_modelmgr.payload import chat_payload
from hearth_modelmgr.residency import Need, Residency
from hearth_modelmgr.scheduler import Scheduler


class Reading:
    def __init__(
        self, settings: Settings, ollama: Ollama, catalog: Catalog, scheduler: Scheduler, residency: Residency
    ) -> None:
        self._settings = settings
        self._ollama = ollama
        self._catalog = catalog
        self._scheduler = scheduler
        self._residency = residency
        self._caches: defaultdict[str, PromptCache] = defaultdict(PromptCache)
        self.latest = ChatRequest(model="chat", messages=[ChatMessage(role="user", content="Hello")])
        """What a person's chat last had the model read."""

    def cache_of(self, model: Model) -> PromptCache:
        return self._caches[model.need.name]

    async def ahead(self, request: ReadAheadRequest) -> bool:
        """One step further into the prompt. True if more is left to read."""
        model = await self._catalog.resolve(request.model)
        loaded = await self._residency.loaded()
        others = [name for name in loaded if not self._catalog.is_embedder(name)]
        if request.swap or model.need.name in loaded or not others:  # a draft never causes a swap
            self.latest = request
            if request.messages[-1].role == "user" or request.swap:
                self._scheduler.note_activity()
            elif self._scheduler.has_spare_work:  # each would lose the other's cache; `restore` follows it
                return False
            if self.cache_of(model).rewinds or request.swap:
                return bool(await self._scheduler.if_spare(self._held_step(request, model)))
        return False

    async def model(self) -> Need:
        return (await self._catalog.resolve(self.latest.model)).need

    async def restore(self) -> bool:
        model = await self._catalog.resolve(self.latest.model)
        more = await self._held_step(self.latest, model)
        return more and self.cache_of(model).rewinds

    async def step(self, payload: dict[str, Any], model: Model) -> bool:
        """The caller holds the model. Ollama may not stop while it reads, so each step is short."""
        cache = self.cache_of(model)
        step = cache.next_step(payload["messages"])
        body = payload | {"messages": step, "options": payload["options"] | {"num_predict": 1}}
        cache.note_step(step, await self._ollama.reply(body))
        return bool(step != payload["messages"])

    async def _held_step(self, request: ChatRequest, model: Model) -> bool:
        if model.remote:  # words that have not been sent never leave the machine
            return False
        if model.need.name not in await self._residency.loaded(fresh=False):
            self.cache_of(model).forget()
        async with self._residency.hold(model.need):
            return await self.step(chat_payload(request, model, self._settings, stream=False), model)
