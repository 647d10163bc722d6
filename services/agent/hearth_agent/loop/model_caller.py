"""The model calls of one turn: streaming, retries, and statistics."""

import asyncio
import math
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from hearth_agent.context.compaction import Compactor
from hearth_agent.loop.stream_parser import StreamParser
from hearth_agent.prompts import PROMPTS
from hearth_agent.session import Session
from hearth_common.clients import ModelClient
from hearth_common.errors import HearthError
from hearth_common.wire import events
from hearth_common.wire.modelmgr import (
    BROKEN_STREAM,
    CONTEXT_OVERFLOW,
    MALFORMED_CALL,
    ChatChunk,
    ChatMessage,
    ChatRequest,
    FunctionCall,
    Role,
    ToolCall,
)

MAX_ATTEMPTS = 3
MAX_CALL_TOKENS = 1000
RETRY_SECONDS = 0.25
TOP_LOGPROB_COUNT = 8

ANSWER = "answer"
ANSWER_SCHEMA = {"type": "function", "function": {"name": ANSWER}}
"""Among forced tools, the choice to call none."""
_TEXT_PARAMETERS = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
TEXT_ANSWER_SCHEMA = {"type": "function", "function": {"name": ANSWER, "parameters": _TEXT_PARAMETERS}}
"""Gets an answer from a model that keeps writing JSON. Its text does not stream."""

type Schemas = list[dict[str, Any]]


@dataclass(frozen=True)
class ModelReply:
    """Its text has been streamed to the session, and is not yet stored as a message."""

    calls: list[ToolCall]
    was_forced: bool = False
    is_truncated: bool = False


class ModelCaller:
    def __init__(
        self, session: Session, models: ModelClient, compactor: Compactor, has_tool: Callable[[str], bool]
    ) -> None:
        self._session = session
        self._models = models
        self._compactor = compactor
        self._has_tool = has_tool
        self._started = time.monotonic()
        self.stats = events.TurnStats()
        self.options: dict[str, Any] = {}
        self.expects_text_calls = False
        self.render_request: Callable[[ChatRequest], ChatRequest] = lambda request: request

    @property
    def elapsed_ms(self) -> int:
        return round((time.monotonic() - self._started) * 1000)

    async def generate_reply(
        self, forced_schemas: Schemas, build_fallback: Callable[[], Awaitable[Schemas]], prompt: str = ""
    ) -> ModelReply:
        """Stream one reply. After a malformed or swallowed call, the retry is held to `build_fallback()`.

        `prompt` follows the chat in this request only.
        """
        self.stats.iterations += 1
        self._session.append(events.IterationStart(iteration=self.stats.iterations))
        attempt, steering = 1, [ChatMessage(role="user", content=prompt)] if prompt else []
        while True:
            try:
                reply = await self._stream_reply(forced_schemas, steering)
                if reply.calls or not reply.was_forced:
                    return reply
                # It chose `ANSWER_SCHEMA`. On the same prompt it would write a call as text.
                forced_schemas, steering = [], [ChatMessage(role="user", content=PROMPTS.reply_in_words)]
                continue
            except HearthError as error:
                context_length = self.stats.context_length or self._session.transcript.window
                if error.code == CONTEXT_OVERFLOW and await self._compactor.make_room(
                    self._session, context_length, overflowed=True
                ):
                    continue
                if error.code not in (BROKEN_STREAM, MALFORMED_CALL):
                    raise
                if attempt == MAX_ATTEMPTS:
                    advice = (
                        f"That happened {attempt} times. Ollama's log may say why; send the message again."
                    )
                    raise HearthError(f"{error.message} {advice}", code=BROKEN_STREAM) from error
                self._session.append(events.ReplyDiscarded(message=f"{error.message} Trying again."))
                if error.code == MALFORMED_CALL:
                    forced_schemas = forced_schemas or await build_fallback()
            await asyncio.sleep(RETRY_SECONDS * attempt)
            attempt += 1

    async def request_forced_call(
        self, schemas: Schemas, options: dict[str, Any], *messages: ChatMessage, role: Role | None = None
    ) -> FunctionCall | None:
        """Return the model's call under `schemas`, after the chat and `messages`. Neither is logged."""
        request = self._session.transcript.request(*messages)
        request.must_call, request.options, request.model = schemas, options, role or request.model
        chunks = await self._collect_chunks(request)
        self.stats.output_tokens += sum(chunk.eval_count or 0 for chunk in chunks)
        self.stats.output_ms += sum(chunk.eval_duration or 0 for chunk in chunks) // 10**6
        calls = (call.function for chunk in chunks for call in chunk.message.tool_calls or ())
        return next((call for call in calls if call.name != ANSWER), None)

    async def predict_first_token(self, *messages: ChatMessage) -> dict[str, float]:
        """Return the likeliest first tokens of a reply to the chat plus `messages`, with their probabilities.

        It is empty if the call fails, or if the runner reports no log probabilities.
        """
        request = self._session.transcript.request(*messages)
        request.options, request.top_logprobs = {"num_predict": 1, "temperature": 0}, TOP_LOGPROB_COUNT
        try:
            chunks = await self._collect_chunks(request)
        except HearthError:  # generating the reply will meet the same error, and handle it
            return {}
        positions = [position for chunk in chunks for position in chunk.logprobs or ()]
        return {
            item.token: math.exp(item.logprob) for position in positions[:1] for item in position.top_logprobs
        }

    async def estimate_word_probability(self, word: str, *messages: ChatMessage) -> float:
        """Ask the question that ends `messages`. Return the probability of the one-token answer `word`."""
        tokens = await self.predict_first_token(*messages)
        return sum(probability for token, probability in tokens.items() if token.strip().lower() == word)

    def emit_events(self, deltas: Iterable[events.Event]) -> None:
        for event in deltas:
            self._session.append(event)
            if isinstance(event, events.TextDelta) and self.stats.first_text_ms is None:
                self.stats.first_text_ms = self.elapsed_ms

    async def _collect_chunks(self, request: ChatRequest) -> list[ChatChunk]:
        collected = []
        async with aclosing(self._stream_chunks(request)) as chunks:
            async for chunk in chunks:
                collected.append(chunk)
                if chunk.status and not self._session.transcript.reply:
                    self._session.append(events.Status(message=chunk.status))
        return collected

    async def _stream_chunks(self, request: ChatRequest) -> AsyncGenerator[ChatChunk]:
        request = self.render_request(request)
        if self._session.transcript.origin == "scheduled":  # nobody waits for it, so a chat may preempt it
            yield await self._models.chat_in_background(request.model_copy(update={"soon": True}))
            return
        async with aclosing(self._models.chat(request)) as chunks:
            async for chunk in chunks:
                yield chunk

    async def _stream_reply(self, forced_schemas: Schemas, steering: list[ChatMessage]) -> ModelReply:
        transcript, calls = self._session.transcript, list[ToolCall]()
        chunk, parser, request = (
            ChatChunk(),
            StreamParser(self._has_tool, expects_calls=self.expects_text_calls),
            transcript.request(*steering),
        )
        request.must_call, request.options = forced_schemas, self.options
        async with aclosing(self._stream_chunks(request)) as chunks:
            async for chunk in chunks:
                self._record_chunk(chunk)
                self.emit_events(parser.feed(chunk.message.content))
                calls += chunk.message.tool_calls or []
        if is_truncated := chunk.done_reason == "length":
            calls = []  # Ollama may repair a cut-off call into a valid one with half of its arguments
        remaining_deltas, text_calls = parser.finish(may_call=not (calls or is_truncated))
        self.emit_events(remaining_deltas)
        calls += [ToolCall(function=call) for call in text_calls]
        if not (calls or is_truncated):
            if parser.has_malformed_call:
                raise HearthError(
                    f"{chunk.model} wrote a tool call that cannot be read.", code=MALFORMED_CALL
                )
            if not transcript.reply.strip():  # Ollama 0.24 swallows a call that it cannot parse
                raise HearthError(f"{chunk.model} gave an empty reply.", code=MALFORMED_CALL)
        self.stats.output_tokens += chunk.eval_count or 0
        self.stats.output_ms += (chunk.eval_duration or 0) // 10**6
        self.stats.context_tokens = (chunk.prompt_eval_count or 0) + (chunk.eval_count or 0)
        if chunk.forced and [call.function.name for call in calls] == [ANSWER]:
            answer = str(calls[0].function.arguments.get("text", "")).strip()
            self.emit_events([events.TextDelta(content=answer)] if answer else [])
            return ModelReply([], was_forced=not answer)
        return ModelReply(calls, chunk.forced and not is_truncated, is_truncated)

    def _record_chunk(self, chunk: ChatChunk) -> None:
        if chunk.context_length:
            self.stats.model, self.stats.context_length = chunk.model, chunk.context_length
        if chunk.status:
            self._session.append(events.Status(message=chunk.status))
        if chunk.message.thinking:
            self._session.append(events.ReasoningDelta(content=chunk.message.thinking))
