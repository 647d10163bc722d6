"""One stretch of speech, transcribed while it goes on, so that its text is ready when it ends."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import numpy as np

from hearth_common.tasks import now, stop
from hearth_voice.audio import Samples
from hearth_voice.talk.activity import FRAME_SECONDS

# In frames.
PAUSE = 5  # after this much silence the speech may be over, so all of it is transcribed
STRIDE = 40  # from one transcript to the next, during speech
PIECE = 250  # a longer one is settled at its next pause, so that the last takes little time
LONGEST_PIECE = 800

REST_SHARE = 2  # during speech, Whisper rests this many times as long as it worked: the model reads meanwhile


@dataclass
class _Piece:
    frames: list[Samples] = field(default_factory=list)
    spoken: int = 0
    wanted: int = 0
    heard: int = 0
    """How many frames reach to the end of its speech, are to be transcribed, and have been."""
    text: str = ""


class Utterance:
    def __init__(
        self,
        hear: Callable[[Samples, str], Awaitable[str]],
        on_heard: Callable[[Utterance], Awaitable[None]],
    ) -> None:
        """`hear` also takes the text that comes before."""
        self._hear = hear
        self._on_heard = on_heard
        self._pieces = [_Piece()]
        self._hearing: asyncio.Task[None] | None = None
        self._rested_at = 0.0
        self._frames = self._spoken = self._silent = 0
        self.is_followed = True
        """If not, it is transcribed only once."""

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self._pieces if piece.text)

    @property
    def is_caught_up(self) -> bool:
        """The speaker is pausing, and the text has all that they said."""
        return self._silent >= PAUSE and all(piece.heard >= piece.spoken for piece in self._pieces)

    @property
    def seconds(self) -> float:
        return self._frames * FRAME_SECONDS

    @property
    def spoken_seconds(self) -> float:
        return self._spoken * FRAME_SECONDS

    @property
    def silent_seconds(self) -> float:
        """Since the last speech."""
        return self._silent * FRAME_SECONDS

    def add(self, frame: Samples, is_speech: bool) -> None:
        piece = self._pieces[-1]
        length = len(piece.frames)
        if length >= LONGEST_PIECE or (length >= PIECE and is_speech and self._silent >= PAUSE):
            self._want_all()
            self._pieces.append(piece := _Piece(piece.frames[-min(PAUSE, self._silent) or length :]))
        piece.frames.append(frame)
        self._frames += 1
        self._silent = 0 if is_speech else self._silent + 1
        if is_speech:
            self._spoken += 1
            piece.spoken = len(piece.frames)
        if self.is_followed and self._silent == PAUSE:
            self._want_all()
        elif self.is_followed and is_speech and self._is_due(piece):
            self._want(piece.spoken)

    def forget_settled(self) -> None:
        """Drops what has been heard for good, and counts its length anew."""
        while len(self._pieces) > 1 and self._pieces[0].heard == self._pieces[0].wanted:
            self._frames -= len(self._pieces.pop(0).frames)

    async def finish(self) -> None:
        self._want_all()
        if self._hearing:
            await self._hearing

    async def abandon(self) -> None:
        if self._hearing:
            await stop(self._hearing)

    def _is_due(self, piece: _Piece) -> bool:
        return piece.heard == piece.wanted <= piece.spoken - STRIDE and now() >= self._rested_at

    def _want_all(self) -> None:
        piece = self._pieces[-1]
        if piece.spoken:
            self._want(min(len(piece.frames), piece.spoken + PAUSE))

    def _want(self, frames: int) -> None:
        self._pieces[-1].wanted = frames
        if self._hearing is None or (self._hearing.done() and not self._hearing.exception()):
            self._hearing = asyncio.create_task(self._catch_up())

    async def _catch_up(self) -> None:
        while piece := next((each for each in self._pieces if each.heard < each.wanted), None):
            frames, began = piece.wanted, now()
            before = " ".join(each.text for each in self._pieces[:-1] if each.heard == each.wanted)
            text = await self._hear(np.concatenate(piece.frames[:frames]), before)
            piece.heard, piece.text = frames, text
            self._rested_at = now() + REST_SHARE * (now() - began)
            await self._on_heard(self)
