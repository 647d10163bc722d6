"""Keeps a vector store in step with the `passages` table, and refills it when it is lost."""

import asyncio
import json
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate

from hearth_common.clients import ModelClient
from hearth_common.database import Database
from hearth_common.errors import HearthError
from hearth_common.search.keywords import is_latin
from hearth_common.search.vectors import Point, VectorsLostError, VectorStore
from hearth_common.tasks import Worker, in_thread
from hearth_common.wire.modelmgr import Embeddings, WordVectors

BATCH_CHARACTERS = 6000  # a batch cannot be interrupted, so this bounds how long it competes with a turn
LANES = 2  # batches in flight; modelmgr runs both at once only while nobody is chatting
LOOK_AHEAD = 256  # entries; after an edit, most are for passages that did not change

_PROBE = "Which embedder is this?"
_UNUSED = "SELECT digest FROM vector_work WHERE digest NOT IN (SELECT digest FROM passages)"
_UNDER_WAY = f"{_UNUSED} UNION SELECT * FROM (SELECT digest FROM vector_work ORDER BY place LIMIT ?)"


class Indexer:
    def __init__(
        self, database: Database, vectors: VectorStore, models: ModelClient, *, words: bool = False
    ) -> None:
        """With `words`, the `vectors` table has a column of that name, which gets each passage's."""
        self._words = words
        self._database = database
        self._vectors = vectors
        self._models = models
        self._embedder: str | None = None
        self._dimensions = 0
        self._writing = threading.Lock()
        """Held over each change to the store and its record in `vectors`, so that the two agree."""
        self._choosing = asyncio.Lock()
        self._doubted = False
        self._loop: asyncio.AbstractEventLoop | None = None
        self.english_only = False
        self.worker = Worker(self._catch_up)

    async def embed_query(self, query: str) -> Embeddings | None:
        """None if the embedder is missing, or cannot read the script: all such text looks alike to it."""
        with suppress(HearthError):
            reply = await self._embed([query])
            if is_latin(query) or not self.english_only:
                return reply
        return None

    def nearest(self, vector: list[float], limit: int, label: str | None) -> dict[int, float]:
        """Blocks. Finding nothing is a reason to check that the store still holds what it was given."""
        with suppress(VectorsLostError):
            found = self._vectors.nearest(vector, limit, label)
            if found or label or not self._database.query("SELECT 1 FROM vectors LIMIT 1"):
                return found
        self._wake_to_check()
        return {}

    def similarities(self, vector: list[float], ids: Sequence[int], limit: int = 0) -> dict[int, float]:
        with suppress(VectorsLostError):
            return self._vectors.similarities(vector, ids, limit)
        return {}

    def stored(self, ids: Sequence[int]) -> dict[int, list[float]]:
        with suppress(VectorsLostError):
            return self._vectors.stored(ids)
        return {}

    async def probe(self) -> None:
        """Raises if a search by meaning would not work."""
        await in_thread(self._vectors.nearest, (await self._embed([_PROBE])).embeddings[0], 1, None)

    async def drop_unused(self) -> None:
        """Removes the vectors of deleted passages now, ahead of all that waits to be embedded."""
        if self._embedder is None:
            await self._embed([_PROBE])
        await in_thread(self._finish, await in_thread(self._digests, _UNUSED), [], [])

    def _wake_to_check(self) -> None:
        self._doubted = True
        if self._loop:
            self._loop.call_soon_threadsafe(self.worker.wake)

    async def _embed(self, texts: list[str], *, bulk: bool = False) -> Embeddings:
        """Embeds `texts`, and sees that the store holds vectors of the same embedder."""
        reply = await self._models.embed(texts, bulk=bulk, words=self._words)
        if reply.model != self._embedder:
            await in_thread(self._adopt, reply)
            self.worker.wake()
        return reply

    async def _catch_up(self) -> None:
        self._loop = asyncio.get_running_loop()
        if self._embedder is None:
            await self._embed([_PROBE])
        if self._doubted:
            await in_thread(self._check)
        taken: set[int] = set()
        for outcome in await asyncio.gather(
            *(self._work_off(taken) for _ in range(LANES)), return_exceptions=True
        ):
            if outcome:
                raise outcome

    async def _work_off(self, taken: set[int]) -> None:
        """`taken` has the digests that any lane is working on."""
        while True:
            async with self._choosing:
                if not (work := await in_thread(self._next_work, set(taken))):
                    return
                taken |= (digests := {row["digest"] for row in work})
            wanted = [row for row in work if _wants_vector(row)]
            reply = await self._embed([row["text"] for row in wanted], bulk=True) if wanted else None
            vectors, words = (reply.embeddings, reply.words) if reply else ([], [])
            added = [Point(row["digest"], row["label"], v) for row, v in zip(wanted, vectors, strict=True)]
            try:
                await in_thread(self._finish, digests, added, words)
            except VectorsLostError:
                self._doubted = True
                raise
            taken -= digests

    def _adopt(self, reply: Embeddings) -> None:
        with self._writing:
            if reply.model != self._embedder:  # a search and the worker can both get here
                self._open(reply.model, len(reply.embeddings[0]))
                self._embedder, self._dimensions = reply.model, len(reply.embeddings[0])
                self.english_only = reply.english_only

    def _check(self) -> None:
        with self._writing:
            self._open(self._embedder or "", self._dimensions)
            self._doubted = False

    def _open(self, embedder: str, dimensions: int) -> None:
        """Starts afresh unless the store is the one that was last filled, and holds as much as it should."""
        if self._is_whole(embedder, dimensions):
            return
        # A kill leaves the two apart only in what was being worked on, which can be done again.
        under_way = self._digests(_UNDER_WAY, LANES * LOOK_AHEAD)
        self._vectors.update([], list(under_way))
        with self._database.transaction(durable=False) as connection:
            _strike_off(connection, under_way)
        if self._is_whole(embedder, dimensions):
            return
        self._vectors.clear()
        with self._database.transaction(durable=False) as connection:
            connection.execute("UPDATE vector_store SET kind = ?", (self._vectors.kind,))
            connection.execute("DELETE FROM vectors")
            connection.execute(
                "INSERT OR IGNORE INTO vector_work (digest) SELECT digest FROM passages ORDER BY id"
            )

    def _is_whole(self, embedder: str, dimensions: int) -> bool:
        (expected,) = self._database.query("SELECT (SELECT count(*) FROM vectors), kind FROM vector_store")
        return (self._vectors.open(embedder, dimensions), self._vectors.kind) == tuple(expected)

    def _digests(self, query: str, *parameters: object) -> set[int]:
        return {row[0] for row in self._database.query(query, *parameters)}

    def _next_work(self, taken: set[int]) -> list[sqlite3.Row]:
        rows = self._database.query(
            """SELECT work.digest, label, text, work.digest IN (SELECT digest FROM vectors) AS stored
            FROM (SELECT * FROM vector_work ORDER BY place LIMIT ?) AS work
            LEFT JOIN passages USING (digest) GROUP BY work.place""",
            LOOK_AHEAD + len(taken),
        )
        rows = [row for row in rows if row["digest"] not in taken][:LOOK_AHEAD]
        wanted = [row for row in rows if _wants_vector(row)]
        starts = accumulate((len(row["text"]) for row in wanted), initial=0)
        batch = [row for row, start in zip(wanted, starts, strict=False) if start < BATCH_CHARACTERS]
        return batch + [row for row in rows if not _wants_vector(row)]

    def _finish(self, work: set[int], embedded: list[Point], words: list[WordVectors]) -> None:
        """Looks again at which passages there are, since one may have been erased while it was embedded."""
        with self._writing:
            query = "SELECT value FROM json_each(?) WHERE value IN (SELECT digest FROM passages)"
            removed = work - self._digests(query, json.dumps(list(work)))
            added = [point for point in embedded if point.id not in removed]
            self._vectors.update(added, list(removed))  # outside the transaction, since a server may be slow
            with self._database.transaction(durable=False) as connection:
                connection.executemany(
                    "INSERT OR IGNORE INTO vectors (digest) VALUES (?)", [(point.id,) for point in added]
                )
                if words:
                    signs = [(each.signs, point.id) for each, point in zip(words, embedded, strict=True)]
                    connection.executemany("UPDATE vectors SET words = ? WHERE digest = ?", signs)
                _strike_off(connection, removed)
                # A passage that came or went meanwhile keeps its entry for the next round.
                connection.executemany(
                    """DELETE FROM vector_work WHERE digest = ?1
                    AND (?1 IN (SELECT digest FROM passages)) = (?1 IN (SELECT digest FROM vectors))""",
                    [(digest,) for digest in work],
                )


def _strike_off(connection: sqlite3.Connection, digests: set[int]) -> None:
    connection.executemany("DELETE FROM vectors WHERE digest = ?", [(digest,) for digest in digests])


def _wants_vector(work: sqlite3.Row) -> bool:
    return work["text"] is not None and not work["stored"]
