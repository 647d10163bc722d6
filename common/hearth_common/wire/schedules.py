"""Schedules, research, and the inbox where their results arrive."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field

from hearth_common.wire.agent import FolderName
from hearth_common.wire.base import Page, Wire

Prompt = Annotated[str, Field(pattern=r"\S", max_length=20_000)]
Phrase = Annotated[
    str,
    Field(
        pattern=r"\S",
        max_length=300,
        description="Such as `weekdays at 09:00`, `every 2h`, ISO 8601 or cron.",
    ),
]
ZoneName = Annotated[
    str, Field(max_length=64, description="Such as Europe/Berlin or UTC+5:30. Empty for the owner's.")
]
RunKind = Literal["reminder", "task", "research"]
RunStatus = Literal["queued", "running", "waiting", "done", "failed", "cancelled"]

UNDER_WAY: tuple[RunStatus, ...] = ("queued", "running", "waiting")


class ToolGrant(Wire):
    tool: str = Field(min_length=1, max_length=200, description="`*` for all.")
    subject: str | None = Field(None, max_length=4096, description="As in a rule. None for any.")


Grants = Annotated[list[ToolGrant], Field(max_length=200)]


class When(Wire):
    when: Phrase
    timezone: ZoneName | None = None
    start: datetime | None = Field(None, description="`when` counts from here. By default, now.")


class Times(Wire):
    meaning: str = Field(description="How `when` was understood.")
    next_runs: list[AwareDatetime] = Field(description="Up to five.")


class NewSchedule(When):
    prompt: Prompt
    reminder: bool | None = Field(
        None, description="Only show the prompt, with no model. By default, if it starts with `Remind me`."
    )
    working_dir: FolderName | None = None
    grants: Grants = []


class ScheduleChange(Wire):
    """What is left out stays as it is."""

    prompt: Prompt | None = None
    when: Phrase | None = None
    timezone: ZoneName | None = None
    start: datetime | None = None
    reminder: bool | None = None
    working_dir: str | None = Field(None, max_length=4096, description="Empty for the workspace.")
    grants: Grants | None = None
    paused: bool | None = None


class Schedule(Times):
    id: str
    prompt: str
    when: str
    timezone: str | None
    reminder: bool
    working_dir: str | None
    grants: list[ToolGrant]
    paused: bool


class NewResearch(Wire):
    question: str = Field(pattern=r"\S", max_length=400, description="It is sent to the search engine.")


class SearchEngine(Wire):
    name: str = Field(description="Where a query goes.")


class InboxItem(Wire):
    """One run of a schedule, or one piece of research."""

    id: int
    kind: RunKind
    schedule_id: str | None
    session_id: str | None = Field(description="None for a reminder, and until the run has started.")
    title: str
    text: str = Field(description="The opening of the answer, or why there is none.")
    note: str | None = Field(description="The path of the note that research has written.")
    status: RunStatus = Field(description="`waiting` is for a permission.")
    due_at: AwareDatetime
    read: bool


class InboxPage(Page[InboxItem]):
    unread: int


class InboxChange(Wire):
    read: bool | None = None
    announced: bool | None = Field(None, description="A client has told the owner, so the desktop need not.")
