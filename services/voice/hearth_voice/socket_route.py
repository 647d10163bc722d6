"""`WS /v1/voice`: checks what a client sends, and hands it to a conversation."""

import asyncio
from contextlib import suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from hearth_common.errors import HearthError, InvalidError, UnavailableError
from hearth_common.tasks import running
from hearth_voice.means import Means
from hearth_voice.messages import (
    MAX_FRAME_BYTES,
    FromVoice,
    Outgoing,
    Send,
    ToVoice,
    VoiceControl,
    VoiceDefaults,
    VoiceLoading,
    VoiceProblem,
    VoiceStart,
)

MAX_CONNECTIONS = 8
PROGRESS_SECONDS = 0.25
REFUSED = 1008  # the WebSocket's close code


def socket_routes(means: Means) -> APIRouter:
    router, places = APIRouter(tags=["voice"]), asyncio.Semaphore(MAX_CONNECTIONS)
    messages = {"model": ToVoice | FromVoice, "description": "As a WebSocket: the messages to and from it."}

    @router.get("/v1/voice", responses={"default": messages})
    async def read_voice_defaults() -> VoiceDefaults:
        """The same path takes a WebSocket, for a spoken conversation."""
        return VoiceDefaults(wake_phrase=means.settings.wake_phrase)

    @router.websocket("/v1/voice")
    async def converse(socket: WebSocket) -> None:
        await socket.accept()
        outbox: asyncio.Queue[Outgoing | bytes | None] = asyncio.Queue()
        writing = asyncio.create_task(_write(socket, outbox))
        try:
            if places.locked():
                raise UnavailableError(
                    f"Voice is on in {MAX_CONNECTIONS} places already. Turn it off in one."
                )
            async with places:
                with means.whisper.kept(), means.voice.kept(), suppress(WebSocketDisconnect):
                    await _converse(socket, outbox.put_nowait, means)
        except HearthError as error:
            outbox.put_nowait(VoiceProblem(code=error.code, message=error.message))
        finally:
            outbox.put_nowait(None)
            await writing

    return router


async def _converse(socket: WebSocket, send: Send, means: Means) -> None:
    start = await _receive(socket)
    if not isinstance(start, VoiceStart):
        raise InvalidError('Begin with {"type": "start", "session_id": …}.')
    await means.agent.check(start.session_id)
    async with running(_report_loading(send, means)):
        await means.whisper.loaded()
        await means.voice.loaded()

    from hearth_voice.talk.conversation import conversation

    async with conversation(start, send, means) as talk:
        while True:
            match message := await _receive(socket):
                case bytes():
                    await talk.hear(message)
                case VoiceControl():
                    await talk.control(message)
                case VoiceStart():
                    raise InvalidError("This connection has started. For other options, open a new one.")


async def _report_loading(send: Send, means: Means) -> None:
    while True:
        await asyncio.sleep(PROGRESS_SECONDS)
        download = means.whisper.progress or means.voice.progress
        send(VoiceLoading(**dict(download)) if download else VoiceLoading(step="Loading the speech models"))


async def _receive(socket: WebSocket) -> VoiceStart | VoiceControl | bytes:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    content: str | bytes = message.get("bytes") or message.get("text") or b""
    if len(content) > MAX_FRAME_BYTES:
        advice = f"A frame may hold at most {MAX_FRAME_BYTES} bytes, a second of audio. Send it in parts."
        raise InvalidError(advice, code="too_large")
    if isinstance(content, bytes):
        return content
    try:
        return ToVoice.model_validate_json(content).root
    except ValidationError as error:
        fault = error.errors()[0]
        raise InvalidError(f"Fix the message. {'.'.join(map(str, fault['loc']))} {fault['msg']}.") from error


async def _write(socket: WebSocket, outbox: asyncio.Queue[Outgoing | bytes | None]) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):  # the client has gone
        while (message := await outbox.get()) is not None:
            if isinstance(message, bytes):
                await socket.send_bytes(message)
            else:
                await socket.send_text(message.model_dump_json())
        await socket.close(REFUSED)
