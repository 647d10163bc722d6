"""Checks that the speech models load. Before voice has been used, it downloads nothing."""

from typing import Any

from hearth_common.errors import HearthError
from hearth_common.settings import Settings
from hearth_common.tasks import in_thread
from hearth_common.wire.doctor import Finding
from hearth_voice.engine import Engine
from hearth_voice.models import awaits_download


async def check(settings: Settings, *engines: Engine[Any]) -> list[Finding]:
    try:
        if await in_thread(awaits_download, settings.whisper_model):
            return [Finding(name="Voice", message="It is installed. Its models download at its first use.")]
        for engine in engines:
            await engine.run(lambda _: None)
    except HearthError as error:
        return [Finding(name="Voice", message=error.message, level="warning")]
    return [Finding(name="Voice", message=f"{settings.whisper_model} and {settings.tts_voice} load.")]
