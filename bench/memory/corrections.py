"""Sequences of corrections, additions and repeats, all told to one Hearth over some weeks."""

import json
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bench.memory.histories import History
from bench.memory.stores import fill, found
from tests.support.hearth import wait_for

HOUR = 3600


def sequences(name: str) -> list[dict]:
    """Written and labelled by a model that had not seen the source."""
    lines = (Path(__file__).parent / "sequences" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def messages_of(sequences: list[dict], origin: str) -> list[dict]:
    """Each in a chat of its own. The sequences overlap in time, so being the newest of all proves nothing."""
    start = datetime.now(UTC) - timedelta(days=200)
    messages = [
        {
            "id": f"{number}:{place}",
            "conversation": f"{number}:{place}",
            "speaker": "user",
            "origin": origin,
            "text": text,
            "at": (start + timedelta(days=number + 9 * place)).isoformat(),
        }
        for number, sequence in enumerate(sequences)
        for place, text in enumerate(sequence["said"])
    ]
    return sorted(messages, key=lambda message: message["at"])


def as_history(sequences: list[dict]) -> History:
    """For fitting the ranker, which is to find an outdated statement too. Their order comes after."""
    questions = [
        (
            sequence["question"],
            {
                f"{number}:{place}"
                for place in range(len(sequence["said"]))
                if place in sequence["current"] or place not in sequence["true"]
            },
        )
        for number, sequence in enumerate(sequences)
    ]
    return History("sequences", messages_of(sequences, "imported"), questions)


def tell(hearth, sequences: list[dict]) -> None:
    """As an import, so that no fact is drawn before `draw`."""
    fill(hearth, messages_of(sequences, "imported"))


def draw(hearth) -> None:
    hearth.http.post("/v1/memory/drawing", params={"imported": True}).raise_for_status()
    wait_for(lambda: not hearth.get("/v1/memory/drawing")["waiting"], HOUR, 1)
    hearth.settle()


def score_alone(hearth, sequences: list[dict]) -> Counter:
    """Each in an empty store, with the facts as they were drawn among all the others."""
    header, *entries = hearth.get("/v1/memory/export")
    counts = Counter()
    for number, sequence in enumerate(sequences):
        own = [
            entry
            for entry in entries
            if entry.get("quotes", [entry])[0].get("conversation", "").startswith(f"{number}:")
        ]
        hearth.post("/v1/memory/erase", all=True)
        hearth.http.post("/v1/memory/import-file", json=[header, *own]).raise_for_status()
        hearth.settle()
        counts.update(score(hearth, [(number, sequence)]))
    return counts


def score(hearth, numbered_sequences) -> Counter:
    """A true statement is lost if its fact was replaced or archived, or if search cannot find it."""
    facts = hearth.get("/v1/memory", kind="fact", limit=1000)["items"]
    put_aside = {fact["source_id"] for fact in facts if fact["state"] != "live"}
    counts = Counter()
    for number, sequence in numbered_sequences:
        said, kind = sequence["said"], sequence["kind"]
        ids = [f"{number}:{place}" for place in range(len(said))]
        is_first = found(hearth, sequence["question"], 1)[0] in [ids[place] for place in sequence["current"]]
        # One of several sayings of the same thing is enough.
        same = sequence["current"] if kind != "addition" else []
        groups = [[place] for place in sequence["true"] if place not in same] + ([same] if same else [])
        kept = [
            ids[place] not in put_aside and ids[place] in found(hearth, said[place])
            for place in range(len(said))
        ]
        outdated = [ids[place] for place in range(len(said)) if place not in sequence["true"]]
        counts.update({kind: 1, f"{kind} first": is_first, "first": is_first, "outdated": len(outdated)})
        counts["lost"] += not all(any(kept[place] for place in group) for group in groups)
        counts["replaced"] += len(put_aside.intersection(outdated))
    return counts
