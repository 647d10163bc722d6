"""Where vectors live: a small interface, and Qdrant's embedded engine behind it."""

import hashlib
import logging
import shutil
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, cast

import qdrant_edge as edge

from hearth_common.errors import StorageError, UnavailableError

SURPLUS = 4  # times as many as are wanted, when a label is checked afterwards
MIN_FREE_BYTES = 16 * 2**20
_DATATYPE = "Turbo8"  # a byte a dimension: a third of the search time, and cosines within 0.001

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Point:
    id: int
    label: str
    """Words, by any one of which a search can be narrowed."""
    vector: list[float]


class VectorsLostError(UnavailableError):
    """The store does not answer, or no longer has the collection."""


def space_name(embedder: str, dimensions: int) -> str:
    return hashlib.sha256(f"{embedder} {dimensions} {_DATATYPE} unlogged".encode()).hexdigest()[:16]


class VectorStore(Protocol):
    """Holds one embedder's vectors. The methods block, and may be called from any thread."""

    kind: str

    def open(self, embedder: str, dimensions: int) -> int:
        """Drops the vectors of any other embedder, and returns how many points are held."""

    def update(self, added: Sequence[Point], removed: Sequence[int]) -> None: ...

    def clear(self) -> None: ...

    def nearest(self, vector: list[float], limit: int, label: str | None) -> dict[int, float]:
        """Cosine similarity by point id, best first."""

    def similarities(self, vector: list[float], ids: Sequence[int], limit: int = 0) -> dict[int, float]:
        """The same among `ids`. Without a limit, for all of them."""

    def stored(self, ids: Sequence[int]) -> dict[int, list[float]]: ...

    def close(self) -> None: ...


class EmbeddedVectors:
    kind = "embedded"

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._shard: edge.EdgeShard | None = None
        self._dimensions = 0
        self._lock = threading.RLock()

    def open(self, embedder: str, dimensions: int) -> int:
        path = self._folder / space_name(embedder, dimensions)
        with self._lock:
            self.close()
            self._dimensions = dimensions
            if path.exists():
                try:
                    self._shard = edge.EdgeShard.load(str(path))
                except Exception as error:  # the engine raises no narrower type
                    log.warning("The vectors in %s are damaged and will be rebuilt: %s", path, error)
            if self._shard is None:
                shutil.rmtree(self._folder, ignore_errors=True)
                self._folder.mkdir(parents=True, exist_ok=True)
                self._check_room()
                path.mkdir()
                # Cold: otherwise loading maps in a whole 32 MB chunk, however few vectors it holds.
                vectors = edge.EdgeVectorParams(
                    dimensions,
                    edge.Distance.Cosine,
                    memory=edge.Memory.Cold,
                    datatype=getattr(edge.VectorStorageDatatype, _DATATYPE),
                )
                # A write-ahead log would keep the vectors of what has been erased.
                config = edge.EdgeConfig(vectors=vectors, wal_enabled=False)
                self._shard = edge.EdgeShard.create(str(path), config)
                self._apply(edge.UpdateOperation.create_field_index("label", edge.PayloadSchemaType.Keyword))
            return self._shard.count(edge.CountRequest())

    def update(self, added: Sequence[Point], removed: Sequence[int]) -> None:
        self._check_room()
        points = [edge.Point(point.id, point.vector, {"label": point.label.split()}) for point in added]
        if points:
            self._apply(edge.UpdateOperation.upsert_points(points))
        if removed:  # deleting only marks a point, so its numbers are overwritten first
            blank = [1.0] * self._dimensions
            self._apply(edge.UpdateOperation.upsert_points([edge.Point(each, blank) for each in removed]))
            self._apply(edge.UpdateOperation.delete_points(list(removed)))

    def clear(self) -> None:
        self._apply(edge.UpdateOperation.delete_points_by_filter(edge.Filter()))

    def nearest(self, vector: list[float], limit: int, label: str | None) -> dict[int, float]:
        if not label:
            return self._query(vector, limit, None)
        labelled = edge.FieldCondition("label", match=edge.MatchValue(label))
        if self._count(edge.Filter(must=[labelled])) > self._count(None) / 2:
            # A filter doubles a scan's time. If enough of the nearest of all pass it, they are the answer.
            nearest = edge.HasIdCondition(set(self._query(vector, limit * SURPLUS, None)))
            if len(found := self._query(vector, limit, edge.Filter(must=[nearest, labelled]))) == limit:
                return found
        return self._query(vector, limit, edge.Filter(must=[labelled]))

    def similarities(self, vector: list[float], ids: Sequence[int], limit: int = 0) -> dict[int, float]:
        if not ids:
            return {}
        return self._query(vector, limit or len(ids), edge.Filter(must=[edge.HasIdCondition(set(ids))]))

    def stored(self, ids: Sequence[int]) -> dict[int, list[float]]:
        with self._lock:
            found = self._shard.retrieve(list(ids), False, True) if self._shard is not None else []
        return {int(point.id): cast("list[float]", point.vector) for point in found}

    def close(self) -> None:
        with self._lock:
            if self._shard is not None:
                self._shard.close()
                self._shard = None

    def _count(self, among: edge.Filter | None) -> int:
        """An estimate."""
        with self._lock:
            return (
                self._shard.count(edge.CountRequest(filter=among, exact=False))
                if self._shard is not None
                else 0
            )

    def _check_room(self) -> None:
        """The engine writes into sparse files through memory, so a full disk would kill the process."""
        if shutil.disk_usage(self._folder).free < MIN_FREE_BYTES:
            message = f"The disk that holds {self._folder} is nearly full. Search by meaning waits for room."
            raise StorageError(message, code="disk_full")

    def _apply(self, operation: edge.UpdateOperation) -> None:
        with self._lock:
            assert self._shard is not None, "open() comes first"
            self._shard.update(operation)
            self._shard.flush()

    def _query(self, vector: list[float], limit: int, among: edge.Filter | None) -> dict[int, float]:
        request = edge.QueryRequest(limit, query=edge.Query.Nearest(vector), filter=among)
        with self._lock:
            found = self._shard.query(request) if self._shard is not None else []
        return {int(point.id): point.score for point in found}
