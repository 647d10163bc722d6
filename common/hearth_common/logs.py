"""What goes into the log: never a token or anyone's words, and with each line the request that led to it."""

import logging
import secrets
import sqlite3
import traceback
from contextvars import ContextVar
from typing import Any

REQUEST_HEADER = "x-request-id"

request_id = ContextVar("request_id", default="-")


def new_request_id() -> str:
    return secrets.token_hex(6)


def start_logging(level: str) -> None:
    """`level` is for Hearth's own lines. Below a warning, libraries log addresses and their queries."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Discreet("%(asctime)s %(request_id)s %(name)s: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("hearth").setLevel(level.upper())


class _Discreet(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record.request_id = request_id.get()
        return super().format(record)

    def formatException(self, raised: Any) -> str:  # noqa: N802
        return "Traceback (most recent call last):\n" + "\n".join(_told(raised[1]))


def _told(error: BaseException) -> list[str]:
    """Where it was raised, and its type. Its message often quotes the input, so that is left out."""
    earlier = error.exceptions if isinstance(error, BaseExceptionGroup) else [error.__cause__]
    reason = error.strerror if isinstance(error, OSError) else None
    if isinstance(error, sqlite3.Error):
        reason = getattr(error, "sqlite_errorname", None)
    return [
        *(line for each in earlier if each for line in _told(each)),
        *(frame.rstrip() for frame in traceback.format_tb(error.__traceback__)),
        f"{type(error).__name__} {reason or ''}",
    ]
