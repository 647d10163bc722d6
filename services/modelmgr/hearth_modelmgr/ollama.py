"""Ollama's HTTP API. Every failure names the address, the cause and the fix."""

import json
import re
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from pathlib import Path
from typing import Any, Self

import httpx
from pydantic import BaseModel, ValidationError

from hearth_common.clients import PATIENT, json_lines
from hearth_common.errors import HearthError, UnavailableError
from hearth_common.wire.modelmgr import BROKEN_STREAM, ChatChunk, Progress, Report

LOOKUP_TIMEOUT_SECONDS = 30
SMALL_PARAMETERS = 2.5e9
RELAY_HEADER = "hearth-relay"

type Version = tuple[int, ...]


class OllamaDownError(UnavailableError):
    code = "ollama_down"


class OllamaError(HearthError):
    """Ollama answered, and said no. `reason` is its own words."""

    status = 502
    code = "ollama_error"

    def __init__(self, url: str, reason: str, http_status: int) -> None:
        super().__init__(f"Ollama at {url} said: {reason.rstrip('.')}.")
        self.reason = reason
        self.http_status = http_status


class ListedModel(BaseModel):
    name: str
    digest: str = ""
    size: int = 0
    size_vram: int = 0
    context_length: int | None = None
    remote_host: str | None = None
    runner: str | None = None


class _ModelList(BaseModel):
    models: list[ListedModel] | None


class ModelDetails(BaseModel):
    capabilities: list[str] = ["completion"]
    model_info: dict[str, Any] | None = None
    modelfile: str = ""
    parameters: str = ""
    template: str = ""
    renderer: str = ""
    remote_host: str | None = None

    @property
    def renderer_name(self) -> str:
        """Empty for a model with a template. Ollama 0.24 names the renderer only in `modelfile`."""
        match = re.search(r"^RENDERER (\S+)", self.modelfile, re.MULTILINE)
        return self.renderer or (match[1] if match else "")

    @property
    def weights(self) -> str | None:
        found = re.search(r"^FROM (.+)", self.modelfile, re.MULTILINE)
        return found[1] if found else None

    @property
    def parameter_count(self) -> int:
        """0 if Ollama does not report it."""
        return int((self.model_info or {}).get("general.parameter_count") or 0)

    @property
    def is_small(self) -> bool:
        """Too small to pick a tool reliably."""
        return 0 < self.parameter_count < SMALL_PARAMETERS

    @property
    def context_length(self) -> int | None:
        return self._number("context_length") or None

    def cache_bytes(self, window: int) -> int:
        """An estimate: keys and values of two bytes each, for every layer and head."""
        head = self._number("attention.key_length") or self._number("embedding_length") // max(
            1, self._number("attention.head_count")
        )
        size = 4 * self._number("block_count") * self._number("attention.head_count_kv") * head * window
        return size // 4 if self._number("attention.sliding_window") else size  # most layers keep less

    def _number(self, name: str) -> int:
        info = self.model_info or {}
        value = info.get(f"{info.get('general.architecture')}.{name}")
        return value if isinstance(value, int) else 0


class Ollama:
    def __init__(self, url: str, relay: Path | None = None) -> None:
        """`relay` is a Unix socket that leads to `url`."""
        self.url = url
        self._measured_bytes: dict[tuple[str, int | None], int] = {}
        """By runner and context length. The length is None where the size does not depend on it."""
        self._weights: dict[str, str] = {}
        """By name, in the order in which they were first seen."""
        transport = httpx.AsyncHTTPTransport(
            limits=httpx.Limits(max_connections=None, keepalive_expiry=600),
            verify=url.startswith("https:"),
            uds=str(relay) if relay else None,
        )
        self._http = httpx.AsyncClient(base_url=url, timeout=PATIENT, trust_env=False, transport=transport)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.aclose()

    async def installed(self) -> list[ListedModel]:
        models = await self._list("/api/tags")
        names = {model.name for model in models}
        self._weights = {name: weights for name, weights in self._weights.items() if name in names}
        return models

    async def loaded(self) -> list[ListedModel]:
        return await self._list("/api/ps")

    async def resident(self) -> dict[str, int]:
        """Bytes by runner."""
        loaded = await self.loaded()
        for model in loaded:
            self._record_size(model)
        return {self.runner_of(each.name): each.size for each in loaded}

    def get_measured_bytes(self, runner: str, context_length: int) -> int | None:
        """The memory that `runner` needs in order to load, if `resident` has ever listed it."""
        return self._measured_bytes.get((runner, context_length)) or self._measured_bytes.get((runner, None))

    async def fetch_version(self) -> Version | None:
        """None if the server does not report a version."""
        with suppress(OllamaError):
            async with self._request("GET", "/api/version", timeout=LOOKUP_TIMEOUT_SECONDS) as response:
                if match := re.search(rb"(\d+)\.(\d+)\.(\d+)", await response.aread()):
                    return tuple(map(int, match.groups()))
        return None

    def runner_of(self, model: str) -> str:
        """Names with the same weights share one copy in memory, and its cache. The first stands for all."""
        weights = self._weights.get(model)
        return next((name for name, each in self._weights.items() if each == weights), model)

    async def unload(self, model: str) -> None:
        with suppress(OllamaError):  # one that has been deleted goes when its time is up
            async with self._request(
                "POST", "/api/chat", json={"model": model, "messages": [], "keep_alive": 0}
            ) as reply:
                await reply.aread()

    async def details(self, model: str) -> ModelDetails:
        async with self._request("POST", "/api/show", json={"model": model}) as response:
            details = ModelDetails.model_validate_json(await response.aread())
        self._weights[model] = details.weights or model
        return details

    async def embed(self, model: str, texts: list[str]) -> list[list[float]]:
        async with self._request("POST", "/api/embed", json={"model": model, "input": texts}) as response:
            vectors: list[list[float]] = json.loads(await response.aread())["embeddings"]
            return vectors

    async def pull(self, model: str, report: Report) -> None:
        await self._follow("/api/pull", {"model": model}, f"Downloading {model}", report)

    async def create(self, model: str, request: dict[str, Any], report: Report) -> None:
        await self._follow("/api/create", {"model": model, **request}, f"Converting {model}", report)

    async def upload(self, digest: str, content: AsyncIterable[bytes]) -> None:
        async with self._request("POST", f"/api/blobs/{digest}", content=content):
            pass

    async def has_blob(self, digest: str) -> bool:
        try:
            async with self._request("HEAD", f"/api/blobs/{digest}"):
                return True
        except OllamaError:
            return False

    async def stream(self, path: str, body: dict[str, Any]) -> AsyncGenerator[dict[str, Any]]:
        """The lines of a streamed reply. An `error` line is raised."""
        async with self._request("POST", path, json=body) as response:
            async for line in json_lines(response):
                try:
                    parsed = json.loads(line)
                except ValueError as error:
                    raise self.broken("sent a line that is not JSON") from error
                if "error" in parsed:
                    raise OllamaError(self.url, str(parsed["error"]), response.status_code)
                yield parsed

    async def reply(self, body: dict[str, Any]) -> ChatChunk:
        """To a chat call that does not stream. If the server streams anyway, the text is concatenated."""
        content = ""
        async with aclosing(self.stream("/api/chat", body)) as lines:
            async for line in lines:
                chunk = ChatChunk.model_validate(line)
                content += chunk.message.content
                if chunk.done:
                    chunk.message = chunk.message.model_copy(update={"content": content})
                    return chunk
        raise self.broken("ended its reply before it was finished")

    def broken(self, what_happened: str) -> HearthError:
        return HearthError(f"Ollama at {self.url} {what_happened}.", code=BROKEN_STREAM, status=502)

    def _record_size(self, model: ListedModel) -> None:
        runner = self.runner_of(model.name)
        if model.runner == "mlx":  # its size includes a cache that grows with use, whatever `num_ctx` is
            previous_size = self._measured_bytes.get((runner, None)) or model.size
            self._measured_bytes[runner, None] = min(previous_size, model.size)
        else:
            self._measured_bytes[runner, model.context_length] = model.size

    async def _follow(self, path: str, body: dict[str, Any], step: str, report: Report) -> None:
        """Reports the sum over all of a model's layers, so that the bar only moves forward."""
        report(Progress(step=step))
        layers: dict[str, tuple[int, int]] = {}
        status = None
        async for line in self.stream(path, body):
            status = line.get("status")
            if line.get("total"):
                layers[line.get("digest", "")] = (line.get("completed", 0), line["total"])
                completed, total = map(sum, zip(*layers.values(), strict=True))
                report(Progress(step=step, completed=completed, total=total))
        if status != "success":
            raise self.broken(f"stopped partway through this: {step}. Try again")

    async def _list(self, path: str) -> list[ListedModel]:
        try:
            async with self._request("GET", path, timeout=LOOKUP_TIMEOUT_SECONDS) as response:
                return _ModelList.model_validate_json(await response.aread()).models or []
        except (OllamaError, ValidationError) as error:
            if isinstance(error, OllamaError) and error.http_status >= 500:
                raise
            raise self._wrong_address() from error

    def _wrong_address(self) -> HearthError:
        root = self.url.removesuffix("/v1").removesuffix("/api")
        if root != self.url:
            cause = f"It ends in {self.url.removeprefix(root)}, and Hearth needs Ollama's root address"
            fix = f"Set HEARTH_OLLAMA_URL={root}"
        else:
            cause, fix = "What answers there does not speak Ollama's API", "Check HEARTH_OLLAMA_URL"
        return UnavailableError(f"Hearth cannot use {self.url}. {cause}. {fix}.", code="wrong_ollama_url")

    @asynccontextmanager
    async def _request(self, method: str, path: str, **options: Any) -> AsyncIterator[httpx.Response]:
        try:
            async with self._http.stream(method, path, **options) as response:
                if RELAY_HEADER in response.headers:
                    raise httpx.ConnectError("the relay found nothing there")
                if not response.is_success:
                    raise OllamaError(self.url, _reason(await response.aread()), response.status_code)
                yield response
        except httpx.ReadTimeout as error:
            message = f"Ollama at {self.url} did not answer in {LOOKUP_TIMEOUT_SECONDS} seconds. Restart it."
            raise UnavailableError(message) from error
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise OllamaDownError(
                f"Cannot reach Ollama at {self.url}: it is not running there. "
                "Start it with `ollama serve`, or set HEARTH_OLLAMA_URL to where it runs."
            ) from error
        except httpx.TransportError as error:
            raise self.broken("dropped the connection") from error


def _reason(body: bytes) -> str:
    try:
        return str(json.loads(body)["error"])
    except ValueError, KeyError, TypeError:
        return body[:300].decode(errors="replace").strip()
