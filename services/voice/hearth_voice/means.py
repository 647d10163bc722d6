from dataclasses import dataclass
from typing import TYPE_CHECKING

from hearth_common.clients import AgentClient
from hearth_common.settings import Settings
from hearth_voice.engine import Engine
from hearth_voice.speaker import Voice

if TYPE_CHECKING:
    from faster_whisper import WhisperModel


@dataclass(frozen=True)
class Means:
    """What all conversations work with. It is built once, at the start."""

    settings: Settings
    agent: AgentClient
    whisper: Engine[WhisperModel]
    voice: Engine[Voice]
