"""Speech to text, with faster-whisper."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from hearth_common.errors import InvalidError
from hearth_voice.audio import Audio
from hearth_voice.engine import Engine
from hearth_voice.schemas import TranscribedSegment, TranscribedWord, VerboseTranscription

if TYPE_CHECKING:
    from faster_whisper import WhisperModel


class Transcriber:
    def __init__(self, engine: Engine[WhisperModel]) -> None:
        self._engine = engine

    async def transcribe(
        self, audio: Audio, language: str | None = None, prompt: str | None = None, time_words: bool = False
    ) -> VerboseTranscription:
        """`audio` is at RATE. With no `language`, it is detected."""

        def begin(model: WhisperModel) -> Any:
            if language and language not in model.supported_languages:
                raise InvalidError(
                    f"The Whisper model does not know the language {language!r}. "
                    f"Leave it out, or use one of: {', '.join(sorted(model.supported_languages))}."
                )
            return model.transcribe(
                audio.samples,
                language=language or None,
                initial_prompt=prompt or None,
                word_timestamps=time_words,
                vad_filter=True,  # given silence, Whisper invents a sentence
            )

        pending, info = await self._engine.run(begin)
        segments = [segment async for segment in self._engine.each(pending)]
        words = [
            TranscribedWord(word=word.word.strip(), start=word.start, end=word.end)
            for segment in segments
            for word in segment.words or []
        ]
        return VerboseTranscription(
            text="".join(segment.text for segment in segments).strip(),
            language=info.language,
            duration=audio.seconds,
            segments=[TranscribedSegment(**asdict(each) | {"id": n}) for n, each in enumerate(segments)],
            words=words if time_words else None,
        )
