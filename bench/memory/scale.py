"""Import and search in a large store: LoCoMo's conversations among made-up ones."""

import re
import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from random import Random

import numpy as np
import psutil

from bench.memory.stores import BATCH, found, recalls
from bench.report import heading, show, spread, timed
from tests.support.hearth import wait_for
from tests.support.scripted_ollama import says

SPEAKERS = ["user", "Ines", "Omar", "Priya", "Lars", "Chidi", "Mei", "Tomas"]
CHAT_MESSAGES = 20
DAY = 86_400


def chatter(histories):
    """Endless messages from a chain of word pairs, with the topics and lengths of the real ones."""
    random, following = Random(0), defaultdict(list)
    real = [message for history in histories for message in history.messages]
    names = re.compile("|".join({rf"\b{message['speaker']}\b" for message in real}))
    for message in real:
        words = ["", *names.sub("Sam", message["text"]).split(), None]
        for word, after in pairwise(words):
            following[word].append(after)
    for number in range(10**9):
        if number % CHAT_MESSAGES == 0:
            at = datetime(2021, 1, 1, tzinfo=UTC) + timedelta(seconds=random.randrange(1500 * DAY))
            pair = random.sample(SPEAKERS, 2)
        words, length = [""], len(random.choice(real)["text"].split())
        while len(words) <= length:
            words.append(random.choice(following[words[-1]]) or random.choice(following[""]))
        message = {
            "conversation": str(number // CHAT_MESSAGES),
            "speaker": pair[number % 2],
            "at": at.isoformat(),
        }
        yield message | {"id": str(number), "text": " ".join(words[1:])}


def report(hearth, ollama, histories, sizes: list[int], *, real: bool) -> None:
    """The real conversations go in first, so that they are the oldest of all."""
    questions = [question for history in histories for question in history.questions]
    more, total = chatter(histories), 0
    waiting = [message for history in histories for message in history.messages]
    for size in sizes:
        heading(f"A memory of {size:,} messages")
        started, before = time.perf_counter(), total
        while total < size:
            batch, waiting = waiting or list(islice(more, min(BATCH, size - total))), []
            total += hearth.post("/v1/memory/import", messages=batch)["added"]
        show(
            "Messages a second, until keywords find them",
            round((size - before) / (time.perf_counter() - started)),
        )
        wait_for(lambda: not hearth.get("/v1/memory/status")["pending"], DAY, max(1, size / 20_000))
        show(
            f"Messages a second, until {'fully searchable' if real else 'all have made-up vectors'}",
            round((size - before) / (time.perf_counter() - started)),
        )
        show("Search", spread([timed(lambda: found(hearth, text)) for text, _ in questions]))  # noqa: B023
        if real:
            show("Recall at 5 and at 10", np.mean(recalls(hearth, questions), axis=0).round(3))
        show(
            "A whole turn on the scripted model",
            spread([_turn(hearth, ollama, text) for text, _ in questions[::8]]),
        )
        show("Listing a page", timed(lambda: hearth.get("/v1/memory")))
        show("Erasing one message", timed(lambda: hearth.post("/v1/memory/erase", last=True)))
        files = [file.stat() for file in hearth.home.rglob("*") if file.is_file()]
        show("On disk", f"{sum(file.st_blocks for file in files) * 512 / 1e6:.0f} MB")
        memory = psutil.Process(hearth.process.pid).memory_info()
        show("In memory, without mapped files", f"{(memory.rss - memory.shared) / 1e6:.0f} MB")


def _turn(hearth, ollama, text: str) -> float:
    session = hearth.session(save=False)
    ollama.will(says("Yes."))
    return timed(lambda: session.say(text).one("completed"))
