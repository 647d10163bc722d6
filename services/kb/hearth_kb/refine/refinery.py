"""The kb service's side of a refine job. It decides everything; a worker only calls the model."""

import sqlite3
from collections.abc import Callable
from dataclasses import replace

from hearth_common.callers import Caller
from hearth_common.errors import ConflictError, HearthError, InvalidError
from hearth_common.jobs.store import JobStore, finish_job, new_job_id
from hearth_common.tasks import in_thread
from hearth_common.text import count_tokens
from hearth_common.wire.jobs import JobStarted, JobStatus, Lease, RefineRequest
from hearth_common.wire.kb import NewContent, Receipt
from hearth_kb.markdown.note import Note
from hearth_kb.markdown.sections import section_id
from hearth_kb.prompts import PROMPTS
from hearth_kb.reading.notes import backlinks
from hearth_kb.reading.view import View
from hearth_kb.refine import pieces, store
from hearth_kb.refine.steps import Rewrite, Step, StepRequest
from hearth_kb.writing import plans
from hearth_kb.writing.history import FileChange, Plan
from hearth_kb.writing.writer import Writer

MAX_CHARACTERS = 500_000
EXTRA_REPLY_TOKENS = 1000  # a draft of two lines may be meant to become a page

ASSISTANT = Caller(assistant=True)


class Refinery:
    def __init__(
        self, rows: store.RefineStore, jobs: JobStore, writer: Writer, view_for: Callable[[Caller], View]
    ) -> None:
        self._rows = rows
        self._jobs = jobs
        self._writer = writer
        self._view_for = view_for

    async def start(self, request: RefineRequest, caller: Caller) -> JobStarted:
        """The draft and its job are stored together, or neither is."""
        job, view = new_job_id(), self._view_for(caller)

        def plan() -> Plan:
            if request.draft is None:
                note = plans.to_change(view, request.path, request.version)
                draft = plans.edit(view, note, note.text, "")
            else:
                draft = plans.put(
                    view, request.path, NewContent(content=request.draft, version=request.version)
                )
                note = Note.decode(draft.path, draft.files[0].after or b"")
            if len(note.text) > MAX_CHARACTERS:
                raise InvalidError(f"A note to refine may have {MAX_CHARACTERS:,} characters. Split it up.")
            return replace(
                draft,
                also=lambda connection, _: store.add(connection, job, note, request.instructions, caller),
            )

        receipt = await self._writer.apply(view, plan)
        return JobStarted(job_id=job, path=receipt.path, receipt=receipt if receipt.change else None)

    async def step(self, request: StepRequest) -> Step:
        """Takes the worker's rewrite, if it brings one, and gives it the next piece or ends the job."""
        job = self._rows.get(request.job, Caller())
        base = Note.decode(job["path"], job["base"])
        parts = await in_thread(self._advance, request, job, base)
        for part in (part for part in parts if part["result"] is None):
            prompt = PROMPTS["rewrite"].format(
                piece=part["original"].strip(), instructions=job["instructions"]
            )
            prompt += PROMPTS["second_try"].format(objection=part["objection"]) if part["objection"] else ""
            size = count_tokens(prompt)
            return Step(
                piece=part["number"],
                system=PROMPTS["editor"].format(
                    what="a note" if len(parts) == 1 else "one part of a long note"
                ),
                prompt=prompt,
                max_tokens=min(2 * size + EXTRA_REPLY_TOKENS, max(1, request.window - size)),
            )
        await self._conclude(request, base, parts)
        return Step()

    async def accept(self, job: sqlite3.Row, caller: Caller) -> Receipt:
        """Saves an offered result over the note as it is now. The edit that it replaces is in the history."""
        if job["result"] is None or job["change"]:
            raise ConflictError(f"Job {job['id']} has no result on offer.")
        view, result = self._view_for(caller), Note.decode(job["path"], job["result"])

        def record(connection: sqlite3.Connection, change: int | None) -> None:
            connection.execute("UPDATE refinements SET change = ? WHERE job = ?", (change, job["id"]))
            connection.execute(
                "UPDATE jobs SET message = ? WHERE id = ?", (f"Refined {result.path}.", job["id"])
            )

        def plan() -> Plan:
            note = view.read(result.path)
            if note.private and not result.private:
                raise ConflictError(f"{note.path} has become private since. Retry the job instead.")
            return replace(plans.edit(view, note, result.text, f"Refined {note.path}"), also=record)

        return await self._writer.apply(view, plan)

    def retry(self, job: sqlite3.Row, caller: Caller) -> None:
        """It goes on from its last finished piece, unless the note has changed."""
        if job["status"] in ("failed", "cancelled"):
            note = self._view_for(caller).read(job["path"])
            if note.encode() != job["base"] or job["done"] == job["total"]:
                self._rows.start_over(job["id"], note)
        self._jobs.retry(job["id"])

    def _advance(self, request: StepRequest, job: sqlite3.Row, base: Note) -> list[sqlite3.Row]:
        parts = self._rows.pieces(request.job)
        if not parts:
            cut = pieces.cut(base, request.window)
            self._rows.begin(request, [(piece, pieces.is_rewritable(piece, request.window)) for piece in cut])
        elif rewrite := request.rewrite:
            self._judge(request, rewrite, parts[rewrite.piece], job["instructions"], base)
        return self._rows.pieces(request.job)

    def _judge(
        self, lease: Lease, rewrite: Rewrite, part: sqlite3.Row, instructions: str, base: Note
    ) -> None:
        """A piece gets two tries, and then stays as it was."""
        try:
            if rewrite.cut_off:
                raise pieces.RejectedError("was cut off")
            text = pieces.accepted(part["original"], rewrite.text, instructions, self._anchors(base))
            self._rows.note_attempt(lease, rewrite.piece, text, None)
        except pieces.RejectedError as objection:
            self._rows.note_attempt(
                lease, rewrite.piece, part["objection"] and part["original"], str(objection)
            )

    def _anchors(self, note: Note) -> set[str]:
        view = self._view_for(Caller())
        sources = [note, *(view.read(path) for path in backlinks(view, note) if view.sees(path))]
        return {
            section_id(heading)
            for source in sources
            for link in source.links
            if link.anchor and link.target is not None and view.resolve(link.target, source.path) == note.path
            for heading in link.anchor.split("#")
        }

    async def _conclude(self, lease: Lease, base: Note, parts: list[sqlite3.Row]) -> None:
        result = replace(
            base, text=base.text[: base.front_matter.end] + "".join(part["result"] for part in parts)
        )
        objections = [part["objection"] for part in parts if part["objection"]]
        if result.text == base.text or result.private != base.private:
            reason = objections[0] if objections else "would have changed who may see it"
            if objections or result.text != base.text:
                return await self._end(lease, "failed", f"{base.path} stays as it was: the result {reason}.")
            return await self._end(lease, "done", f"The model found nothing to change in {base.path}.")
        kept = (
            f" {len(objections)} of {len(parts)} parts stay as they were: a result {objections[0]}."
            if objections
            else ""
        )

        def record(connection: sqlite3.Connection, change: int | None) -> None:
            store.note_result(connection, lease.job, base, result, change)
            finish_job(connection, lease, "done", f"Refined {base.path}.{kept}")

        files = [FileChange(base.path, base.encode(), result.encode())]
        plan = Plan(f"Refined {base.path}", base.path, files, base.private, also=record)
        try:
            await self._writer.apply(self._view_for(ASSISTANT), lambda: plan)
        except HearthError as error:
            if error.status >= 500 or error.code == "lease_lost":
                raise
            why = f"{base.path} was changed meanwhile." if error.code == "conflict" else error.message
            await self._end(
                lease, "done", f"{why} The refined text is on offer, and not saved.", (base, result)
            )

    async def _end(
        self, lease: Lease, status: JobStatus, message: str, offer: tuple[Note, Note] | None = None
    ) -> None:
        def record() -> None:
            with self._rows.database.transaction() as connection:
                if offer:
                    store.note_result(connection, lease.job, *offer, None)
                finish_job(connection, lease, status, message)

        await in_thread(record)
