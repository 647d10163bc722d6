"""A note's properties. Values stay text, as written: YAML would read the tag `no` as false."""

import re
from dataclasses import dataclass, field
from typing import Any, override

import yaml

MAX_CHARACTERS = 200_000
MAX_DEPTH = 32
MAX_REFERENCES = 16  # each `*name` can double the size of the result

_BLOCK = re.compile(r"---[ \t]*(?:\r\n|\r|\n)(.*?[\r\n])??---[ \t]*(?:\r\n|\r|\n|\Z)", re.DOTALL)
_MEANT_AS_BLOCK = re.compile(r"\s*---[ \t]*[\r\n]+\w[\w -]{0,40}:\s")


@dataclass(frozen=True)
class FrontMatter:
    end: int = 0
    """Where the note's body starts."""
    source: str = ""
    source_start: int = 0
    properties: dict[str, Any] = field(default_factory=dict)
    problem: str | None = None

    def values(self, *names: str) -> list[str]:
        """The values of the properties with these names, in any letter case."""
        return [
            text
            for name, value in self.properties.items()
            if name.lower() in names
            for text in texts_in(value)
        ]


def texts_in(value: Any) -> list[str]:
    if isinstance(value, str):
        return [value.strip()] if value.strip() not in ("", "~", "null") else []
    return [
        text for each in (value.values() if isinstance(value, dict) else value) for text in texts_in(each)
    ]


def read_front_matter(text: str) -> FrontMatter:
    block = _BLOCK.match(text)
    if block is None:
        misplaced = "it must start on the first line and end with a line of three hyphens"
        return FrontMatter(problem=misplaced if _MEANT_AS_BLOCK.match(text) else None)
    source = block[1] or ""
    start = block.start(1) if source else text.index("---", 3)
    try:
        value = _load(source)
    except yaml.YAMLError as error:
        return FrontMatter(block.end(), source, start, problem=_describe(error))
    if isinstance(value, str) and ":" not in value:  # to CommonMark, a rule and an underlined heading
        return FrontMatter(problem="it holds no properties")
    if not isinstance(value, dict | None):
        return FrontMatter(block.end(), source, start, problem="it is not of the form `name: value`")
    return FrontMatter(block.end(), source, start, value or {})


class _Loader(yaml.CBaseLoader):
    @override
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):  # the later would hide the earlier, which may say `private`
            raise yaml.YAMLError("a property is given twice")
        return mapping


def _load(source: str) -> Any:
    """Looks at the size first, because the loader recurses in C."""
    if len(source) > MAX_CHARACTERS:
        raise yaml.YAMLError(f"it is longer than {MAX_CHARACTERS:,} characters")
    depth = references = 0
    for event in yaml.parse(source, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        references += isinstance(event, yaml.AliasEvent)
        if depth > MAX_DEPTH or references > MAX_REFERENCES:
            raise yaml.YAMLError(f"it has over {MAX_DEPTH} levels or {MAX_REFERENCES} references")
    return yaml.load(source, _Loader)


def _describe(error: yaml.YAMLError) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"{error.problem} on line {error.problem_mark.line + 2}"
    return str(error).partition("\n")[0]
