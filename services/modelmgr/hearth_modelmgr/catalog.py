"""Which installed model answers for a role, and why when it is not the one asked for."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import get_args

from hearth_common.errors import ConflictError, HearthError, InvalidError, UnavailableError
from hearth_common.settings import Settings
from hearth_common.wire.modelmgr import (
    InstalledModel,
    ModelPolicy,
    ModelProfile,
    ModelsState,
    Offer,
    Role,
    RoleState,
)
from hearth_modelmgr.budget import budget_for
from hearth_modelmgr.ollama import ListedModel, ModelDetails, Ollama
from hearth_modelmgr.profiles.policy import select_policy
from hearth_modelmgr.renderers import PreambleMode, closes_turn_after_preamble, select_gemma4_preamble_mode
from hearth_modelmgr.residency import Need

ROLES: tuple[Role, ...] = get_args(Role)
DEFAULT_MODELS: dict[Role, str] = {"chat": "gemma4:e4b", "fast": "gemma4:e2b", "refine": "gemma4:26b"}
NEXT_BEST: dict[Role, Role] = {"architect": "reasoning", "debugger": "reasoning", "executor": "code"}
DOWNLOAD_BYTES = {"gemma4:e2b": 7_200_000_000, "gemma4:e4b": 9_600_000_000, "gemma4:26b": 18_000_000_000}
RUNNER_OVERHEAD = 1.1  # for buffers, until Ollama has shown what the model really takes
LISTING_SECONDS = 5  # how long Ollama's list of models is trusted


class ModelMissingError(UnavailableError):
    code = "model_missing"


@dataclass(frozen=True)
class Model:
    name: str
    digest: str
    need: Need
    details: ModelDetails
    context_length: int
    remote: bool
    preamble_mode: PreambleMode
    policy: ModelPolicy
    note: str | None = None

    def can(self, capability: str) -> bool:
        return capability in self.details.capabilities

    def in_role(self, role: Role) -> RoleState:
        return RoleState(
            role=role,
            model=self.name,
            note=self.note,
            context_length=self.context_length,
            vision=self.can("vision"),
            small=self.details.is_small,
            policy=self.policy.name,
            measured=bool(self.policy.profile and self.policy.profile.measurable),
        )


class Catalog:
    def __init__(
        self,
        settings: Settings,
        ollama: Ollama,
        chosen: Mapping[Role, str] | None = None,
        profiles: Mapping[str, ModelProfile] | None = None,
    ) -> None:
        """`profiles` is keyed by model digest. Later changes to it and to `chosen` take effect."""
        self._profiles = {} if profiles is None else profiles
        self._chosen = {} if chosen is None else chosen
        self.budget = budget_for(settings)
        self._settings = settings
        self._ollama = ollama
        self._listed: dict[str, ListedModel] = {}
        self._listed_until = 0.0
        self._gemma4_preamble_mode: PreambleMode | None = None
        self._details: dict[tuple[str, str], ModelDetails] = {}

    def refresh(self) -> None:
        self._listed_until = 0.0

    async def resolve(self, role: Role) -> Model:
        wanted = self._wanted(role)
        stands_in = role == "chat" and not self._configured(role)
        listed = await self.find(wanted) if wanted else None
        if listed and (self.fits(listed.size) or not stands_in):
            return self._fitting(await self._model(listed))
        if role != "chat":
            other = NEXT_BEST.get(role, "chat")
            note = f"{wanted} is not installed, so the {other} model answers." if wanted else None
            return replace(await self.resolve(other), note=note)
        stand_in = await self._best_installed() if stands_in else None
        if stand_in is None:
            raise self.missing(wanted or role)
        why = "is too large" if listed else "is not installed"
        return self._fitting(await self._model(stand_in, f"{wanted} {why}, so {stand_in.name} answers."))

    async def usable(self, name: str) -> Model:
        listed = await self.find(name)
        if listed is None:
            raise self.missing(name)
        model = self._fitting(await self._model(listed))
        if not model.can("completion"):
            raise InvalidError(f"{name} cannot chat. Choose one from `hearth models list`.")
        return model

    async def check_digest(self, model: Model) -> None:
        """Raises if `model.name` no longer refers to `model.digest`."""
        self.refresh()
        if (await self.usable(model.name)).digest != model.digest:
            raise ConflictError(f"{model.name} was replaced in Ollama during the request. Try again.")

    def is_embedder(self, name: str) -> bool:
        return _key(name) == _key(self._settings.embed_model.removeprefix("ollama:"))

    async def find(self, name: str) -> ListedModel | None:
        """The installed model of that name. One that runs elsewhere is refused without the owner's word."""
        key = _key(name)
        listed = (await self._listing()).get(key)
        remote_host = listed and await self._remote_host(listed)
        if remote_host and not self._settings.allow_remote_models:
            raise HearthError(
                f"{name} in Ollama at {self._ollama.url} is a remote model: it would send your words to "
                f"{remote_host}. Choose a local one, or set HEARTH_ALLOW_REMOTE_MODELS=true.",
                code="remote_model",
                status=403,
            )
        return listed

    def missing(self, name: str) -> ModelMissingError:
        self.refresh()
        return ModelMissingError(
            f"The model {name} is not installed in Ollama at {self._ollama.url}. "
            f"Run `hearth models pull {name}`, or choose one from `hearth models list`."
        )

    async def state(self) -> ModelsState:
        self.refresh()
        try:
            listing, resident = await self._listing(), await self._ollama.resident()
        except HearthError as error:
            return ModelsState(status="degraded", problems=[error.message])
        state = ModelsState(status="ok", resident=list(resident), resident_bytes=sum(resident.values()))
        state.chosen = {str(role): model for role, model in self._chosen.items()}
        with suppress(HearthError):  # the roles meet the same error, and report it
            state.models = [await self._installed(each, resident) for each in listing.values()]
        for role in ROLES:
            try:
                model = await self.resolve(role)
                notes = [model.note]
                if role == "chat" and not model.can("tools"):
                    notes.append(f"{model.name} cannot call tools, so it cannot read your notes.")
                note = " ".join(filter(None, notes)) or None
                state.roles.append(replace(model, note=note).in_role(role))
            except HearthError as error:
                usable_without = role != "chat" and error.code == "too_large"
                state.roles.append(
                    RoleState(role=role, model=None, note=error.message if usable_without else None)
                )
                if not usable_without and error.message not in state.problems:
                    state.problems.append(error.message)
                    state.status = "degraded"
            wanted = self._wanted(role)
            if wanted and _key(wanted) not in listing and self.fits(DOWNLOAD_BYTES.get(wanted, 0)):
                state.offers.append(Offer(role=role, model=wanted, size=DOWNLOAD_BYTES.get(wanted)))
        return state

    def fits(self, size: int) -> bool:
        return size <= self.budget.alone

    async def _installed(self, listed: ListedModel, resident: Mapping[str, int]) -> InstalledModel:
        model = await self._model(listed)
        return InstalledModel(
            name=listed.name,
            size=listed.size,
            resident=model.need.name in resident,
            remote=model.remote,
            chats=model.can("completion"),
            fits=self.fits(model.need.size),
            policy=model.policy if model.can("completion") else None,
        )

    def _fitting(self, model: Model) -> Model:
        if not self.fits(model.need.size):
            raise HearthError(
                f"{model.name} needs {model.need.size / 1e9:.1f} GB with a window of "
                f"{model.context_length:,} tokens, and the budget is {self.budget.alone / 1e9:.1f} GB "
                f"({self.budget.source}). Choose a smaller model, "
                "lower HEARTH_NUM_CTX, or raise HEARTH_MODEL_MEMORY_GB.",
                code="too_large",
                status=409,
            )
        return model

    def _configured(self, role: Role) -> str | None:
        return self._chosen.get(role) or self._settings.model_for(role)

    def _wanted(self, role: Role) -> str | None:
        return self._configured(role) or DEFAULT_MODELS.get(role)

    async def _best_installed(self) -> ListedModel | None:
        """A local chat model: one that fits, calls tools and is not kept for refining, then the largest."""
        ranked = []
        for key, listed in (await self._listing()).items():
            if await self._remote_host(listed):
                continue
            details = await self._details_of(listed)
            if "completion" in details.capabilities:
                fits, everyday = self.fits(listed.size), key != _key(self._wanted("refine") or "")
                rank = (fits, "tools" in details.capabilities, everyday, listed.size * (1 if fits else -1))
                ranked.append((rank, listed))
        return max(ranked, key=lambda pair: pair[0])[1] if ranked else None

    async def _model(self, listed: ListedModel, note: str | None = None) -> Model:
        details = await self._details_of(listed)
        wanted_length = self._settings.num_ctx
        length = min(wanted_length, details.context_length or wanted_length)
        runner, is_remote = self._ollama.runner_of(listed.name), bool(await self._remote_host(listed))
        estimate = listed.size + int(details.cache_bytes(length) * RUNNER_OVERHEAD)
        digest = listed.digest or listed.name
        return Model(
            name=listed.name,
            digest=digest,
            need=Need(runner, await self._get_required_bytes(runner, length, estimate)),
            details=details,
            context_length=length,
            remote=is_remote,
            preamble_mode=await self._get_preamble_mode(details),
            policy=select_policy(self._settings.turn_policy, self._profiles.get(digest), details),
            note=note,
        )

    async def _get_required_bytes(self, runner: str, context_length: int, estimate: int) -> int:
        """A measured size is capped at the budget, so that a model that has been loaded is never refused."""
        if not (self.fits(estimate) or self._ollama.get_measured_bytes(runner, context_length)):
            await self._ollama.resident()  # records the size if the model is loaded now
        measured = self._ollama.get_measured_bytes(runner, context_length)
        return int(min(measured, self.budget.alone)) if measured else estimate

    async def _get_preamble_mode(self, details: ModelDetails) -> PreambleMode:
        if not closes_turn_after_preamble(details.renderer_name):
            return "inline"
        if self._gemma4_preamble_mode is None:
            self._gemma4_preamble_mode = select_gemma4_preamble_mode(await self._ollama.fetch_version())
        return self._gemma4_preamble_mode

    async def _listing(self) -> dict[str, ListedModel]:
        if time.monotonic() >= self._listed_until:
            self._listed = {_key(model.name): model for model in await self._ollama.installed()}
            self._listed_until = time.monotonic() + LISTING_SECONDS
            self._gemma4_preamble_mode = None  # Ollama may have been upgraded
        return self._listed

    async def _remote_host(self, listed: ListedModel) -> str | None:
        return listed.remote_host or (await self._details_of(listed)).remote_host

    async def _details_of(self, listed: ListedModel) -> ModelDetails:
        version = (listed.name, listed.digest)
        if version not in self._details:
            self._details[version] = await self._ollama.details(listed.name)
        return self._details[version]


def _key(name: str) -> str:
    """Ollama ignores letter case in names, and reads a missing tag as `latest`."""
    return (name if ":" in name.rpartition("/")[2] else f"{name}:latest").lower()
