"""Schedules probes as background work, and stores their profiles."""

import asyncio
import logging
from collections import Counter

from hearth_common.errors import HearthError
from hearth_common.settings import Settings
from hearth_common.tasks import stop
from hearth_common.wire.modelmgr import ModelProfile
from hearth_modelmgr.background import Background, ModelUnloadedError
from hearth_modelmgr.catalog import Catalog, Model
from hearth_modelmgr.ollama import Ollama
from hearth_modelmgr.profiles.probe import Probe
from hearth_modelmgr.profiles.store import ProfileStore
from hearth_modelmgr.reading import Reading

MAX_AUTOMATIC_ERRORS = 3  # per digest and process, so that a persistent error does not cost every idle period
LABEL = "probe"

log = logging.getLogger(__name__)


class Profiler:
    def __init__(
        self,
        settings: Settings,
        ollama: Ollama,
        catalog: Catalog,
        store: ProfileStore,
        background: Background,
        reading: Reading,
    ) -> None:
        self._settings = settings
        self._ollama = ollama
        self._catalog = catalog
        self._store = store
        self._background = background
        self._reading = reading
        # Each of these is keyed by model digest.
        self._automatic_tasks: dict[str, asyncio.Task[None]] = {}
        self._unfinished_probes: dict[str, Probe] = {}
        self._error_counts: Counter[str] = Counter()
        self._manual_counts: Counter[str] = Counter()

    def schedule_probe(self, model: Model) -> None:
        """Queues a probe of `model`, which has just answered a chat, if its policy is still provisional."""
        digest, task = model.digest, self._automatic_tasks.get(model.digest)
        if self._settings.turn_policy != "auto" or model.remote or digest in self._store.by_digest:
            return
        is_pending = (task and not task.done()) or self._manual_counts[digest]
        if not is_pending and self._error_counts[digest] < MAX_AUTOMATIC_ERRORS:
            self._automatic_tasks[digest] = asyncio.create_task(self._run_automatic_probe(model))

    async def probe_now(self, model: Model) -> None:
        """Measures `model` from the first case, loading it if necessary. Turns still preempt it."""
        self._manual_counts[model.digest] += 1
        try:
            if task := self._automatic_tasks.get(model.digest):
                await stop(task)
            probe = Probe(self._settings, self._ollama, model)
            profile = await self._background.run(
                "chat", model.need, lambda: self._resume_probe(probe, model), label=LABEL, immediate=True
            )
            await self._save_profile(model, profile)
        finally:
            self._manual_counts[model.digest] -= 1

    async def close(self) -> None:
        await stop(*self._automatic_tasks.values())

    async def _run_automatic_probe(self, model: Model) -> None:
        probe = self._unfinished_probes.setdefault(model.digest, Probe(self._settings, self._ollama, model))
        try:
            profile = await self._background.run(
                "fast",  # the priority of work that nobody waits for, with the longest idle delay
                model.need,
                lambda: self._resume_probe(probe, model, incremental_prefill=True),
                label=LABEL,
                require_loaded=True,
            )
            await self._save_profile(model, profile)
        except ModelUnloadedError:
            log.info("The probe of %s resumes after the model's next turn", model.name)
        except HearthError as error:
            self._error_counts[model.digest] += 1
            log.warning("The probe of %s failed with code %s", model.name, error.code)

    async def _resume_probe(
        self, probe: Probe, model: Model, *, incremental_prefill: bool = False
    ) -> ModelProfile:
        cache = self._reading.cache_of(model)
        cache.forget()  # the probe's prompts overwrite the chat's
        return await probe.measure_profile(incremental_prefill=incremental_prefill and cache.rewinds)

    async def _save_profile(self, model: Model, profile: ModelProfile) -> None:
        self._unfinished_probes.pop(model.digest, None)
        await self._catalog.check_digest(model)
        self._store.save_profile(model.digest, profile)
