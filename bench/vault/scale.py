"""Indexing, search and editing in a large vault, through the gateway."""

import sqlite3
import time
from contextlib import closing
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil

from bench.report import heading, show, spread, timed
from bench.vault.quality import QUESTIONS
from hearth_common.search.vectors import EmbeddedVectors, Point
from hearth_common.settings import Settings
from tests.support.hearth import Hearth, wait_for
from tests.support.scripted_ollama import ScriptedOllama, says

DIMENSIONS = 384
HOUR = 3600


def turns_until(hearth: Hearth, ollama: ScriptedOllama, finished) -> list[float]:
    """Hearth's own time for a whole turn, since the scripted model answers at once."""
    seconds = []
    for question in cycle(QUESTIONS):
        session = hearth.session()
        ollama.will(says("Yes."))
        seconds.append(timed(lambda: session.say(question["question"]).one("completed")))  # noqa: B023
        if finished(len(seconds)):
            break
        time.sleep(0.25)
    return seconds


def searches(hearth: Hearth, **options) -> str:
    def search(question):
        return timed(lambda: hearth.get("/v1/kb/search", q=question["question"], **options))

    return spread([search(question) for question in QUESTIONS])


def fill_with_random_vectors(home: Path) -> None:
    """Search scans every vector, so its time does not depend on what they hold."""
    generator = np.random.default_rng(1)
    with (
        closing(EmbeddedVectors(home / "vectors/kb")) as vectors,
        closing(sqlite3.connect(home / "kb.db")) as database,
    ):
        vectors.open(Settings.model_fields["embed_model"].default, DIMENSIONS)
        rows = database.execute("SELECT digest, min(label) FROM passages GROUP BY digest")
        while batch := rows.fetchmany(1000):
            points = zip(batch, generator.normal(size=(len(batch), DIMENSIONS)).tolist(), strict=True)
            vectors.update([Point(digest, label, vector) for (digest, label), vector in points], [])
        database.executescript(
            "INSERT OR IGNORE INTO vectors SELECT digest FROM passages; DELETE FROM vector_work"
        )


def large_vault(hearth: Hearth, ollama: ScriptedOllama, vault: Path, *, embed: bool) -> None:
    def status():
        return hearth.get("/v1/kb/status")

    files = sorted(vault.rglob("*.md"))
    heading(f"A vault of {len(files):,} notes, {sum(file.stat().st_size for file in files) / 1e6:.0f} MB")
    started = time.perf_counter()
    hearth.start(ready=False)
    busy = turns_until(hearth, ollama, lambda turns: turns > 1 and not status()["unread"])
    show("Cold start until keywords find every note", time.perf_counter() - started)
    show("A turn meanwhile", f"{spread(busy)}, worst {max(busy) * 1000:.0f} ms")
    if embed:
        show("A turn while vectors are made", spread(turns_until(hearth, ollama, lambda turns: turns == 40)))
        show("Search meanwhile", searches(hearth))
        wait_for(lambda: not status()["pending"], HOUR, 2)
        show("Cold start until every note has its vectors", f"{(time.perf_counter() - started) / 60:.1f} min")
    hearth.stop()
    if not embed:
        fill_with_random_vectors(hearth.home)
    show("Restart until nothing is pending", timed(lambda: hearth.start(ready=False).settle()))
    wait_for(lambda: hearth.health() == "ok")
    time.sleep(5)
    show("Search", searches(hearth))
    show("Search within a tag", searches(hearth, tag="topic7"))
    show("Memory after those", f"{psutil.Process(hearth.process.pid).memory_info().rss / 1e6:.0f} MB")
    show("A turn once all is indexed", spread(turns_until(hearth, ollama, lambda turns: turns == 40)))
    show("An outside edit until it is found", edit_until_found(hearth, files[0]))
    path = files[1].relative_to(vault).as_posix()
    show("Append", timed(lambda: hearth.post("/v1/kb/append", path=path, content="More.")))
    show("Move, with its links", timed(lambda: hearth.post("/v1/kb/move", **{"from": path, "to": "Moved"})))
    show("CLAUDE.md", timed(lambda: hearth.post("/v1/kb/claude-md", project="topic7")))


def edit_until_found(hearth: Hearth, file: Path) -> float:
    def is_found():
        return hearth.get("/v1/kb/search", q="zyzzyva", mode="keywords")["items"]

    with file.open("a", encoding="utf-8") as stream:
        stream.write("\n\nZyzzyva\n")
    return timed(lambda: wait_for(is_found, 60))


def long_note(hearth: Hearth, vault: Path, text: str) -> None:
    file, path = vault / "Long.md", "Long.md"
    file.write_text(text, encoding="utf-8")
    hearth.start()
    wait_for(lambda: not hearth.get("/v1/kb/status")["unread"], 60)
    hearth.stop()
    fill_with_random_vectors(hearth.home)
    hearth.start().settle()
    heading(f"One note of {file.stat().st_size / 1e6:.0f} MB")
    show("Search", searches(hearth))
    show("Outline", timed(lambda: hearth.get("/v1/kb/outline", path=path)))
    section = hearth.get("/v1/kb/search", q="internal links")["items"][0]["section_id"]
    show("Read a section", timed(lambda: hearth.get("/v1/kb/section", path=path, id=section)))
    show(
        "Append to a section",
        timed(lambda: hearth.post("/v1/kb/append", path=path, section=section, content="More.")),
    )
    show("An outside edit until it is found", edit_until_found(hearth, file))
