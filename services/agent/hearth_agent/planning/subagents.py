"""Loads `specialists.toml`."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from hearth_common.prompts import load_prompts
from hearth_common.wire.modelmgr import SpecialistName


@dataclass(frozen=True)
class Specialist:
    purpose: str
    instructions: str
    tools: list[str] | None = None

    def has(self, tool: str) -> bool:
        return self.tools is None or tool in self.tools


SPECIALISTS = TypeAdapter(dict[SpecialistName, Specialist]).validate_python(load_prompts("specialists.toml"))
