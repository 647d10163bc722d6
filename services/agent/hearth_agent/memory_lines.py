from datetime import datetime

from hearth_agent.prompts import PROMPTS
from hearth_common.text import clip
from hearth_common.wire.events import MemorySource
from hearth_common.wire.memory import ASSISTANT, OWNER

_SPEAKERS = {OWNER: "the user", ASSISTANT: "you"}


def memory_line(source: MemorySource, speaker: str, *, outdated: bool) -> str:
    """How the model is shown something that was said. `source.at` is in the owner's zone."""
    at = source.at
    day = f"{at.day} {at:%b}" + ("" if at.year == datetime.now(at.tzinfo).year else f" {at.year}")
    who = _SPEAKERS.get(speaker.lower()) or clip(speaker, 8)
    return PROMPTS.memory.format(day=day, speaker=who, text=source.text) + PROMPTS.outdated * outdated
