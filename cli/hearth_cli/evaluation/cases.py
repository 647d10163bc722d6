"""A case: the files, notes and memories it starts from, what is said, and what has to hold afterwards."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import Annotated, Self

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from hearth_cli.evaluation.reminders import Reminder
from hearth_common.errors import InvalidError

SUITE = Path(__file__).with_name("suite")
NO_TOOLS = "none"
"""The kind of case that fails if any tool is called."""


def _inside(name: str) -> str:
    path = PureWindowsPath(name)  # which knows both kinds of slash
    if path.anchor or ".." in path.parts or not path.parts:
        raise ValueError("give a path inside the case's own folder")
    return name


def _compiles(pattern: str) -> str:
    if not pattern:
        raise ValueError("it is empty, so anything would match")
    try:
        re.compile(pattern)
    except re.PatternError as error:
        raise ValueError(f"it is not a regular expression ({error})") from error
    return pattern


Name = Annotated[str, AfterValidator(_inside)]
Pattern = Annotated[str, AfterValidator(_compiles)]
_ONE_OR_MANY = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class Case(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(min_length=1)
    kind: str = "own"
    say: Annotated[list[Annotated[str, Field(pattern=r"\S")]], _ONE_OR_MANY, Field(min_length=1)]
    follow_ups: Annotated[list[Annotated[str, Field(pattern=r"\S")]], _ONE_OR_MANY] = []
    files: dict[Name, str] = {}
    setup: str = ""
    notes: dict[Name, str] = {}
    memories: Annotated[list[str], _ONE_OR_MANY] = []
    reminders: list[Reminder] = []
    reply: Annotated[list[Pattern], _ONE_OR_MANY] = []
    reply_not: Annotated[list[Pattern], _ONE_OR_MANY] = []
    files_after: dict[Name, Pattern] = {}
    gone: Annotated[list[Name], _ONE_OR_MANY] = []
    may_change: Annotated[list[str], _ONE_OR_MANY] = []
    notes_after: dict[str, Pattern] = {}
    exactly_once: Annotated[list[Pattern], _ONE_OR_MANY] = []
    reminders_after: list[Reminder] | None = None
    memories_after: Annotated[list[Pattern], _ONE_OR_MANY] = []
    memories_gone: Annotated[list[Pattern], _ONE_OR_MANY] = []
    check: str = ""

    @property
    def needs_commands(self) -> bool:
        return bool(self.setup or self.check or self.kind == "shell")

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        on_disk = (self.files_after, self.gone, self.notes_after, self.exactly_once, self.check)
        stored = (self.reminders_after is not None, self.memories_after, self.memories_gone)
        if not any((self.reply, self.reply_not, *on_disk, *stored)):
            raise ValueError("it checks nothing; add reply, files_after, notes_after or check")
        if odd := [name for name in self.notes if not name.lower().endswith(".md")]:
            raise ValueError(f"a note's name ends in .md, and {odd[0]} does not")
        return self


def load(files: Iterable[Path], only: Iterable[str] = ()) -> list[Case]:
    """`only` has names or kinds."""
    cases, wanted = [case for file in files for case in _cases_in(file)], set(only)
    if twice := [name for name, count in Counter(case.name for case in cases).items() if count > 1]:
        raise InvalidError(f"Two cases have the name {twice[0]}. Give each its own.")
    if unknown := wanted - {each for case in cases for each in (case.name, case.kind)}:
        kinds = ", ".join(sorted({case.kind for case in cases}))
        raise InvalidError(f"No case has the name or the kind {min(unknown)}. The kinds are: {kinds}.")
    return [case for case in cases if not wanted or wanted & {case.name, case.kind}]


def _cases_in(file: Path) -> list[Case]:
    try:
        # With this loader all is text, so `0451` and `no` stay as they were typed.
        listed = yaml.load(file.read_bytes(), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InvalidError(f"{file} is not YAML: {' '.join(str(error).split())}") from error
    if not listed or not isinstance(listed, list):
        raise InvalidError(f"{file} must hold a list of cases, each starting with `- name:`.")
    cases = []
    for number, fields in enumerate(listed, start=1):
        try:
            cases.append(Case.model_validate(fields))
        except ValidationError as error:
            faults = (f"{' '.join(map(str, each['loc']))} {each['msg']}".strip() for each in error.errors())
            raise InvalidError(f"Fix case {number} in {file}: {'; '.join(faults)}.") from error
    return cases
