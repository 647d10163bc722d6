"""Chat calls to Ollama: a person's turn, and side calls."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress

from hearth_common.errors import HearthError
from hearth_common.settings import Settings
from hearth_common.tasks import running
from hearth_common.wire.modelmgr import (
    BROKEN_STREAM,
    CONTEXT_OVERFLOW,
    MALFORMED_CALL,
    ChatChunk,
    ChatRequest,
)
from hearth_modelmgr.catalog import Catalog, Model
from hearth_modelmgr.error_patterns import is_context_overflow, is_generation_failure, is_malformed_call
from hearth_modelmgr.first_run import FirstRun
from hearth_modelmgr.forced_calls import add_call_schema, as_call
from hearth_modelmgr.ollama import Ollama, OllamaError
from hearth_modelmgr.payload import chat_payload
from hearth_modelmgr.reading import Reading
from hearth_modelmgr.residency import Residency
from hearth_modelmgr.scheduler import Scheduler

STATUS_SECONDS = 0.7  # how long a turn may be silent before it says what it is waiting for
READ_AT_ONCE_TOKENS = 150  # a longer background prompt is read in steps, between which it can give way
REPEAT_SECONDS = 15  # saying it again keeps clients and proxies from giving up on the stream

log = logging.getLogger(__name__)


class Chat:
    def __init__(
        self,
        settings: Settings,
        ollama: Ollama,
        catalog: Catalog,
        scheduler: Scheduler,
        residency: Residency,
        reading: Reading,
        first_run: FirstRun,
        on_turn_completed: Callable[[Model], None],
    ) -> None:
        self._settings = settings
        self._ollama = ollama
        self._catalog = catalog
        self._scheduler = scheduler
        self._residency = residency
        self._reading = reading
        self._first_run = first_run
        self._on_turn_completed = on_turn_completed

    async def turn(self, request: ChatRequest) -> AsyncGenerator[ChatChunk]:
        """Ends with a chunk that has `done` or `error`, whatever Ollama does."""
        queued = self._scheduler.turns > 0
        chunks: asyncio.Queue[ChatChunk] = asyncio.Queue()
        async with running(self._answer(request, chunks.put_nowait)):
            chunk = status = None
            started = time.monotonic()
            while chunk is None:
                with suppress(TimeoutError):
                    chunk = await asyncio.wait_for(chunks.get(), STATUS_SECONDS)
                if chunk is None:
                    waited = int(time.monotonic() - started) // REPEAT_SECONDS * REPEAT_SECONDS
                    waiting = await self._waiting_for(request, queued) + (f" ({waited} s)" if waited else "")
                    if waiting != status:
                        yield ChatChunk(status=(status := waiting))
            yield chunk
            while not (chunk.done or chunk.error):
                yield (chunk := await chunks.get())

    async def side_call(self, request: ChatRequest, model: Model) -> ChatChunk:
        """The caller holds the model."""
        cache = self._reading.cache_of(model)
        payload = chat_payload(request, model, self._settings, stream=False)
        payload["think"] = False
        if not cache.starts_like(payload["messages"]):  # calls of one kind share their examples
            cache.forget()
        reading = cache.unread_tokens(payload["messages"]) > READ_AT_ONCE_TOKENS
        try:
            while reading and cache.rewinds and not model.remote:
                reading = await self._reading.step(payload, model)
            reply = await self._ollama.reply(add_call_schema(payload, request.must_call))
        except OllamaError as error:
            raise self._explain(error, request, model) from error
        finally:
            cache.forget()
        reply.model, reply.context_length = model.name, model.context_length
        cache.note_turn(payload["messages"], reply.message.content, reply)
        return as_call(reply, reply.message.content) if request.must_call else reply

    async def _answer(self, request: ChatRequest, emit: Callable[[ChatChunk], None]) -> None:
        try:
            await self._first_run.finished.wait()
            with self._scheduler.turn():
                self._reading.latest = request
                model = await self._catalog.resolve(request.model)
                try:
                    async with self._residency.hold(model.need):
                        await self._generate(request, model, emit)
                except OllamaError as error:
                    raise self._explain(error, request, model) from error
        except HearthError as error:
            self._catalog.refresh()
            emit(ChatChunk(error=error.message, code=error.code))
        except Exception:
            log.exception("A chat call failed")
            emit(ChatChunk(error="Hearth could not read Ollama's reply. Its log has the details."))

    async def _generate(self, request: ChatRequest, model: Model, emit: Callable[[ChatChunk], None]) -> None:
        forced = request.must_call
        payload = add_call_schema(chat_payload(request, model, self._settings, stream=True), forced)
        reply = []
        async with aclosing(self._ollama.stream("/api/chat", payload)) as lines:
            async for line in lines:
                chunk = ChatChunk.model_validate(line)
                chunk.model, chunk.context_length = model.name, model.context_length
                reply.append(chunk.message.content)
                if forced:
                    chunk.message.content = ""
                emit(as_call(chunk, "".join(reply)) if forced and chunk.done else chunk)
                if chunk.done:
                    self._on_turn_completed(model)
                    return self._reading.cache_of(model).note_turn(payload["messages"], "".join(reply), chunk)
        raise self._ollama.broken("ended its reply before it was finished")

    async def _waiting_for(self, request: ChatRequest, queued: bool) -> str:
        if not self._first_run.finished.is_set():
            return "Waiting for Hearth to finish setting up"
        if self._residency.swapping:
            return self._residency.swapping
        if queued and self._scheduler.turns > 1:
            return "Waiting for another chat's reply"
        with suppress(HearthError):
            model = await self._catalog.resolve(request.model)
            if model.need.name not in await self._ollama.resident():
                return f"Loading {model.name}"
        return "Reading the prompt"

    def _explain(self, error: OllamaError, request: ChatRequest, model: Model) -> HearthError:
        if error.http_status == 404:
            return self._catalog.missing(model.name)
        if is_context_overflow(error):
            return HearthError(
                f"This does not fit in the {model.context_length:,} tokens that {model.name} can read at "
                "once. Send a shorter message.",
                code=CONTEXT_OVERFLOW,
            )
        if (request.tools or request.must_call) and is_malformed_call(error):
            message = f"{model.name} generated a tool call that cannot be parsed. {error.message}"
            return HearthError(message, code=MALFORMED_CALL)
        if is_generation_failure(error):
            return HearthError(error.message, code=BROKEN_STREAM)
        return error
