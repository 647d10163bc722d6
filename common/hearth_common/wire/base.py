from collections.abc import Callable, Sequence

from pydantic import BaseModel, ConfigDict

MAX_SQLITE_INTEGER = 2**63 - 1


class Wire(BaseModel):
    # A reply always carries its fields that have defaults, and generated types should say so.
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


class ErrorDetail(Wire):
    code: str
    message: str


class ErrorBody(Wire):
    error: ErrorDetail


class Page[T](Wire):
    items: list[T]
    next_cursor: str | None = None


def page_of[T](rows: Sequence[T], limit: int, cursor_of: Callable[[T], object]) -> Page[T]:
    """The page for a query that asked for `limit + 1` rows, to learn whether more follow."""
    items = list(rows[:limit])
    return Page(items=items, next_cursor=str(cursor_of(items[-1])) if len(rows) > limit else None)


class IndexStatus(Wire):
    total: int
    pending: int
    """Those not yet in both the keyword and the vector index."""
    problem: str | None = None
