"""The web app in headless Chromium: what it loads, and how it keeps up with a long chat and large stores."""

import argparse
import tempfile
import time
from itertools import islice
from pathlib import Path

from bench.memory.histories import locomo
from bench.memory.scale import chatter
from bench.memory.stores import BATCH, INSTRUMENTED
from bench.report import heading, show
from bench.vault.synthetic import Writer
from tests.support.browser import chromium, follow, send
from tests.support.hearth import Hearth
from tests.support.scripted_ollama import ScriptedOllama, says, slowly
from tests.support.tour import REPLY

SCROLL_FRAMES = 240

# A task is reported only if it is over 50 ms, so the gaps between frames are kept too.
_WATCH = """() => {
    const seen = window.seen = { tasks: [], frames: [] };
    new PerformanceObserver(list => seen.tasks.push(...list.getEntries().map(each => each.duration)))
        .observe({ type: "longtask" });
    let last;
    const frame = now => {
        if (last) seen.frames.push(now - last);
        last = now;
        if (window.seen === seen) requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
}"""
_SCROLL = """async ([selector, frames, pixels]) => {
    for (let frame = 0; frame < frames; frame++) {
        document.querySelector(selector).scrollTop += pixels;
        await new Promise(requestAnimationFrame);
    }
}"""


def watched(page, label: str, action) -> None:
    page.evaluate(_WATCH)
    action()
    seen = page.evaluate("(() => { const all = seen; window.seen = null; return all })()")
    frames, tasks = sorted(seen["frames"]), seen["tasks"]
    longest = f", the longest {max(tasks):.0f} ms" if tasks else ""
    show(label, f"{len(tasks)} tasks over 50 ms{longest}; frame p95 {frames[int(len(frames) * 0.95)]:.0f} ms")


def until_shown(page, label: str, action, selector: str) -> None:
    started = time.perf_counter()
    action()
    page.locator(selector).first.wait_for()
    show(label, time.perf_counter() - started)


def first_load(browser, hearth, label: str, address: str) -> None:
    page = browser.new_page()
    page.request.get(hearth.url + hearth.post("/v1/signin-links")["path"])
    page.goto(hearth.url + address)
    page.wait_for_timeout(2000)
    entries = "[...performance.getEntriesByType('navigation'), ...performance.getEntriesByType('resource')]"
    show(label, f"{sum(page.evaluate(f'{entries}.map(each => each.encodedBodySize)')) / 1000:.0f} KB")
    page.close()


def long_chat(page, hearth, ollama, messages: int) -> None:
    session = hearth.session()
    ollama.responders["test:1b"] = lambda _: says(REPLY)
    for number in range(messages // 2):
        session.say(f"Question {number}")
    hearth.settle(600)
    ollama.responders["test:1b"] = lambda _: slowly(REPLY * 12)

    def stream():
        send(page, "One more")
        page.get_by_role("button", name="Stop").wait_for()
        page.get_by_role("button", name="Send", exact=True).wait_for(timeout=300_000)

    address = f"{hearth.url}/chat/{session.id}"
    until_shown(page, f"Opening a chat of {messages:,} messages", lambda: page.goto(address), ".turn")
    page.wait_for_timeout(1500)
    watched(page, "Streaming into it", stream)
    watched(page, "Scrolling back", lambda: page.evaluate(_SCROLL, [".scroller", SCROLL_FRAMES, -100]))
    page.goto(f"{address}?at=2")
    page.locator(".turn").first.wait_for(timeout=300_000)
    page.wait_for_timeout(10_000)
    watched(page, "Streaming after a jump to its first message", stream)
    search = page.get_by_label("Search chats")
    until_shown(page, "Searching the chats for what none has", lambda: search.fill("zebra"), ".side .hint")


def notes(page, count: int) -> None:
    files = "[aria-label=Files]"
    until_shown(page, f"Opening {count:,} notes", lambda: follow(page, "Notes"), f"{files} li")
    while (closed := page.locator(f"{files} [aria-expanded=false]")).count() and not page.locator(
        f"{files} a"
    ).count():
        closed.first.click()
    until_shown(page, "Opening one", page.locator(f"{files} a").first.click, "article .markdown")
    watched(
        page, "Scrolling the tree", lambda: page.evaluate(_SCROLL, [".side .virtual", SCROLL_FRAMES, 100])
    )
    search = page.get_by_label("Search notes")
    until_shown(page, "Searching them", lambda: search.fill("sync settings"), "[aria-label=Results] a")


def memories(page, count: int) -> None:
    follow(page, "Memory")
    rows = "[aria-label=Memories] li"
    until_shown(page, f"Opening {count:,} memories", lambda: follow(page, "All that was said"), rows)
    watched(page, "Scrolling them", lambda: page.evaluate(_SCROLL, ["main .virtual", SCROLL_FRAMES, 100]))
    search = page.get_by_label("Search all")
    until_shown(page, "Searching them", lambda: search.fill("pottery"), f"{rows}[aria-setsize='40']")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.web", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with vault/ and locomo/")
    parser.add_argument("--messages", type=int, default=1000)
    parser.add_argument("--notes", type=int, default=6000)
    parser.add_argument("--memories", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ScriptedOllama() as ollama, chromium() as browser:
        (vault := Path(scratch, "vault")).mkdir()
        Writer(options.data / "vault").vault(vault, options.notes)
        settings = {
            "ollama_url": ollama.url,
            "chat_model": "test:1b",
            "turn_policy": "native",
            "vault": vault,
        }
        with Hearth(Path(scratch), INSTRUMENTED, {"BENCH_MADE_UP_VECTORS": "1"}, **settings) as hearth:
            hearth.start(seconds=600)
            said = islice(chatter(locomo(options.data)), options.memories)
            while batch := list(islice(said, BATCH)):
                hearth.post("/v1/memory/import", messages=batch)
            hearth.settle(3000)
            ollama.will(says("Hello."))
            (earlier := hearth.session()).say("Hi")
            heading("The web app")
            first_load(browser, hearth, "First load", "/")
            first_load(browser, hearth, "The same for an earlier chat", f"/chat/{earlier.id}")
            page = browser.new_page()
            page.goto(hearth.printed_link())
            notes(page, options.notes)
            memories(page, options.memories)
            long_chat(page, hearth, ollama, options.messages)


main()
