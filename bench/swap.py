"""Refine jobs on real models, with a budget that holds one: residency, and what a turn must wait."""

import argparse
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from itertools import accumulate, groupby
from pathlib import Path

import httpx

from bench.first_text import ways
from bench.report import heading, show
from tests.support.hearth import Hearth, until, wait_for
from tests.support.real_ollama import LARGE, SMALL, real_ollama
from tests.support.refining import ended

NUM_CTX = 4096
BUDGET_GB = 3.0
SAMPLE_SECONDS = 0.05
JOB_SECONDS = 1800
INSTRUCTIONS = "Fix the spelling and grammar, and use full sentences."
AFTERWARDS = "Name a fruit that keeps well through the winter."
WORD_SECONDS = 0.6
DRAFTS = [
    "boiler gets serviced evry march by [[Hartley Heating]], cost was 90 last time, ask abt the valve #home",
    "bike chain needs oil evry 300 km, tyres at 4 bar, brake pads chnaged in june",
    "to deploy run `make release` then check the dashbord, dont do it on fridays",
    "ana likes dark choclate and books abt bees, her birthday is 14 may, see [[Gift ideas]]",
    "sourdough: feed starter night before, 500g flour 350g water, bake 35 min at 240",
]
LONG_DRAFT = "\n\n".join(f"## Day {day}\n{draft}" for day, draft in enumerate(DRAFTS * 4, start=1))


@contextmanager
def sampling(url):
    """Yields a growing list of what `/api/ps` reports, as bytes by name."""
    samples, stopped = [], threading.Event()

    def sample():
        with httpx.Client(base_url=url, trust_env=False) as ollama:
            while not stopped.wait(SAMPLE_SECONDS):
                samples.append(
                    {model["name"]: model["size"] for model in ollama.get("/api/ps").json()["models"]}
                )

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        stopped.set()
        thread.join()


def first_text(session, words):
    started = time.perf_counter()
    with session.stream(words) as events:
        until(events, "text_delta")
        seconds = time.perf_counter() - started
        list(events)
    return seconds


def refine(hearth, name, draft):
    return hearth.post("/v1/kb/refine", path=f"{name}.md", draft=draft, instructions=INSTRUCTIONS, now=True)[
        "job_id"
    ]


def five_jobs(hearth, session, samples, bare):
    start, started = len(samples), time.perf_counter()
    for job in [refine(hearth, f"Draft {number}", draft) for number, draft in enumerate(DRAFTS)]:
        state = ended(hearth, job, JOB_SECONDS)
        print(state["message"], state["diff"] or "", sep="\n", file=sys.stderr)
    show("Five refine jobs", time.perf_counter() - started)
    wait_for(lambda: set(samples[-1]) == {SMALL}, 60)
    time.sleep(15)
    order = (" + ".join(names) for names, _ in groupby(sorted(each) for each in samples[start:] if each))
    show("Resident in turn", ", ".join(order))
    for words in accumulate(AFTERWARDS.split(), "{} {}".format):
        session.draft(words)
        time.sleep(WORD_SECONDS)
    show("First text of a typed message once the chat is back", first_text(session, AFTERWARDS), bare)


def interruptions(hearth, session, samples, delays):
    job = refine(hearth, "Long", LONG_DRAFT)
    for delay in delays:
        hearth.http.post("/v1/modelmgr/run-now").raise_for_status()
        wait_for(lambda: LARGE in samples[-1], 60)
        time.sleep(delay)
        seconds = first_text(session, "Name a colour.")
        show(f"First text, {delay} s after the large model appears", seconds)
        time.sleep(1)
    hearth.post(f"/v1/jobs/{job}/cancel")


def main():
    parser = argparse.ArgumentParser(prog="bench.swap", description=__doc__)
    parser.add_argument("--delays", nargs="*", type=float, default=[0, 1, 3, 6, 10, 20, 40])
    delays = parser.parse_args().delays
    settings = {"chat_model": SMALL, "refine_model": LARGE, "num_ctx": NUM_CTX, "model_memory_gb": BUDGET_GB}
    with (
        tempfile.TemporaryDirectory() as scratch,
        real_ollama() as url,
        sampling(url) as samples,
        Hearth(Path(scratch), ollama_url=url, **settings) as hearth,
    ):
        heading("Swaps")
        session = hearth.start(seconds=600).session()
        show("First text, with nothing loaded", first_text(session, "Hello!"))
        time.sleep(2)
        show("First text, undisturbed", first_text(session, "Name a tree."))
        with httpx.Client(base_url=url, timeout=None, trust_env=False) as ollama:
            bare = ways.bare(ollama, SMALL, NUM_CTX, ["Hello!", "Name a tree.", AFTERWARDS], 2)[-1]
        five_jobs(hearth, session, samples, bare)
        interruptions(hearth, session, samples, delays)
        peak = max(sum(each.values()) for each in samples) / 1e9
        show(f"Most resident in {len(samples):,} samples", f"{peak:.2f} GB of {BUDGET_GB}")


main()
