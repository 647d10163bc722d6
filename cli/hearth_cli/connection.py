"""The gateway, for chatting in a terminal. Replies stay plain JSON: the typed client takes 0.3 s to load."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from hearth_common.errors import HearthError, UnavailableError

type Json = dict[str, Any]


def route_of(session_id: str) -> str:
    return f"/v1/agent/session/{quote(session_id, safe='')}"


class Connection:
    """Its methods block, and may be called from any thread."""

    def __init__(self, url: str, token: str) -> None:
        self.url = url
        self._headers = {"authorization": f"Bearer {token}", "content-type": "application/json"}

    def call(self, method: str, path: str, body: Json | None = None, /, **query: object) -> Json:
        with self.open(method, path, body, 0, **query) as response:
            return json.loads(response.read() or "null") or {}

    def items(self, path: str, /, **query: object) -> list[Json]:
        return list(self.call("GET", path, **query)["items"])

    @contextmanager
    def open(
        self, method: str, path: str, body: Json | None = None, after: int = 0, /, **query: object
    ) -> Iterator[HTTPResponse]:
        """`after` is the id of the last event that was seen."""
        target = f"{path}?{urlencode(query)}" if query else path
        with closing(HTTPConnection(urlsplit(self.url).netloc)) as connection:
            try:
                connection.request(
                    method,
                    target,
                    None if body is None else json.dumps(body),
                    self._headers | {"last-event-id": str(after)},
                )
                with connection.getresponse() as response:
                    if response.status >= 400:
                        error = json.load(response)["error"]
                        raise HearthError(error["message"], code=error["code"], status=response.status)
                    yield response
            except BrokenPipeError:  # of standard output, in the caller's block
                raise
            except (OSError, HTTPException) as error:
                message = f"Hearth does not answer at {self.url}. Start it with `hearth up`."
                raise UnavailableError(message) from error


def events_in(response: HTTPResponse) -> Iterator[tuple[int, Json]]:
    """Hearth's own streams, in which an event's `data` is one line."""
    fields: dict[bytes, bytes] = {}
    for line in response:
        name, _, value = line.partition(b":")
        fields[name] = value
        if not line.strip() and b"data" in fields:
            yield int(fields[b"id"]), json.loads(fields.pop(b"data"))
