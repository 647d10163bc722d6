"""Loads cases.toml."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from pydantic import BaseModel

from hearth_common.wire.modelmgr import FunctionCall

ANSWER_ACTION = "answer"


class ProbeTool(BaseModel, extra="forbid"):
    name: str
    description: str
    parameters: dict[str, str]
    """JSON types by parameter name. Every parameter is required."""

    def build_schema(self) -> dict[str, Any]:
        properties = {name: {"type": json_type} for name, json_type in self.parameters.items()}
        parameters = {"type": "object", "properties": properties, "required": list(properties)}
        function = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}


class ProbeCase(BaseModel, extra="forbid"):
    name: str
    request: str
    previous_call: FunctionCall | None = None
    """A call that the model has already made for `request`, which returned `previous_result`."""
    previous_result: str = ""
    action: str
    argument_patterns: dict[str, str] = {}


class ProbeSuite(BaseModel, extra="forbid"):
    format_check_request: str
    native_prompt: str
    constrained_prompt: str
    tools: list[ProbeTool]
    cases: list[ProbeCase]


@cache
def load_suite() -> ProbeSuite:
    text = files("hearth_modelmgr.profiles").joinpath("cases.toml").read_text(encoding="utf-8")
    return ProbeSuite.model_validate(tomllib.loads(text))
