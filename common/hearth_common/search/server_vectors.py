"""Vectors in a Qdrant server: one collection for each service."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import cast

from qdrant_client import QdrantClient, models
from qdrant_client.http.exceptions import ApiException

from hearth_common.search.vectors import Point, VectorsLostError, space_name

TIMEOUT_SECONDS = 10


class ServerVectors:
    kind = "server"

    def __init__(self, url: str, api_key: str | None, service: str) -> None:
        self._url = url
        # As a header: given as `api_key`, it draws a warning about plain HTTP inside the compose network.
        headers = {"api-key": api_key} if api_key else {}
        self._client = QdrantClient(
            url, headers=headers, timeout=TIMEOUT_SECONDS, check_compatibility=False, trust_env=False
        )
        self._prefix = f"hearth-{service}-"
        self._collection = ""

    def open(self, embedder: str, dimensions: int) -> int:
        self._collection = self._prefix + space_name(embedder, dimensions)
        with self._reaching():
            names = [each.name for each in self._client.get_collections().collections]
            for name in names:
                if name.startswith(self._prefix) and name != self._collection:
                    self._client.delete_collection(name)
            if self._collection not in names:
                vectors = models.VectorParams(size=dimensions, distance=models.Distance.COSINE)
                self._client.create_collection(self._collection, vectors)
                self._client.create_payload_index(self._collection, "label", models.PayloadSchemaType.KEYWORD)
            return self._client.count(self._collection).count

    def update(self, added: Sequence[Point], removed: Sequence[int]) -> None:
        points = [
            models.PointStruct(id=each.id, vector=each.vector, payload={"label": each.label.split()})
            for each in added
        ]
        with self._reaching():
            if points:
                self._client.upsert(self._collection, points)
            if removed:
                self._client.delete(self._collection, models.PointIdsList(points=list(removed)))

    def clear(self) -> None:
        with self._reaching():
            self._client.delete(self._collection, models.FilterSelector(filter=models.Filter()))

    def nearest(self, vector: list[float], limit: int, label: str | None) -> dict[int, float]:
        labelled = label and models.FieldCondition(key="label", match=models.MatchValue(value=label))
        return self._query(vector, limit, models.Filter(must=[labelled]) if labelled else None)

    def similarities(self, vector: list[float], ids: Sequence[int], limit: int = 0) -> dict[int, float]:
        among = models.Filter(must=[models.HasIdCondition(has_id=list(ids))])
        return self._query(vector, limit or len(ids), among) if ids else {}

    def stored(self, ids: Sequence[int]) -> dict[int, list[float]]:
        with self._reaching():
            found = self._client.retrieve(self._collection, ids, with_payload=False, with_vectors=True)
        return {int(point.id): cast("list[float]", point.vector) for point in found}

    def close(self) -> None:
        self._client.close()

    def _query(self, vector: list[float], limit: int, among: models.Filter | None) -> dict[int, float]:
        with self._reaching():
            found = self._client.query_points(
                self._collection, vector, query_filter=among, limit=limit, with_payload=False
            )
        return {int(point.id): point.score for point in found.points}

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except ApiException as error:
            cause = " ".join(str(error).split())[:200]
            raise VectorsLostError(
                f"Search goes by keywords until Qdrant at {self._url} works: {cause}"
            ) from error
