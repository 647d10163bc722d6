"""Makes clauses into audio and sends them just ahead of the client's playing."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from hearth_common.errors import HearthError
from hearth_common.tasks import now
from hearth_voice.audio import RATE
from hearth_voice.encoding import ENCODINGS, encode
from hearth_voice.messages import MAX_FRAME_BYTES, Send, VoiceCue, VoiceProblem, VoiceSaying
from hearth_voice.speaker import Speaker
from hearth_voice.talk.echo import Echo

LEAD_SECONDS = 3.0  # of audio left to play, when the next clause is made
RECALLED_CLAUSES = 4


@dataclass
class _Clause:
    text: str
    pcm: bytes | None = None
    ends_at: float = 0


class Mouth:
    def __init__(self, speaker: Speaker, speed: float, echo: Echo, send: Send, on_change: Callable[[], None]):
        self._speaker = speaker
        self._speed = speed
        self._echo = echo
        self._send = send
        self._on_change = on_change
        self._waiting: deque[_Clause] = deque()
        self._playing: deque[_Clause] = deque()
        self._lately: deque[str] = deque(maxlen=RECALLED_CLAUSES)
        self._paused = False
        self._woken = asyncio.Event()

    @property
    def is_audible(self) -> bool:
        return bool(self._playing)

    @property
    def has_more(self) -> bool:
        return bool(self._playing or self._waiting)

    @property
    def lately_said(self) -> str:
        return " ".join(self._lately)

    def say(self, text: str) -> None:
        self._waiting.append(_Clause(text))
        self._woken.set()

    def pause(self) -> None:
        """Stops the audio. If it is resumed, the clause that was cut off starts again."""
        self._paused = True
        if self._playing:
            self._send(VoiceCue(type="hush"))
            self._echo.hush()
            self._waiting.extendleft(reversed(self._playing))
            self._playing.clear()

    def resume(self) -> None:
        self._paused = False
        self._woken.set()

    def clear(self) -> None:
        was_paused = self._paused
        self.pause()
        self._waiting.clear()
        self._paused = was_paused

    async def run(self) -> None:
        while True:
            self._woken.clear()
            while self._playing and self._playing[0].ends_at <= now():
                self._playing.popleft()
            self._on_change()
            ends_at = self._playing[-1].ends_at if self._playing else now()
            if self._waiting and not self._paused and ends_at - now() <= LEAD_SECONDS:
                await self._advance(self._waiting[0], ends_at)
                continue
            wake_at = self._playing[0].ends_at if self._playing else None
            if wake_at and self._waiting:
                wake_at = min(wake_at, ends_at - LEAD_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout_at(wake_at):
                    await self._woken.wait()

    async def _advance(self, clause: _Clause, after: float) -> None:
        if clause.pcm is None:  # by the time that it is made, it may no longer be wanted
            clause.pcm = await self._make(clause.text)
            return
        pcm = clause.pcm
        clause.ends_at = max(after, now()) + len(pcm) / 2 / RATE
        self._playing.append(self._waiting.popleft())
        self._lately.append(clause.text)
        self._echo.will_play(np.frombuffer(pcm, "<i2") / np.float32(2**15))
        self._send(VoiceSaying(text=clause.text))
        for start in range(0, len(pcm), MAX_FRAME_BYTES):
            self._send(pcm[start : start + MAX_FRAME_BYTES])

    async def _make(self, text: str) -> bytes:
        try:
            pieces = [piece async for piece in self._speaker.speak(text)]
            return await asyncio.to_thread(encode, pieces, ENCODINGS["pcm"], self._speed, RATE)
        except HearthError as error:
            self._send(VoiceProblem(code=error.code, message=error.message))
            self._waiting.clear()
            return b""
