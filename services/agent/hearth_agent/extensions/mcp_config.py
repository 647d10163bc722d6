"""Reads `mcp.json`, in the shapes that other agents and editors use for it."""

import hashlib
import json
import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError, model_validator

from hearth_agent.workspace.text_files import read_text
from hearth_common.errors import HearthError, InvalidError

NAMES = ("mcp.json", ".mcp.json")

_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")


class ServerConfig(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str = ""
    url: str | None = Field(None, validation_alias=AliasChoices("url", "serverUrl"))
    headers: dict[str, str] = {}
    timeout: float = Field(60_000, gt=0, le=86_400_000, description="Milliseconds.")
    enabled: bool = True
    disabled: bool = False

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("it needs either a command or a url")
        return self

    @property
    def target(self) -> str:
        """All that the owner is asked to trust."""
        variables = [f"{name}={value}" for name, value in self.env.items()]
        headers = [f"{name}: {value}" for name, value in self.headers.items()]
        return shlex.join(
            [*variables, self.url or self.command or "", *self.args, *headers]
        ) + f" in {self.cwd}" * bool(self.cwd)

    def redacted(self, text: str) -> str:
        """With each variable's name in place of its value. A server may echo its arguments in an error."""
        for found in _VARIABLE.finditer(self.target):
            if value := os.environ.get(found[1]):
                text = text.replace(value, found[0])
        return text


@dataclass
class ConfigFile:
    path: Path
    digest: str = ""
    servers: dict[str, ServerConfig] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def read_config(folder: Path) -> ConfigFile | None:
    """A mistake in one server's entry does not cost the others."""
    path = next((folder / name for name in NAMES if os.path.exists(folder / name)), None)
    if path is None:
        return None
    config = ConfigFile(path)
    try:
        config.digest = hashlib.sha256((text := read_text(path)).encode()).hexdigest()
        whole = json.loads(text)
    except (HearthError, OSError, ValueError, RecursionError) as error:
        config.problems.append(f"{path} cannot be read as JSON: {error}")
        return config
    named = [whole.get(key) for key in ("mcpServers", "servers")] if isinstance(whole, dict) else []
    if not (groups := [group for group in named if isinstance(group, dict)]):
        config.problems.append(f"{path} needs an object named servers or mcpServers.")
    for name, entry in (pair for group in groups for pair in group.items()):
        try:
            config.servers[name] = ServerConfig.model_validate(entry)
        except ValidationError as error:
            fault = error.errors()[0]
            config.problems.append(f"{path}, {'.'.join(map(str, (name, *fault['loc'])))}: {fault['msg']}.")
    return config


def expanded(text: str) -> str:
    def value_of(found: re.Match[str]) -> str:
        if found[1].upper().startswith("HEARTH_"):
            raise InvalidError(f"{found[1]} is Hearth's own, and is not handed to a server.")
        if (value := os.environ.get(found[1], found[2])) is None:
            raise InvalidError(f"The variable {found[1]} is not set where Hearth runs.")
        return value

    return _VARIABLE.sub(value_of, text)
