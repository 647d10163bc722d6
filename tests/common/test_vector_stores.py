"""One contract for both adapters."""

from contextlib import closing

import pytest

from hearth_common.search.server_vectors import ServerVectors
from hearth_common.search.vectors import EmbeddedVectors, Point, VectorsLostError
from tests.support.stores import qdrant_server

LARGEST_ID = 2**63 - 1
EAST, NORTH, BETWEEN = ([float(x), float(y)] + [0.0] * 62 for x, y in [(1, 0), (0, 1), (3, 4)])


@pytest.fixture(params=["embedded", "server"])
def new_store(request, tmp_path):
    if request.param == "embedded":
        yield lambda: closing(EmbeddedVectors(tmp_path / "vectors"))
    else:
        with qdrant_server("key") as url:
            yield lambda: closing(ServerVectors(url, "key", "kb"))


def test_a_store_keeps_ranks_filters_and_forgets(new_store):
    with new_store() as store:
        assert store.open("one", 64) == 0
        store.update(
            [Point(1, "", EAST), Point(2, "b a", NORTH), Point(LARGEST_ID, "a", BETWEEN), Point(4, "", EAST)],
            [],
        )
        store.update([Point(1, "", EAST)], [4, 99])
    with new_store() as store:
        assert store.open("one", 64) == 3
        assert store.nearest(EAST, 2, None) == pytest.approx({1: 1, LARGEST_ID: 0.6}, abs=0.02)
        assert list(store.nearest(EAST, 5, "a")) == [LARGEST_ID, 2]
        assert list(store.similarities(NORTH, [1, 2, 99])) == [2, 1]
        assert list(store.similarities(NORTH, [1, LARGEST_ID], limit=1)) == [LARGEST_ID]
        assert store.stored([1, 99]) == {1: pytest.approx(EAST, abs=0.02)}
        assert store.open("another", 64) == store.open("one", 64) == 0
        store.update([Point(1, "", EAST)], [])
        store.clear()
        assert store.nearest(EAST, 2, None) == {}


def test_a_wrong_key_is_an_error_that_names_the_server():
    with (
        qdrant_server("key") as url,
        closing(ServerVectors(url, "wrong", "kb")) as store,
        pytest.raises(VectorsLostError, match=url),
    ):
        store.open("one", 64)
