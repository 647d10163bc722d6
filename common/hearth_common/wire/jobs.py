from typing import Literal

from pydantic import AwareDatetime, Field

from hearth_common.wire.base import Wire
from hearth_common.wire.kb import NotePath, Receipt

JobStatus = Literal["queued", "running", "done", "failed", "cancelled"]
UNFINISHED = ("queued", "running")


class RefineRequest(Wire):
    path: NotePath
    instructions: str = Field(pattern=r"\S", max_length=2000)
    draft: str | None = Field(None, pattern=r"\S", description="Saved at once, as the note to be refined.")
    version: str | None = Field(
        None, description="A draft replaces a note only at the version that was read."
    )
    now: bool = Field(False, description="Do not wait for a minute without chat.")


class JobStarted(Wire):
    job_id: str
    path: str
    receipt: Receipt | None = Field(description="For the draft, if one was saved.")


class Job(Wire):
    id: str
    kind: str
    path: str
    status: JobStatus
    created_at: AwareDatetime
    done: int = Field(description="Parts, out of `total`.")
    total: int
    message: str = Field(description="How it ended, or why it is being tried again.")


class JobDetail(Job):
    instructions: str
    change: int | None = Field(description="What to undo, if the result was saved.")
    offered: bool = Field(description="The note changed meanwhile, so the result was not saved.")
    diff: str | None = Field(description="Unified, from the text that was refined to the result.")
    private: bool


class Lease(Wire):
    """A worker's hold on a job. It lapses unless it is renewed."""

    job: str
    token: str


class Release(Lease):
    error: str
    retry: bool
