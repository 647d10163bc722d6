"""Tools are ordinary functions: the signature gives the schema, and the docstring teaches the model.

A keyword-only parameter is left out of what is listed. The tool's output names it when it is needed.
"""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any, Literal

from pydantic import BaseModel, ValidationError, create_model

from hearth_agent.extensions.skills import Skill, Skills
from hearth_agent.fetching import Fetcher
from hearth_agent.file_history import FileHistory
from hearth_agent.inbox.store import Inbox
from hearth_agent.outbox import Outbox
from hearth_agent.permissions.gate import Gate, Need
from hearth_agent.research.search import Search
from hearth_agent.schedules.store import Schedules
from hearth_agent.session import Session
from hearth_agent.shell.sandbox import Sandbox
from hearth_agent.shell.terminals import Terminals
from hearth_agent.tools.schemas import format_parameters, simplify_schema
from hearth_agent.transcript import Transcript
from hearth_agent.workspace.boundaries import Boundaries, Workspace
from hearth_common.callers import Caller, Scope
from hearth_common.clients import KbClient, MemoryClient, ModelClient
from hearth_common.errors import InvalidError
from hearth_common.search.keywords import terms_of, words_of
from hearth_common.wire.events import ChangeKind, MemoryReceipt, Source
from hearth_common.wire.kb import Receipt

INVALID_ARGUMENTS = "invalid_arguments"

_REMARKS = {"description", "explanation", "reason", "thought"}


@dataclass(frozen=True)
class ToolDependencies:
    """What tools work with. It is built once, at the start."""

    kb: KbClient
    memory: MemoryClient
    outbox: Outbox
    models: ModelClient
    timezone: tzinfo | None
    boundaries: Boundaries
    gate: Gate
    history: FileHistory
    sandbox: Sandbox
    terminals: Terminals
    skills: Skills
    schedules: Schedules
    inbox: Inbox
    fetcher: Fetcher
    search: Search

    def workspace_of(self, session: Session) -> Workspace:
        return self.boundaries.workspace(session.transcript.started.working_dir)

    def skills_of(self, session: Session) -> tuple[dict[str, Skill], list[str]]:
        started = session.transcript.started
        usable = started.skills and session.transcript.caller.is_owner
        return self.skills.found(self.workspace_of(session), started.skills_paths) if usable else ({}, [])


@dataclass(frozen=True)
class ToolContext:
    """One call."""

    dependencies: ToolDependencies
    session: Session
    tool: str
    budget: int
    """Tokens that are left in the window."""
    page: int
    """Tokens that one output may take."""

    @property
    def transcript(self) -> Transcript:
        return self.session.transcript

    @property
    def workspace(self) -> Workspace:
        return self.dependencies.workspace_of(self.session)

    @property
    def kb(self) -> KbClient:
        return self.dependencies.kb.acting_for(self.transcript.caller)

    @property
    def memory(self) -> MemoryClient:
        return self.dependencies.memory.acting_for(self.transcript.caller)

    async def permit(self, details: str, *subjects: str, **more: Any) -> bool:
        """Raises unless the owner allows it. True if they had to be asked."""
        return await self.dependencies.gate.permit(self.session, Need(self.tool, details, subjects, **more))

    def dictated_share(self, text: str) -> float:
        """Of its words, those that the user has said."""
        typed = {word for role, said in self.transcript.said if role == "user" for word in words_of(said)}
        terms = terms_of(text)
        return len(typed.intersection(terms)) / len(terms) if terms else 1

    def kb_to_write(self, text: str) -> KbClient:
        """Once the model has seen a private note, whatever the user did not type may come from there."""
        derived = self.transcript.saw_private and self.dictated_share(text) < 1
        return self.kb.acting_for(self.transcript.caller.model_copy(update={"from_private": derived}))


@dataclass(frozen=True)
class ToolReturn:
    text: str
    sources: list[Source] = field(default_factory=list)
    receipt: Receipt | None = None
    memory: MemoryReceipt | None = None
    job: str | None = None
    private: bool = False
    """It shows something of a private note."""
    success: bool = True
    diff: str | None = None
    image: int | None = None
    keep_tail: bool = False
    """If `text` is too long, show its end instead of its start."""
    exit_code: int | None = None
    has_changed: bool = False
    """The call made a change of the tool's `change_kind`, which `text` describes."""


type ToolFunction = Callable[..., Awaitable[ToolReturn]]


@dataclass(frozen=True)
class ToolMetadata:
    """What code outside a tool has to know about it."""

    scopes: tuple[Scope, ...] | None = None
    """The scopes that a client's session needs. With None, only the owner may use the tool."""
    read_only: bool = False
    is_common: bool = False
    """The model is given its schema, and calls it directly instead of through `use_tool`."""
    change_kind: ChangeKind | None = None
    returns_untrusted_content: bool = False
    is_destructive: bool = False
    """It asks for permission even where other changes to notes do not."""
    is_repeatable: bool = False
    """The same call may give a new result with nothing else in between."""
    page_ratio: float | None = 0.15
    """The fraction of the context length that one output may take. None if the tool pages by itself."""
    retry_schemas: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    """By parameter, the narrower schema that a retry after invalid arguments is held to."""
    target: Literal["file", "note", "schedule", "fact"] | None = None
    """The kind of existing item that it changes, which the model should see first."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON schema."""
    listed: tuple[str, ...]
    """The parameters that the model is told of."""
    call: Callable[[ToolContext, dict[str, Any]], Awaitable[ToolReturn]]
    metadata: ToolMetadata = field(default_factory=ToolMetadata)
    describes_types: bool = False
    """The names of its parameters do not explain them, so `signature` adds types and descriptions."""

    @property
    def required(self) -> list[str]:
        return list(self.parameters.get("required", []))

    @property
    def signature(self) -> str:
        names = (
            format_parameters(self.parameters, self.listed)
            if self.describes_types
            else ", ".join(self.listed)
        )
        return f"{self.name}({names})"

    @property
    def summary(self) -> str:
        return f"{self.signature}: {self.description}"

    def is_for(self, caller: Caller) -> bool:
        scopes = self.metadata.scopes
        return caller.is_owner or (scopes is not None and all(map(caller.may, scopes)))

    def schema(self, **narrowed: dict[str, Any]) -> dict[str, Any]:
        """Without titles, defaults and bounds: Ollama drops those anyway."""
        properties = {
            name: simplify_schema(self.parameters["properties"][name]) for name in self.listed
        } | narrowed
        required = [name for name in properties if name in self.required or name in narrowed]
        parameters = {"type": "object", "required": required, "properties": properties}
        function = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}

    def wrong_arguments(self, faults: str) -> InvalidError:
        takes = " and ".join(self.listed) or "none"
        return InvalidError(
            f"Wrong arguments for {self.name}. {faults}. It takes {takes}.", code=INVALID_ARGUMENTS
        )


def define_tool(function: ToolFunction, metadata: ToolMetadata) -> Tool:
    _context, *parameters = inspect.signature(function).parameters.values()
    fields: dict[str, Any] = {
        each.name: (each.annotation, ... if each.default is each.empty else each.default)
        for each in parameters
    }
    model: type[BaseModel] = create_model(function.__name__, **fields)

    async def call(context: ToolContext, arguments: dict[str, Any]) -> ToolReturn:
        # Passing over `cwd` or `append` would do something other than what was meant.
        if not metadata.read_only and (unknown := sorted(arguments.keys() - fields.keys() - _REMARKS)):
            raise tool.wrong_arguments(f"There is no {unknown[0]}")
        try:
            return await function(context, **dict(model.model_validate(arguments)))
        except ValidationError as error:
            faults = "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors()[:3])
            raise tool.wrong_arguments(faults) from error

    listed = tuple(each.name for each in parameters if each.kind is not each.KEYWORD_ONLY)
    description = inspect.getdoc(function) or ""
    tool = Tool(function.__name__, description, model.model_json_schema(), listed, call, metadata)
    return tool
