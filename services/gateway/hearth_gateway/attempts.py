"""Limits the guessing of tokens, cookies and sign-in codes, without locking out those who are in."""

import time

from starlette.requests import HTTPConnection

from hearth_common.errors import HearthError
from hearth_gateway.schema import hash_of

MAX_FAILURES = 20
WINDOW_SECONDS = 60
MAX_PROVEN = 1000


class Attempts:
    def __init__(self) -> None:
        self._failures: dict[tuple[str, str], float] = {}
        """By address and secret, so that a script that repeats a revoked token counts once."""
        self._proven: dict[tuple[str, str], None] = {}

    def refusal(self, connection: HTTPConnection, secret: str) -> HearthError | None:
        """Comes before the secret is looked at, so that a refusal says nothing about it."""
        if not self._failures:
            return None
        attempt, since = _attempt(connection, secret), time.monotonic() - WINDOW_SECONDS
        self._failures = {each: moment for each, moment in self._failures.items() if moment > since}
        failures = sum(address == attempt[0] for address, _ in self._failures)
        if failures >= MAX_FAILURES and attempt not in self._proven:
            message = f"{MAX_FAILURES} sign-ins from this address have failed. Try again in a minute."
            return HearthError(message, code="too_many_attempts", status=429)
        return None

    def note(self, connection: HTTPConnection, secret: str, *, worked: bool) -> None:
        attempt = _attempt(connection, secret)
        self._proven.pop(attempt, None)
        if not worked:
            self._failures[attempt] = time.monotonic()
            return
        self._proven[attempt] = None
        if len(self._proven) > MAX_PROVEN:
            del self._proven[next(iter(self._proven))]


def _attempt(connection: HTTPConnection, secret: str) -> tuple[str, str]:
    return connection.client.host if connection.client else "", hash_of(secret)
