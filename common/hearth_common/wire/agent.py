from typing import Annotated, Literal

from pydantic import AwareDatetime, Base64Bytes, Field

from hearth_common.wire.base import MAX_SQLITE_INTEGER, Wire
from hearth_common.wire.events import Origin, PermissionScope, Rating
from hearth_common.wire.memory import MAX_MESSAGE_CHARACTERS
from hearth_common.wire.modelmgr import Role

MAX_ATTACHMENTS = 8

FolderName = Annotated[str, Field(min_length=1, max_length=4096)]


class NewSession(Wire):
    """A client token's session has no tools for files, so all but `max_iterations` and `save` is ignored."""

    max_iterations: int = Field(25, ge=1, le=1000, description="The most model calls in one turn.")
    working_dir: FolderName | None = Field(None, description="A full path. By default, the workspace.")
    yolo: bool = Field(False, description="Ask no permission. The sandbox and rules that deny still hold.")
    save: bool = Field(True, description="If not, it is never written to disk, listed or remembered.")
    skills: bool = True
    skills_paths: list[FolderName] = Field([], max_length=20, description="Further folders of skills.")
    agents_md: bool = True
    mcp: bool = True


class SessionCreated(Wire):
    session_id: str


class SessionMatch(Wire):
    event_id: int
    excerpt: str


class SessionSummary(Wire):
    session_id: str
    title: str = Field(description="Its name, or else the opening of the first message; empty until then.")
    pinned: bool
    match: SessionMatch | None = Field(None, description="In a search, the first message with the words.")
    created_at: AwareDatetime
    updated_at: AwareDatetime
    working_dir: str | None = Field(description="None for the workspace.")


class SessionChange(Wire):
    title: str | None = Field(None, max_length=200, description="Empty goes back to the first message.")
    pinned: bool | None = None


class RoleChoice(Wire):
    role: Role


class AttachedFile(Wire):
    name: str = Field(min_length=1, max_length=255)
    data: Base64Bytes


class Draft(Wire):
    content: str = Field(max_length=MAX_MESSAGE_CHARACTERS)
    origin: Origin = "typed"


class NewMessage(Wire):
    content: str = Field(pattern=r"\S", max_length=MAX_MESSAGE_CHARACTERS)
    origin: Origin = "typed"
    attachments: list[AttachedFile] = Field([], max_length=MAX_ATTACHMENTS)
    replaces: int | None = Field(
        None, description="The id of a `user_message`. The chat goes on from before it, with its attachments."
    )
    plan: bool | None = Field(None, description="Whether to answer by a plan. By default, Hearth decides.")


class NewRating(Wire):
    turn: int = Field(description="The id of its `user_message`.")
    rating: Rating | None = Field(None, description="None takes it back. With a correction, it is `bad`.")
    correction: str = Field("", max_length=MAX_MESSAGE_CHARACTERS)


class ChosenSessions(Wire):
    sessions: list[str] = Field([], max_length=1000, description="By default, all that have a rating.")


class PermissionAnswer(Wire):
    allow: bool
    scope: PermissionScope = "once"
    covers: Literal["call", "tool", "all"] = Field(
        "call", description="Beyond `once`: the request's `subjects`, any use of its tool, or all tools."
    )


class Rule(Wire):
    id: str
    allow: bool
    tool: str = Field(description="`*` for all.")
    subject: str | None = Field(description="A program, a command, a folder, a path or a host. None for any.")
    session_id: str | None = Field(description="None for always.")


class UndoRequest(Wire):
    turn: int | None = Field(
        None, ge=1, le=MAX_SQLITE_INTEGER, description="By default, the last with changes."
    )


class ToolSummary(Wire):
    name: str
    description: str


class SkillSummary(Wire):
    name: str
    description: str
    folder: str


class SkillList(Wire):
    items: list[SkillSummary]
    problems: list[str] = Field(description="Why a SKILL.md was left out.")


class McpServerState(Wire):
    name: str
    file: str
    target: str = Field(description="What it would run or connect to, with variables as written.")
    status: Literal["untrusted", "disabled", "starting", "ready", "failed"]
    problem: str | None = None
    tools: int = 0


class McpState(Wire):
    items: list[McpServerState]
    problems: list[str]
    digest: str | None = Field(description="Of the project's own `mcp.json`, if it has one.")


class Trust(Wire):
    working_dir: FolderName | None = None
    digest: str | None = Field(description="Of the file as it was shown to the owner. None takes trust back.")
