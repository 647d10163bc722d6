import asyncio
import time
from collections.abc import AsyncIterator

from fastapi import APIRouter
from fastapi.sse import EventSourceResponse
from pydantic import ValidationError

from hearth_agent.completions.answer import Answer
from hearth_agent.completions.schemas import (
    AnswerText,
    Choice,
    ChunkChoice,
    ClientMessage,
    Completion,
    CompletionChunk,
    CompletionRequest,
    ListedModel,
    ModelList,
)
from hearth_agent.completions.threads import Threads, digest_of
from hearth_agent.container import Container
from hearth_agent.routes.sessions import frame_of
from hearth_common.errors import HearthError, InvalidError
from hearth_common.service import CalledBy
from hearth_common.wire.agent import NewMessage
from hearth_common.wire.base import ErrorBody, ErrorDetail

USUAL, PRIVATE = "hearth", "hearth-private"


def routes(container: Container) -> APIRouter:
    router, threads = (
        APIRouter(prefix="/v1", tags=["openai"]),
        Threads(container.stores, container.sessions, container.opening),
    )

    @router.get("/models")
    async def list_models() -> ModelList:
        return ModelList(data=[ListedModel(id=name) for name in (USUAL, PRIVATE)])

    @router.post("/chat/completions", response_model=Completion)
    async def complete_chat(caller: CalledBy, request: CompletionRequest) -> Completion | EventSourceResponse:
        """As in OpenAI's API. A history that Hearth has answered continues its session."""
        message = _newest(request.messages)
        thread = await threads.of(
            caller, request.messages[:-1], message.content, save=request.model != PRIVATE
        )
        session, message.replaces = thread.session, thread.replaces
        await container.turns.start(session, message)
        answer = Answer(session, container.registry.dependencies.gate)
        chunk = CompletionChunk(
            id=f"chatcmpl-{session.id}-{session.turn_id}",
            created=int(time.time()),
            model=request.model,
            choices=[],
        )

        def note_reply(text: str) -> None:
            history = [*request.messages, ClientMessage(role="assistant", content=text)]
            session.store.note_reached(digest_of(caller, history), session.id, answer.last_event)

        def frame(**fields: object) -> bytes:
            return frame_of(chunk.model_copy(update=fields))

        async def frames() -> AsyncIterator[bytes]:
            try:
                async for piece in answer.pieces():
                    yield frame(choices=[ChunkChoice(delta=AnswerText(content=piece))])
                note_reply(answer.streamed)
                yield frame(choices=[ChunkChoice(delta=AnswerText(), finish_reason=answer.finish_reason)])
                if request.stream_options and request.stream_options.include_usage:
                    yield frame(usage=answer.usage)
                yield b"data: [DONE]\n\n"
            except HearthError as error:
                yield frame_of(ErrorBody(error=ErrorDetail(code=error.code, message=error.message)))
            finally:
                if not answer.last_event:  # hanging up is how these clients say stop
                    await asyncio.shield(container.turns.cancel(session))

        if request.stream:
            return EventSourceResponse(frames(), headers={"x-accel-buffering": "no"})
        async for _ in answer.pieces():
            pass
        note_reply(answer.whole)
        choice = Choice(message=AnswerText(content=answer.whole), finish_reason=answer.finish_reason)
        return Completion(
            id=chunk.id, created=chunk.created, model=chunk.model, usage=answer.usage, choices=[choice]
        )

    return router


def _newest(messages: list[ClientMessage]) -> NewMessage:
    if (last := messages[-1]).role != "user":
        raise InvalidError(
            "The last message has to be the user's. Hearth calls its own tools, and no client's."
        )
    images = [{"name": f"image {number}.png", "data": data} for number, data in enumerate(last.images, 1)]
    try:
        return NewMessage.model_validate({"content": last.text, "origin": "client", "attachments": images})
    except ValidationError as error:
        fault = error.errors()[0]
        raise InvalidError(f"Fix the last message. {fault['loc'][0]}: {fault['msg']}.") from error
