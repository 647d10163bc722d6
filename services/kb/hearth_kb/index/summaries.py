"""One-line summaries by the `fast` role: of sections that were retrieved, or of all if the owner asks."""

import asyncio

from hearth_common.clients import ModelClient
from hearth_common.database import Database
from hearth_common.errors import HearthError
from hearth_common.tasks import Worker, in_thread
from hearth_common.text import clip, without_reasoning
from hearth_common.wire.kb import Summarising
from hearth_common.wire.modelmgr import BROKEN_STREAM, CONTEXT_OVERFLOW, ChatMessage, ChatRequest
from hearth_kb.index.entries import OPENING_TOKENS
from hearth_kb.index.store import CARD
from hearth_kb.prompts import PROMPTS

PASSAGES_READ = 2  # Ollama may not stop while it reads, so the prompt is short
REPLY_TOKENS = 64
GUESSED_SECONDS = 5.0
MAX_WAITING = 100
WHOLE_VAULT = "summarise the whole vault"

_MISSING = "digest NOT NULL AND digest NOT IN (SELECT digest FROM summaries)"


class Summaries:
    def __init__(self, database: Database, models: ModelClient) -> None:
        self._database = database
        self._models = models
        self._retrieved: dict[tuple[str, str], None] = {}
        self._reached = 0
        """In a run over the whole vault, the last section that is done."""
        self._call: asyncio.Task[None] | None = None
        self.worker = Worker(self._catch_up)

    def want(self, path: str, section_id: str) -> None:
        self._retrieved[path, section_id] = None
        if len(self._retrieved) > MAX_WAITING:
            del self._retrieved[next(iter(self._retrieved))]
        self.worker.wake()

    async def switch(self, *, on: bool) -> None:
        if on:
            await self._models.run_now()
        await in_thread(self._set_switch, on)
        self._reached = 0
        if self._call:
            self._call.cancel()
        self.worker.wake()

    def state(self) -> Summarising:
        ((total, done, seconds),) = self._database.query(
            "SELECT (SELECT count(DISTINCT digest) FROM sections), count(*), avg(seconds) FROM summaries"
        )
        return Summarising(
            running=self._is_on(),
            total=total,
            missing=total - done,
            estimate_seconds=round((total - done) * (seconds or GUESSED_SECONDS)),
            measured=bool(seconds),
            problem=self.worker.problem,
        )

    async def _catch_up(self) -> None:
        while section := self._next_retrieved() or await self._next_of_all():
            call = self._call = asyncio.create_task(self._summarise(*section))
            try:
                await asyncio.wait([call])
            finally:
                call.cancel()
            if not call.cancelled():
                call.result()

    def _next_retrieved(self) -> tuple[int, int] | None:
        while self._retrieved:
            query = f"""SELECT sections.id, digest FROM files JOIN sections ON file = files.id
                WHERE path = ? AND section_id = ? AND {_MISSING}"""
            for section, digest in self._database.query(query, *next(reversed(self._retrieved))):
                return section, digest
            self._retrieved.popitem()
        return None

    async def _next_of_all(self) -> tuple[int, int] | None:
        if self._is_on():
            query = f"SELECT id, digest FROM sections WHERE id >= ? AND {_MISSING} ORDER BY id LIMIT 1"
            for section, digest in await in_thread(self._database.query, query, self._reached):
                self._reached = section
                return section, digest
            await in_thread(self._set_switch, False)
        return None

    def _set_switch(self, on: bool) -> None:
        change = "INSERT OR IGNORE INTO switches VALUES (?)" if on else "DELETE FROM switches WHERE name = ?"
        with self._database.transaction() as connection:
            connection.execute(change, (WHOLE_VAULT,))

    def _is_on(self) -> bool:
        return bool(self._database.query("SELECT 1 FROM switches WHERE name = ?", WHOLE_VAULT))

    async def _summarise(self, section: int, digest: int) -> None:
        query = "SELECT text FROM passages WHERE document = ? AND label != ? ORDER BY id LIMIT ?"
        rows = self._database.query(query, section, CARD, PASSAGES_READ)
        # Each without its first line, the title, which a small model would repeat.
        text = "".join(row[0].partition("\n")[2] + "\n" for row in rows)
        request = ChatRequest(
            model="fast",
            messages=[ChatMessage(role="user", content=PROMPTS["summarise"].format(text=text))],
            options={"temperature": 0, "num_predict": REPLY_TOKENS},
        )
        summary, seconds = "", None
        try:
            reply = await self._models.chat_in_background(request)
            summary = clip(without_reasoning(reply.message.content).partition("\n\n")[0], OPENING_TOKENS)
            seconds = ((reply.prompt_eval_duration or 0) + (reply.eval_duration or 0)) / 1e9
        except HearthError as error:
            if error.code not in (BROKEN_STREAM, CONTEXT_OVERFLOW):  # those would recur for this text
                raise
        await in_thread(self._store, digest, summary if _is_prose(summary) else "", seconds)

    def _store(self, digest: int, summary: str, seconds: float | None) -> None:
        """An empty one leaves the opening in place. A section that has gone meanwhile leaves nothing."""
        with self._database.transaction(durable=False) as connection:
            connection.execute(
                "INSERT OR IGNORE INTO summaries SELECT digest, ?, ? FROM sections WHERE digest = ? LIMIT 1",
                (summary, seconds, digest),
            )


def _is_prose(summary: str) -> bool:
    return len(summary) >= 8 and not summary.startswith(("{", "[", "<", "```"))
