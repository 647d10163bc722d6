import re
from collections.abc import Iterator
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, Field

from hearth_common.wire.base import MAX_SQLITE_INTEGER, IndexStatus, Wire

NAME_CHARACTERS = 60  # at four bytes each, within a file name's limit
CANON = "canon:"
"""Starts the path of each file in the canon folder."""
MAX_BRIDGE_BYTES = 64 * 1024

NotePath = Annotated[str, Field(min_length=1, max_length=4096)]
Version = Annotated[
    str | None, Field(description="If the note is no longer at this version, the reply is 409.")
]
ChangeId = Annotated[int, Field(ge=1, le=MAX_SQLITE_INTEGER)]
AgentFile = Literal["CLAUDE.md", "AGENTS.md"]


def note_name(title: str) -> str:
    """Without what a file's name or a wikilink cannot hold. It may be empty."""
    return re.sub(r"[\x00-\x20\x7f\\/:*?\"<>|#^\[\]]+", " ", title)[:NAME_CHARACTERS].strip(". ")


def title_of(path: str) -> str:
    return path.removeprefix(CANON).rpartition("/")[2].rsplit(".", 1)[0]


class VaultStatus(IndexStatus):
    unread: int = Field(description="Notes that keywords cannot find yet. They count as pending too.")
    notices: list[str] = []


class VaultPlace(Wire):
    path: str
    own: bool = Field(description="It is the folder that Hearth made, not one that the owner named.")
    changeable: bool = Field(description="Not under compose.")
    known: list[str] = Field(description="Other vaults that Obsidian has opened on this machine.")


class NewVault(Wire):
    path: str | None = Field(max_length=4096, description="None for Hearth's own folder.")


class NoteSummary(Wire):
    path: str
    tags: list[str]
    aliases: list[str]
    private: bool
    modified: AwareDatetime


class NoteLink(Wire):
    target: str = Field(description="As written.")
    anchor: str
    embed: bool
    path: str | None = Field(description="The file that it leads to, if there is one.")


class NoteDetail(Wire):
    path: str
    content: str
    version: str
    tags: list[str]
    aliases: list[str]
    properties: dict[str, Any] = Field(description="Every value is text, as written.")
    problem: str | None = Field(description="Why the front matter cannot be parsed.")
    private: bool
    url: str
    links: list[NoteLink]
    backlinks: list[str]


class TagCount(Wire):
    tag: str
    notes: int


class Task(Wire):
    path: str
    line: int = Field(description="The first line of the file is 1.")
    text: str = Field(description="The text after the checkbox, without comments and block ids.")
    done: bool = Field(description="The checkbox is `[x]`, or `[-]` for cancelled.")
    due: date | None = Field(description="From `📅 2027-03-05` or `[due:: 2027-03-05]`.")
    private: bool


class FileName(Wire):
    path: str


class SectionHit(Wire):
    path: str
    section_id: str
    heading: str
    summary: str
    tokens: int = Field(description="What reading it costs, with its subsections and without embeds.")
    url: str
    private: bool


class OutlineSection(Wire):
    id: str
    heading: str
    level: int
    """0 for the text before the first heading."""
    tokens: int
    """What reading it costs, subsections included."""
    children: list[OutlineSection]

    def walk(self) -> Iterator[OutlineSection]:
        yield self
        for child in self.children:
            yield from child.walk()


class Outline(Wire):
    path: str
    version: str
    private: bool
    tokens: int
    sections: list[OutlineSection]

    def walk(self) -> Iterator[OutlineSection]:
        """Every section, in the order of the note."""
        for section in self.sections:
            yield from section.walk()


class Section(Wire):
    path: str
    id: str
    heading: str
    content: str
    version: str
    """Changes whenever the note does."""
    url: str
    """Opens the section in Obsidian."""
    private: bool


class HintRequest(Wire):
    text: str


class Hints(Wire):
    hits: list[SectionHit] = []
    close: bool = False
    """The first is very likely the answer, or the message asks for the notes."""


class NewContent(Wire):
    content: str
    version: str | None = Field(None, description="The version that was read. Replacing needs it.")


class Addition(Wire):
    path: NotePath
    content: str = Field(pattern=r"\S")
    section: str | None = Field(None, description="Add at the end of this section, not of the note.")
    version: Version = None


class Retagging(Wire):
    path: NotePath
    add: list[str] = Field([], max_length=100)
    remove: list[str] = Field([], max_length=100)
    version: Version = None


class Move(Wire, validate_by_name=True, serialize_by_alias=True):
    source: NotePath = Field(alias="from")
    to: NotePath
    version: Version = None


class Undo(Wire):
    id: ChangeId | None = Field(None, description="By default, the latest change that is not undone.")
    path: NotePath | None = Field(None, description="Look only at changes to this note.")


class Converted(Wire):
    markdown: str


class Receipt(Wire):
    change: int | None = Field(description="Its id in the history. None if there was nothing to change.")
    summary: str
    path: str
    version: str | None = Field(description="None if the note is gone.")
    url: str
    private: bool
    undoes: int | None = None
    notices: list[str] = []


class Change(Wire):
    id: int
    at: AwareDatetime
    by: str = Field(description="`owner`, `assistant`, or `client` and a token's name.")
    summary: str
    path: str
    undone: bool


class ChangedFile(Wire):
    path: str
    before: str | None
    after: str | None


class ChangeDetail(Change):
    files: list[ChangedFile]


class Summarising(Wire):
    running: bool = Field(description="The whole vault is being summarised.")
    total: int = Field(description="Sections that are longer than their opening.")
    missing: int
    estimate_seconds: int = Field(description="Model time for the missing ones.")
    measured: bool = Field(description="The estimate comes from this machine's earlier summaries.")
    problem: str | None


class BridgeRequest(Wire):
    project: str = Field(pattern=r"[^\W_]", max_length=200)
    directory: str | None = Field(None, max_length=4096, description="An absolute path to write the file in.")
    file: AgentFile = "CLAUDE.md"
    max_lines: int = Field(200, ge=20, le=MAX_BRIDGE_BYTES)
    max_bytes: int = Field(MAX_BRIDGE_BYTES, ge=1024, le=MAX_BRIDGE_BYTES)
    refresh: bool = Field(True, description="Register the directory, and rewrite the file when notes change.")


class BridgeReply(Wire):
    content: str
    notes: list[str]
    left_out: list[str] = Field(description="Notes of the project that did not fit, or not whole.")
    written: str | None = None


class Project(Wire):
    id: int
    project: str
    file: str
    problem: str | None
