from hearth_common.errors import server_extra
from hearth_common.search.vectors import EmbeddedVectors, VectorStore
from hearth_common.settings import Settings


def vector_store(settings: Settings, service: str) -> VectorStore:
    if not settings.qdrant_url:
        return EmbeddedVectors(settings.home / "vectors" / service)
    with server_extra("HEARTH_QDRANT_URL"):
        from hearth_common.search.server_vectors import ServerVectors
    key = settings.qdrant_api_key
    return ServerVectors(settings.qdrant_url, key.get_secret_value() if key else None, service)
