"""The parts of OpenAI's audio API that Hearth answers."""

from typing import Literal

from pydantic import Field

from hearth_common.wire.base import Wire

MAX_CHARACTERS = 4096

SpeechFormat = Literal["mp3", "opus", "aac", "flac", "wav", "pcm"]
TranscriptFormat = Literal["json", "text", "verbose_json", "srt", "vtt"]


class SpeechRequest(Wire):
    """`model` and `voice` may be anything: HEARTH_TTS_VOICE speaks."""

    input: str = Field(description=f"At most {MAX_CHARACTERS} characters.")
    speed: float = Field(1.0, ge=0.25, le=4.0)
    response_format: SpeechFormat = "mp3"
    stream_format: Literal["audio"] = "audio"


class Transcription(Wire):
    text: str


class TranscribedWord(Wire):
    word: str
    start: float
    end: float


class TranscribedSegment(Wire):
    id: int
    seek: int
    start: float
    end: float
    text: str
    tokens: list[int]
    temperature: float
    avg_logprob: float
    compression_ratio: float
    no_speech_prob: float


class VerboseTranscription(Transcription):
    """Times are in seconds."""

    task: Literal["transcribe"] = "transcribe"
    language: str
    duration: float
    segments: list[TranscribedSegment]
    words: list[TranscribedWord] | None = None
