"""One OpenAPI document for all services."""

from importlib.metadata import version
from typing import Any

type Document = dict[str, Any]


def merge(documents: list[Document]) -> Document:
    """A schema's name means one shape everywhere: shared ones come from `hearth_common.wire`."""
    return {
        "openapi": documents[0]["openapi"],
        "info": {"title": "Hearth", "version": version("hearth-assistant")},
        "security": [{"token": []}],
        "paths": {path: item for document in documents for path, item in document["paths"].items()},
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": {
                name: schema
                for document in documents
                for name, schema in document["components"]["schemas"].items()
            },
        },
    }
