"""Errors that a person can act on. Each message names the cause and what to do."""

from collections.abc import Iterator
from contextlib import contextmanager


class HearthError(Exception):
    status = 500
    code = "internal"

    def __init__(self, message: str, *, code: str | None = None, status: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.code = code or self.code
        self.status = status or self.status


class InvalidError(HearthError):
    status = 400
    code = "invalid"


class ForbiddenError(HearthError):
    status = 403
    code = "forbidden"


class NotFoundError(HearthError):
    status = 404
    code = "not_found"


class ConflictError(HearthError):
    status = 409
    code = "conflict"


class UnavailableError(HearthError):
    """Something that Hearth depends on is down or not ready."""

    status = 503
    code = "unavailable"


class StorageError(HearthError):
    """The disk is full or failing, or a database is damaged."""

    status = 507
    code = "storage"


@contextmanager
def server_extra(needed_by: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        message = f"{needed_by} needs Hearth's `server` extra. In the checkout, run: pip install '.[server]'"
        raise UnavailableError(message) from error
