"""A scripted `fast` model that files and compares facts, and ways to tell Hearth things."""

import json
from itertools import count

from tests.support.hearth import wait_for
from tests.support.scripted_ollama import Model, says

FAST = "fast:1b"

_numbers = count(1)


class Tagger:
    """It files all under one category, knows the names in `names`, and sees a contradiction in every pair."""

    def __init__(self, hearth, ollama):
        ollama.models[FAST] = Model()
        ollama.responders[FAST] = self._respond
        hearth.settings |= {"fast_model": FAST, "quiet_seconds": 0.01}
        self.category, self.contradiction, self.filing = "identity", "Yes", None
        self.names = {}
        self.read = []

    def _respond(self, request):
        if "format" not in request:
            return says(self.contradiction)
        self.read.append(statement := request["messages"][-1]["content"])
        usual = {"subject": " ".join(statement.split()[:3]), "category": self.category, **self.names}
        return says(json.dumps(usual) if self.filing is None else self.filing)


def tell(hearth, *texts, at="2026-12-01T10:00:00Z", **fields):
    """Each in a chat of its own, unless `conversation` is given. It waits for the indexes."""
    messages = [
        {"id": "m", "conversation": f"c{next(_numbers)}", "speaker": "user", "origin": "typed", "at": at}
        | {"text": text, **fields}
        for text in texts
    ]
    hearth.post("/v1/memory/import", messages=messages)
    hearth.settle()


def facts(hearth, **only):
    """Once the model has read everything. The oldest first."""
    wait_for(lambda: not hearth.get("/v1/memory/drawing")["waiting"])
    return hearth.get("/v1/memory", kind="fact", **only)["items"][::-1]


def states(hearth):
    return {fact["text"]: fact["state"] for fact in facts(hearth)}


def found(hearth, query, **options):
    return [item["text"] for item in hearth.get("/v1/memory/search", q=query, **options)["items"]]
