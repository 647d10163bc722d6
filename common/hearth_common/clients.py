"""Typed clients for calls between services. A failure arrives as the HearthError that was raised."""

from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import quote

import httpx
from httpx_sse import EventSource
from pydantic import BaseModel, ValidationError

from hearth_common.callers import Caller
from hearth_common.errors import HearthError, InvalidError, UnavailableError
from hearth_common.logs import REQUEST_HEADER, request_id
from hearth_common.settings import Settings
from hearth_common.wire import agent, events, jobs, kb, memory
from hearth_common.wire.base import ErrorBody, Page
from hearth_common.wire.modelmgr import (
    ChatChunk,
    ChatRequest,
    Embeddings,
    EmbedRequest,
    ReadAheadRequest,
    ReadAheadStep,
    Role,
    RoleState,
)

if TYPE_CHECKING:
    from websockets import ClientConnection

SERVICES = ("modelmgr", "memory", "kb", "agent", "voice")
"""Behind the gateway, each after those that it calls."""


# A model may think for minutes before its first byte, so only connecting has a time limit.
PATIENT = httpx.Timeout(None, connect=5.0)


@dataclass(frozen=True)
class Peers:
    """Where the services listen, and the secret that they ask of each other."""

    urls: Mapping[str, str]
    secret: str


def peers_from(settings: Settings) -> Peers:
    """For a service or a worker in a process of its own."""
    urls = dict(pair.partition("=")[::2] for pair in settings.services.split())
    if missing := [name for name in SERVICES if not urls.get(name)]:
        raise InvalidError(f"HEARTH_SERVICES needs `{missing[0]}=URL`, among pairs with spaces between them.")
    if settings.secret is None:
        raise InvalidError("Set HEARTH_SECRET to the same 32 or more characters for every service.")
    return Peers({name: urls[name] for name in SERVICES}, settings.secret.get_secret_value())


class Client:
    def __init__(
        self, name: str, url: str, token: str, transport: httpx.AsyncBaseTransport | None = None
    ) -> None:
        self._name = name
        self.url = url
        self._headers: dict[str, str] = {}
        self._http = httpx.AsyncClient(
            base_url=url,
            headers={"authorization": f"Bearer {token}"},
            timeout=PATIENT,
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=20, keepalive_expiry=600),
            transport=transport,
            trust_env=False,
            verify=url.startswith("https:"),  # loading certificates takes 20 ms, wasted on plain HTTP
        )

    @classmethod
    def to(cls, name: str, peers: Peers) -> Self:
        return cls(f"Hearth's {name} service", peers.urls[name], peers.secret)

    def acting_for(self, caller: Caller) -> Self:
        return self.with_headers(caller.headers())

    def with_headers(self, headers: dict[str, str]) -> Self:
        """Shares this client's connections."""
        other = copy(self)
        other._headers = self._headers | headers
        return other

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.aclose()

    @asynccontextmanager
    async def relay(
        self, method: str, path: str, headers: Mapping[str, str], **options: Any
    ) -> AsyncIterator[httpx.Response]:
        """The response as it arrives, whatever its status."""
        with self._reaching():
            async with self._http.stream(method, path, headers=self._with(headers), **options) as response:
                yield response

    @asynccontextmanager
    async def stream(
        self,
        method: str,
        path: str,
        body: BaseModel | bytes | AsyncIterator[bytes] | None = None,
        /,
        **query: Any,
    ) -> AsyncIterator[httpx.Response]:
        content = body.model_dump_json(exclude_none=True) if isinstance(body, BaseModel) else body
        headers = {"content-type": "application/json"}
        async with self.relay(method, path, headers, content=content, params=query) as response:
            yield await self._checked(response)

    async def call(
        self, method: str, path: str, body: BaseModel | bytes | None = None, /, **query: Any
    ) -> bytes:
        async with self.stream(method, path, body, **query) as response:
            return await response.aread()

    async def fetch[Reply: BaseModel](
        self,
        reply: type[Reply],
        method: str,
        path: str,
        body: BaseModel | bytes | None = None,
        /,
        **query: Any,
    ) -> Reply:
        return reply.model_validate_json(await self.call(method, path, body, **query))

    async def upload[Reply: BaseModel](
        self, reply: type[Reply], path: str, name: str, content: bytes, /, **fields: str
    ) -> Reply:
        async with self.relay("POST", path, {}, files={"file": (name, content)}, data=fields) as response:
            return reply.model_validate_json(await (await self._checked(response)).aread())

    @asynccontextmanager
    async def socket(self, path: str) -> AsyncIterator[ClientConnection]:
        from websockets import InvalidHandshake, connect

        headers = self._with({"authorization": self._http.headers["authorization"]})
        address = self.url.replace("http", "ws", 1) + path
        with self._reaching((OSError, InvalidHandshake)):
            connection = await connect(
                address, additional_headers=headers, proxy=None, compression=None, ping_interval=None
            )
        async with connection:
            yield connection

    def _with(self, headers: Mapping[str, str]) -> dict[str, str]:
        return {REQUEST_HEADER: request_id.get(), **self._headers, **headers}

    async def _checked(self, response: httpx.Response) -> httpx.Response:
        if not response.is_error:
            return response
        status = response.status_code
        try:
            detail = ErrorBody.model_validate_json(await response.aread()).error
        except ValidationError:
            raise UnavailableError(f"{self._name} at {self.url} answered with status {status}.") from None
        raise HearthError(detail.message, code=detail.code, status=status)

    @contextmanager
    def _reaching(self, faults: tuple[type[Exception], ...] = (httpx.TransportError,)) -> Iterator[None]:
        try:
            yield
        except faults as error:
            message = f"{self._name} does not answer at {self.url}. "
            message += "Start it with `hearth up` or `docker compose up`."
            raise UnavailableError(message) from error


class ModelClient(Client):
    async def chat(self, request: ChatRequest) -> AsyncGenerator[ChatChunk]:
        async with self.stream("POST", "/api/chat", request) as response:
            async for line in json_lines(response):
                chunk = ChatChunk.model_validate_json(line)
                if chunk.error:
                    raise HearthError(chunk.error, code=chunk.code)
                yield chunk

    async def chat_in_background(self, request: ChatRequest) -> ChatChunk:
        return await self.fetch(ChatChunk, "POST", "/background/api/chat", request)

    async def run_now(self) -> None:
        await self.call("POST", "/v1/modelmgr/run-now")

    async def role(self, role: Role) -> RoleState:
        return await self.fetch(RoleState, "GET", "/api/role", role=role)

    async def read_ahead(self, request: ReadAheadRequest) -> ReadAheadStep:
        return await self.fetch(ReadAheadStep, "POST", "/api/read-ahead", request)

    async def embed(self, texts: list[str], *, bulk: bool = False, words: bool = False) -> Embeddings:
        request = EmbedRequest(input=texts, bulk=bulk, words=words)
        return await self.fetch(Embeddings, "POST", "/api/embed", request)


class MemoryClient(Client):
    async def store(self, messages: list[memory.Message]) -> None:
        await self.call("POST", "/v1/memory/import", memory.MessageBatch(messages=messages))

    async def recall(self, request: memory.RecallRequest) -> list[memory.Statement]:
        return (await self.fetch(Page[memory.Statement], "POST", "/internal/recall", request)).items

    async def search(self, query: str, limit: int) -> list[memory.Found]:
        return (await self.fetch(Page[memory.Found], "GET", "/v1/memory/search", q=query, limit=limit)).items

    async def pinned(self) -> list[memory.Memory]:
        return (await self.fetch(Page[memory.Memory], "GET", "/v1/memory", pinned=True, state="live")).items

    async def remember(self, dictation: memory.Dictation) -> list[memory.Memory]:
        return (await self.fetch(Page[memory.Memory], "POST", "/internal/remember", dictation)).items

    async def update_fact(self, update: memory.FactUpdate) -> memory.Memory:
        return await self.fetch(memory.Memory, "POST", "/internal/update-fact", update)

    async def forget(self, dictation: memory.Dictation) -> list[memory.Memory]:
        return (await self.fetch(Page[memory.Memory], "POST", "/internal/forget", dictation)).items

    async def withdraw(self, withdrawal: memory.Withdrawal) -> None:
        await self.call("POST", "/internal/withdraw", withdrawal)

    async def restore(self, memory_id: int) -> memory.Memory:
        return await self.fetch(memory.Memory, "POST", f"/v1/memory/{memory_id}/restore")

    async def erase(self, request: memory.EraseRequest) -> memory.Erased:
        return await self.fetch(memory.Erased, "POST", "/v1/memory/erase", request)

    async def erasures(self) -> list[memory.Erasure]:
        return (await self.fetch(Page[memory.Erasure], "GET", "/internal/erasures")).items

    async def finish_erasures(self, last: int, replies: list[memory.Rewording]) -> None:
        await self.call("POST", f"/internal/erasures/{last}", Page[memory.Rewording](items=replies))


class KbClient(Client):
    async def hints(self, text: str) -> kb.Hints:
        return await self.fetch(kb.Hints, "POST", "/internal/hints", kb.HintRequest(text=text))

    async def search(self, query: str, limit: int, tag: str = "", folder: str = "") -> list[kb.SectionHit]:
        options = {"q": query, "limit": limit, "tag": tag, "folder": folder}
        return (await self.fetch(Page[kb.SectionHit], "GET", "/v1/kb/search", **options)).items

    async def notes(self, cursor: int, tag: str, folder: str) -> Page[kb.NoteSummary]:
        options = {"limit": 100, "cursor": cursor, "tag": tag, "folder": folder}
        return await self.fetch(Page[kb.NoteSummary], "GET", "/v1/kb/notes", **options)

    async def list_tasks(self, done: bool | None, limit: int) -> list[kb.Task]:
        """Return the first `limit` checkboxes. `done=None` selects both open and completed ones."""
        query = {} if done is None else {"done": done}
        return (await self.fetch(Page[kb.Task], "GET", "/v1/kb/tasks", limit=limit, **query)).items

    async def get_note(self, path: str) -> kb.NoteDetail:
        """`path` must be exact; `find` resolves a name. `content` includes front matter and comments."""
        return await self.fetch(kb.NoteDetail, "GET", _note_route(path))

    async def replace_note(self, path: str, content: str, version: str) -> kb.Receipt:
        """Raises a `HearthError` with status 409 if the note is no longer at `version`."""
        body = kb.NewContent(content=content, version=version)
        return await self.fetch(kb.Receipt, "PUT", _note_route(path), body)

    async def find(self, name: str) -> str:
        """The path of the one note with that name. A mistyped name is not guessed at."""
        return (await self.fetch(kb.FileName, "GET", "/internal/find", name=name)).path

    async def convert(self, name: str, content: bytes) -> str:
        return (await self.upload(kb.Converted, "/internal/convert", name, content)).markdown

    async def projects(self) -> list[kb.Project]:
        return (await self.fetch(Page[kb.Project], "GET", "/v1/kb/projects")).items

    async def outline(self, path: str) -> kb.Outline:
        return await self.fetch(kb.Outline, "GET", "/v1/kb/outline", path=path)

    async def section(self, path: str, section: str, *, reading: bool) -> kb.Section:
        return await self.fetch(kb.Section, "GET", "/v1/kb/section", path=path, id=section, reading=reading)

    async def create(self, path: str, content: str) -> kb.Receipt:
        return await self.fetch(kb.Receipt, "PUT", _note_route(path), kb.NewContent(content=content))

    async def append(self, addition: kb.Addition) -> kb.Receipt:
        return await self.fetch(kb.Receipt, "POST", "/v1/kb/append", addition)

    async def replace_section(self, path: str, section: str, new: kb.NewContent) -> kb.Receipt:
        return await self.fetch(kb.Receipt, "PUT", "/v1/kb/section", new, path=path, id=section)

    async def retag(self, retagging: kb.Retagging) -> kb.Receipt:
        return await self.fetch(kb.Receipt, "POST", "/v1/kb/tags", retagging)

    async def move(self, move: kb.Move) -> kb.Receipt:
        return await self.fetch(kb.Receipt, "POST", "/v1/kb/move", move)

    async def delete(self, path: str, version: str | None) -> kb.Receipt:
        query = {"version": version} if version else {}
        return await self.fetch(kb.Receipt, "DELETE", _note_route(path), **query)

    async def undo(self, undo: kb.Undo) -> kb.Receipt:
        return await self.fetch(kb.Receipt, "POST", "/v1/kb/undo", undo)

    async def refine(self, request: jobs.RefineRequest) -> jobs.JobStarted:
        return await self.fetch(jobs.JobStarted, "POST", "/v1/kb/refine", request)

    async def job(self, job_id: str, method: str = "GET", action: str = "") -> jobs.JobDetail:
        return await self.fetch(jobs.JobDetail, method, f"/v1/jobs/{quote(job_id, safe='')}{action}")

    async def bridge(self, request: kb.BridgeRequest) -> kb.BridgeReply:
        return await self.fetch(kb.BridgeReply, "POST", "/v1/kb/claude-md", request)


class AgentClient(Client):
    async def check(self, session_id: str) -> None:
        """Raises if there is no such session."""
        await self.call("GET", f"/v1/agent/session/{session_id}/permissions")

    async def draft(self, session_id: str, draft: agent.Draft) -> None:
        await self.call("POST", f"/v1/agent/session/{session_id}/draft", draft)

    async def chat(self, session_id: str, message: agent.NewMessage) -> AsyncGenerator[events.Event]:
        """The first event is the message, once it is stored. Closing this does not stop the turn."""
        async with self.stream("POST", f"/v1/agent/session/{session_id}/chat", message) as response:
            async for frame in EventSource(response).aiter_sse():
                yield events.EVENT.validate_json(frame.data)

    async def cancel(self, session_id: str) -> None:
        await self.call("POST", f"/v1/agent/session/{session_id}/cancel")


def _note_route(path: str) -> str:
    """Dots are escaped too, or `..` would be resolved on the way and lead to another route."""
    return f"/v1/kb/notes/{quote(path, safe='').replace('.', '%2E')}"


async def json_lines(response: httpx.Response) -> AsyncIterator[bytes]:
    """Splits at newlines alone. httpx's `aiter_lines` also splits at U+0085 and U+2028, inside JSON text."""
    rest = b""
    async for data in response.aiter_bytes():
        *lines, rest = (rest + data).split(b"\n")
        for line in filter(None, lines):
            yield line
    if rest:
        yield rest
