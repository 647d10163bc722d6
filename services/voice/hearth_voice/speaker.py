"""Text to speech, in the voice that the owner chose."""

import re
from collections.abc import AsyncIterator, Iterator
from typing import Protocol

from hearth_common.wire.modelmgr import Report
from hearth_voice.audio import Audio
from hearth_voice.engine import Engine
from hearth_voice.piper_voice import Piper
from hearth_voice.say_voice import Say

# Both voices take what is in [[double brackets]] as commands, and espeak takes no NUL or half of an emoji.
_UNSPOKEN = re.compile(r"\[\[+|\]\]+|[\x00-\x08\ud800-\udfff]")


class Voice(Protocol):
    language: str | None

    def pieces(self, text: str) -> Iterator[Audio]: ...


def voice_named(name: str, report: Report) -> Voice:
    program, _, voice = name.partition(":")
    return Say(voice.strip()) if program.lower() == "say" else Piper(name, report)


class Speaker:
    def __init__(self, engine: Engine[Voice]) -> None:
        self._engine = engine

    async def speak(self, text: str) -> AsyncIterator[Audio]:
        """Yields each sentence as soon as it is made."""
        pieces = await self._engine.run(lambda voice: voice.pieces(_UNSPOKEN.sub(" ", text)))
        async for piece in self._engine.each(pieces):
            yield piece
