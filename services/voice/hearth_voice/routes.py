import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response, UploadFile
from fastapi.responses import PlainTextResponse

from hearth_common.errors import InvalidError
from hearth_voice.audio import RATE
from hearth_voice.decoding import decode
from hearth_voice.encoding import ENCODINGS, encode
from hearth_voice.schemas import (
    MAX_CHARACTERS,
    SpeechRequest,
    TranscriptFormat,
    Transcription,
    VerboseTranscription,
)
from hearth_voice.speaker import Speaker
from hearth_voice.subtitles import as_srt, as_vtt
from hearth_voice.transcriber import Transcriber

RECORDINGS_AT_ONCE = 2  # the longest takes 115 MB once decoded, and several times that to transcribe

Granularities = Annotated[list[Literal["word", "segment"]] | None, Form(alias="timestamp_granularities[]")]


def audio_routes(transcriber: Transcriber, speaker: Speaker) -> APIRouter:
    router = APIRouter(prefix="/v1/audio", tags=["voice"])
    transcribing = asyncio.Semaphore(RECORDINGS_AT_ONCE)

    @router.post("/transcriptions", response_model=VerboseTranscription | Transcription)
    async def create_transcription(
        file: UploadFile,
        language: Annotated[str | None, Form(max_length=16)] = None,
        prompt: Annotated[str | None, Form(max_length=MAX_CHARACTERS)] = None,
        response_format: Annotated[TranscriptFormat, Form()] = "json",
        granularities: Granularities = None,
        stream: Annotated[bool, Form()] = False,
    ) -> Transcription | Response:
        """Speech to text, as in OpenAI's API. `model` may be anything: HEARTH_WHISPER_MODEL listens."""
        if stream:
            raise InvalidError("Hearth sends a transcript whole. Leave out `stream`.")
        async with transcribing:
            audio = await asyncio.to_thread(decode, await file.read(), RATE)
            heard = await transcriber.transcribe(audio, language, prompt, "word" in (granularities or []))
        match response_format:
            case "json":
                return Transcription(text=heard.text)
            case "verbose_json":
                return heard
            case "text":
                return PlainTextResponse(heard.text)
            case "srt":
                return PlainTextResponse(as_srt(heard.segments))
            case "vtt":
                return PlainTextResponse(as_vtt(heard.segments))

    @router.post(
        "/speech",
        response_class=Response,
        responses={200: {"content": {encoding.media_type: {} for encoding in ENCODINGS.values()}}},
    )
    async def create_speech(request: SpeechRequest) -> Response:
        """Text to speech, as in OpenAI's API."""
        if not request.input.strip():
            raise InvalidError("There is nothing to say. Put the text in `input`.")
        if len(request.input) > MAX_CHARACTERS:
            message = f"`input` may hold at most {MAX_CHARACTERS} characters. Send it in parts."
            raise InvalidError(message, code="too_large", status=413)
        pieces = [piece async for piece in speaker.speak(request.input)]
        encoding = ENCODINGS[request.response_format]
        content = await asyncio.to_thread(encode, pieces, encoding, request.speed)
        return Response(content, media_type=encoding.media_type)

    return router
