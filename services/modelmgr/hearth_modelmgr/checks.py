"""Checks Ollama and the models, and times the prompt cache on the model that chats."""

import secrets

from hearth_common.errors import HearthError
from hearth_common.settings import Settings
from hearth_common.wire.doctor import Finding
from hearth_common.wire.modelmgr import ChatMessage, ChatRequest
from hearth_modelmgr.catalog import DEFAULT_MODELS, Model
from hearth_modelmgr.manager import Manager
from hearth_modelmgr.ollama import ListedModel, Ollama
from hearth_modelmgr.payload import chat_payload

SMALLEST_WINDOW = 8192
PROBE_SENTENCES = 30
CACHED_SHARE = 0.5  # of the time that the whole prompt took

_NO_CACHE = "Update Ollama, or try another model, with `hearth models use chat NAME`."


class Checks:
    def __init__(self, settings: Settings, manager: Manager, ollama: Ollama) -> None:
        self._settings = settings
        self._manager = manager
        self._ollama = ollama

    async def all(self) -> list[Finding]:
        findings, name = [await self._embedder()], "Ollama"
        try:
            installed = len(await self._ollama.installed())
            message = f"{self._settings.ollama_url} answers. Models installed: {installed}."
            findings.append(Finding(name=name, message=message))
            name, model = "Chat model", await self._manager.catalog.resolve("chat")
            findings += [_chat_model(model), *await self._other_models(), await self._report_policies()]
            findings += await self._manager.background.run(
                "chat", model.need, lambda: self._in_use(model), soon=True
            )
        except HearthError as error:
            findings.append(Finding(name=name, message=error.message, level="failed"))
        return findings

    async def _embedder(self) -> Finding:
        try:
            await self._manager.embedder.embed(["A test."], bulk=False, words=False)
        except HearthError as error:
            return Finding(name="Embedder", message=error.message, level="failed")
        return Finding(name="Embedder", message=f"{self._settings.embed_model} works.")

    async def _other_models(self) -> list[Finding]:
        findings = []
        for role in (role for role in DEFAULT_MODELS if role != "chat"):
            finding = Finding(name=f"{role.capitalize()} model", message="", level="warning")
            try:
                model = await self._manager.catalog.resolve(role)
                fix = f"Use `hearth models pull NAME`, or choose one with `hearth models use {role} NAME`."
                finding.message = f"{model.note} {fix}" if model.note else f"{model.name}."
                finding.level = "warning" if model.note else "ok"
            except HearthError as error:
                finding.message = error.message
            findings.append(finding)
        return findings

    async def _report_policies(self) -> Finding:
        """Covers every model that holds a role."""
        state = await self._manager.catalog.state()
        names = {role.model for role in state.roles}
        sentences = [
            f"{model.name}: {model.policy.name}, {model.policy.description}."
            for model in state.models
            if model.policy and model.name in names
        ]
        return Finding(name="Turn policy", message=" ".join(sentences))

    async def _in_use(self, model: Model) -> list[Finding]:
        """A prompt that is read anew, the same with a turn added, and that with its last words changed."""
        opening = secrets.token_hex(4) + " The kettle is on the stove in the kitchen." * PROBE_SENTENCES
        chat = [ChatMessage(role="user", content=opening), ChatMessage(role="assistant", content="Yes.")]
        later = [[*chat, ChatMessage(role="user", content=words)] for words in ("Is it", "Is it hot?")]
        try:
            whole, added, rewound = [await self._seconds_to_read(each, model) for each in (chat[:1], *later)]
        finally:
            self._manager.reading.cache_of(model).forget()
        runners = {self._ollama.runner_of(each.name): each for each in await self._ollama.loaded()}
        loaded = runners.get(model.need.name)
        return [
            _window(model, loaded),
            *([_processor(loaded)] if loaded else []),
            _cache("Prompt cache", "A further message", added, whole),
            _cache("Reading ahead", "The end of a draft", rewound, whole),
        ]

    async def _seconds_to_read(self, messages: list[ChatMessage], model: Model) -> float:
        request = ChatRequest(model="chat", messages=messages, options={"num_predict": 1})
        reply = await self._ollama.reply(chat_payload(request, model, self._settings, stream=False))
        return (reply.prompt_eval_duration or 0) / 1e9


def _chat_model(model: Model) -> Finding:
    if not model.can("tools"):
        message = f"{model.name} cannot call tools. Choose one that can, with `hearth models use chat NAME`."
        return Finding(name="Chat model", message=message, level="warning")
    return Finding(name="Chat model", message=model.note or f"{model.name}.")


def _window(model: Model, loaded: ListedModel | None) -> Finding:
    tokens = (loaded and loaded.context_length) or model.context_length
    if tokens < model.context_length:
        message = (
            f"Ollama gives {tokens:,} tokens, not {model.context_length:,}. Set HEARTH_NUM_CTX={tokens}."
        )
        return Finding(name="Context", message=message, level="failed")
    if tokens < SMALLEST_WINDOW:
        fix = f"Raise HEARTH_NUM_CTX to {SMALLEST_WINDOW}, with a model that supports it."
        return Finding(name="Context", message=f"{tokens:,} tokens is little. {fix}", level="warning")
    return Finding(name="Context", message=f"{tokens:,} tokens.")


def _processor(loaded: ListedModel) -> Finding:
    share = loaded.size_vram / (loaded.size or 1)
    if 0 < share < 1:
        message = (
            f"Only {share:.0%} of the model is on the GPU. Lower HEARTH_NUM_CTX, or use a smaller model."
        )
        return Finding(name="GPU", message=message, level="warning")
    on_cpu = "The model runs on the CPU. If you have a GPU, check its driver and Ollama's log."
    return Finding(name="GPU", message="All of the model is on the GPU." if share else on_cpu)


def _cache(name: str, what: str, seconds: float, whole: float) -> Finding:
    times = f"{what} is read in {seconds:.2f} s, and the whole prompt in {whole:.2f} s."
    if seconds > CACHED_SHARE * whole:
        return Finding(name=name, message=f"{times} That saves little. {_NO_CACHE}", level="warning")
    return Finding(name=name, message=times)
