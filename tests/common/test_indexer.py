"""The vectors stay in step with the passages, whatever happens between embedding and storing."""

import asyncio
from contextlib import asynccontextmanager, closing

import pytest

from hearth_common.database import Database
from hearth_common.search import passages
from hearth_common.search.indexer import Indexer
from hearth_common.search.vectors import EmbeddedVectors, Point
from hearth_common.tasks import running
from hearth_common.wire.modelmgr import Embeddings

VECTOR = [1.0] + [0.0] * 63


class Embedder:
    def __init__(self):
        self.indexed, self.asked, self.may_answer = [], asyncio.Event(), asyncio.Event()
        self.may_answer.set()

    async def embed(self, texts, *, bulk, words):
        if bulk:
            self.indexed += texts
            self.asked.set()
            await self.may_answer.wait()
        return Embeddings(model="one", english_only=False, embeddings=[VECTOR] * len(texts))


@pytest.fixture
def database(tmp_path):
    schema = [passages.SCHEMA_1, passages.SCHEMA_2, passages.SCHEMA_3]
    with closing(Database(tmp_path / "test.db", schema)) as database:
        yield database


@pytest.fixture
def store(tmp_path):
    with closing(EmbeddedVectors(tmp_path / "vectors")) as store:
        yield store


def add(database, *texts):
    with database.transaction() as connection, passages.adding(connection):
        passages.add_passages(connection, 1, texts)


def delete(database, text):
    with database.transaction() as connection:
        connection.execute("DELETE FROM passages WHERE text = ?", (text,))


def ids_of(*texts):
    return {passages.digest_of(f"\0{text}") for text in texts}


@asynccontextmanager
async def indexing(database, store, embedder):
    indexer = Indexer(database, store, embedder)
    async with running(indexer.worker.run()):
        yield indexer
        await indexer.worker.finish(20)


def catch_up(database, store):
    """What had to be embedded after a start."""

    async def start():
        async with indexing(database, store, embedder := Embedder()):
            return embedder.indexed

    return asyncio.run(start())


def test_a_passage_that_is_erased_while_it_is_embedded_leaves_no_vector(database, store):
    async def erase_meanwhile():
        (embedder := Embedder()).may_answer.clear()
        async with indexing(database, store, embedder) as indexer:
            await asyncio.wait_for(embedder.asked.wait(), 20)
            delete(database, "secret")
            await indexer.drop_unused()
            embedder.may_answer.set()

    add(database, "kept", "secret")
    asyncio.run(erase_meanwhile())
    assert set(store.nearest(VECTOR, 9, None)) == ids_of("kept")
    assert catch_up(database, store) == []


@pytest.mark.parametrize(("added", "removed"), [(["new"], []), ([], ["gone"]), (["new"], ["gone"])])
def test_a_kill_between_the_store_and_the_database_costs_only_that_batch(database, store, added, removed):
    add(database, "kept", "gone")
    catch_up(database, store)
    add(database, "new")
    delete(database, "gone")
    store.update([Point(each, "", VECTOR) for each in ids_of(*added)], list(ids_of(*removed)))
    assert catch_up(database, store) == ["new"]
    assert set(store.nearest(VECTOR, 9, None)) == ids_of("kept", "new")


def test_a_store_that_has_lost_other_vectors_is_filled_again(database, store):
    add(database, "one", "two")
    catch_up(database, store)
    store.update([], list(ids_of("one")))
    assert sorted(catch_up(database, store)) == ["one", "two"]
