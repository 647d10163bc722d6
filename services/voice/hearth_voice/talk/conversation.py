"""One client's conversation: when an utterance begins and ends, and what comes of it."""

from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from hearth_common.errors import HearthError, InvalidError
from hearth_common.tasks import running
from hearth_voice import messages
from hearth_voice.audio import RATE, Samples
from hearth_voice.means import Means
from hearth_voice.messages import (
    MAX_UTTERANCE_SECONDS,
    Send,
    StateName,
    VoiceCue,
    VoiceProblem,
    VoiceTranscript,
)
from hearth_voice.speaker import Speaker
from hearth_voice.talk import phrases
from hearth_voice.talk.activity import FRAME, FRAME_SECONDS, Activity
from hearth_voice.talk.addressing import Addressing, is_unfinished
from hearth_voice.talk.echo import Echo
from hearth_voice.talk.hearing import Expected, hear
from hearth_voice.talk.mouth import Mouth
from hearth_voice.talk.narrator import Narrator
from hearth_voice.talk.utterance import Utterance
from hearth_voice.talk.wake import WakePhrase

ONSET, ONSET_WINDOW = 4, 5  # frames of speech among the last few, which a click never fills
LEAD_IN = 14  # frames that are kept from before, because speech is noticed late
FOLLOW_UP_SECONDS = 8
UNFINISHED_PATIENCE = 2  # times the usual silence
STOP_SECONDS = 1.2  # in anything longer, a hint of "stop" would turn "set a timer" into "stop the timer"
WAKE_SECONDS = 2  # speech that has not called Hearth by then is not followed as it goes on

TOO_LONG = (
    f"Hearth listens for at most {MAX_UTTERANCE_SECONDS // 60} minutes at a time, so that was not sent."
)


@asynccontextmanager
async def conversation(start: messages.VoiceStart, send: Send, means: Means) -> AsyncIterator[Conversation]:
    threadpool_limits(1, "blas")  # its other threads would spin between small products, on the model's cores
    talk = Conversation(start, send, means, await _language(means))
    await talk.narrator.draft("")  # the model reads the chat so far
    try:
        async with running(talk.mouth.run()):
            yield talk
    finally:
        await talk.close()


async def _language(means: Means) -> str | None:
    """In a word or two Whisper often mistakes it, so it is taken to be the one that Hearth speaks."""
    known, chosen = (await means.whisper.loaded()).supported_languages, means.settings.voice_language
    language = chosen.lower().replace("_", "-").partition("-")[0] if chosen else None
    if language not in (*known, "auto", None):
        raise InvalidError(f"Set HEARTH_VOICE_LANGUAGE to `auto` or one of: {', '.join(sorted(known))}.")
    language = language or (await means.voice.loaded()).language
    return language if language in known else None


class Conversation:
    def __init__(self, start: messages.VoiceStart, send: Send, means: Means, language: str | None) -> None:
        settings, phrase = means.settings, start.wake_phrase or means.settings.wake_phrase
        self._send, self._whisper, self._language = send, means.whisper, language
        self._hands_free, self._silence = start.hands_free, settings.voice_silence_ms / 1000
        self._phrase, self._wake = phrase, WakePhrase(phrase)
        self._activity, self._echo = Activity(settings.vad_threshold), Echo()
        self.mouth = Mouth(Speaker(means.voice), settings.voice_speed, self._echo, send, self._show_state)
        self.narrator = Narrator(means.agent, start.session_id, self.mouth, self._show_state)
        self._pcm = b""
        self._recent: deque[tuple[Samples, bool]] = deque(maxlen=LEAD_IN)
        self._utterance: Utterance | None = None
        self._addressing = Addressing(self._wake, is_addressed=False)
        self._is_held = self._has_chimed = False
        self._attentive_seconds = 0.0
        """For so long, speech needs no wake phrase."""
        self._state: StateName | None = None

    async def hear(self, pcm: bytes) -> None:
        self._pcm += pcm
        while len(self._pcm) >= 2 * FRAME:
            frame, self._pcm = np.frombuffer(self._pcm, "<i2", FRAME), self._pcm[2 * FRAME :]
            if self._hands_free or self._is_held:
                await self._hear_frame(frame / np.float32(2**15))
                self._show_state()

    async def control(self, message: messages.VoiceControl) -> None:
        if message.type == "release" and self._is_held:
            await self._end()
        elif message.type == "press" and not self._is_held:
            await self._abandon()
            await self._interrupt()
            self._begin(Addressing(self._wake, is_addressed=True))
            self._is_held = True
        elif message.type == "stop":
            await self._abandon()
            await self._stop()
        self._show_state()

    async def close(self) -> None:
        await self._abandon()
        await self.narrator.leave()

    async def _hear_frame(self, frame: Samples) -> None:
        self._echo.hear(frame)
        is_speech = self._activity.is_speech(frame) and (self._is_held or not self._echo.explains_it())
        if self._utterance:
            self._utterance.add(frame, is_speech)
            if self._is_over(self._utterance):
                await self._end()
            return
        self._attentive_seconds = (
            FOLLOW_UP_SECONDS if self.mouth.has_more else self._attentive_seconds - FRAME_SECONDS
        )
        self._recent.append((frame, is_speech))
        if sum(spoken for _, spoken in list(self._recent)[-ONSET_WINDOW:]) >= ONSET:
            addressing = Addressing(
                self._wake,
                is_addressed=self._attentive_seconds > 0,
                over_speech=self.mouth.is_audible,
                lately_said=self.mouth.lately_said if self._echo.is_possible else "",
            )
            self._begin(addressing)

    def _begin(self, addressing: Addressing) -> None:
        self._addressing, self._has_chimed = addressing, False
        self._utterance = Utterance(self._transcribe, self._on_heard)
        while self._recent:
            self._utterance.add(*self._recent.popleft())
        if addressing.is_addressed:
            self.mouth.pause()  # it may be a cough, so the turn is cancelled only once there are words

    def _is_over(self, utterance: Utterance) -> bool:
        is_waiting = utterance.is_caught_up and is_unfinished(utterance.text)
        silence = self._silence * (UNFINISHED_PATIENCE if is_waiting else 1)
        is_silent = not self._is_held and utterance.silent_seconds >= silence
        return is_silent or utterance.seconds > MAX_UTTERANCE_SECONDS

    async def _transcribe(self, samples: Samples, before: str) -> str:
        if self._addressing.over_speech and len(samples) < STOP_SECONDS * RATE:
            expected = Expected(self._language, "Stop.", self._phrase)
        elif before or self._is_held:
            expected = Expected(self._language, before)
        else:
            is_called = bool(self._utterance and self._utterance.text.startswith(f"{self._phrase},"))
            expected = Expected(self._language, phrase=self._phrase, is_called=is_called)
        return await self._whisper.run(partial(hear, samples, expected))

    async def _on_heard(self, utterance: Utterance) -> None:
        addressing = self._addressing
        addressing.echoes = self._echo.exists
        addressing.listen_for_call(utterance.text)
        utterance.is_followed = addressing.is_addressed or utterance.seconds < WAKE_SECONDS
        if not addressing.is_addressed:
            utterance.forget_settled()
        elif words := addressing.words(utterance.text, utterance.spoken_seconds):
            self._send(VoiceTranscript(text=words))
            if not self.narrator.is_asking:
                await self._interrupt()
                # In mid-speech the last word may be cut off, and Whisper ends any text with a full stop.
                await self.narrator.draft(words if utterance.is_caught_up else words.rpartition(" ")[0])
        elif utterance.is_caught_up and not self._has_chimed and self._wake.find(utterance.text):
            self._has_chimed, self._attentive_seconds = True, FOLLOW_UP_SECONDS
            if addressing.over_speech and not addressing.echoes and not self.narrator.is_asking:
                await self._interrupt()
            self._send(VoiceCue(type="ready"))
        self._show_state()

    async def _end(self) -> None:
        utterance, was_held = self._utterance, self._is_held
        assert utterance
        await utterance.finish()
        if not was_held and not self._is_over(utterance):  # its last words show that more is to come
            return
        self._utterance, self._is_held = None, False
        words = self._addressing.words(utterance.text, utterance.spoken_seconds)
        if self._addressing.is_stop(words):
            await self._stop()
        elif words and utterance.seconds > MAX_UTTERANCE_SECONDS:
            self._attentive_seconds = 0
            self._send(VoiceProblem(code="too_long", message=TOO_LONG, unsent=words))
        elif words and self.narrator.is_asking:
            self.mouth.say(phrases.ON_SCREEN)
        elif words:
            await self._answer(words)
        elif was_held:
            self._send(VoiceProblem(code="no_speech", message="Hearth heard no words. Check the microphone."))
        self.mouth.resume()

    async def _answer(self, words: str) -> None:
        self._attentive_seconds = FOLLOW_UP_SECONDS
        await self._interrupt()
        try:
            await self.narrator.begin(words)
        except HearthError as error:
            self._send(VoiceProblem(code=error.code, message=error.message, unsent=words))
        else:
            self._send(VoiceTranscript(text=words, sent=True))

    async def _interrupt(self, *, any_turn: bool = False) -> None:
        with suppress(HearthError):  # the next message will meet the same error
            await self.narrator.interrupt(any_turn=any_turn)

    async def _stop(self) -> None:
        await self._interrupt(any_turn=True)
        self._attentive_seconds = 0

    async def _abandon(self) -> None:
        if self._utterance:
            await self._utterance.abandon()
        self._utterance, self._is_held = None, False
        self.mouth.resume()

    def _show_state(self) -> None:
        states: dict[StateName, object] = {
            "hearing": self._utterance and self._addressing.is_addressed,
            "asking": self.narrator.is_asking,
            "speaking": self.mouth.is_audible,
            "thinking": self.narrator.in_turn or self.mouth.has_more,
            "listening": self._hands_free and self._attentive_seconds > 0,
        }
        state: StateName = next((name for name, holds in states.items() if holds), "idle")
        if state != self._state:
            self._state = state
            self._send(messages.VoiceState(state=state))
