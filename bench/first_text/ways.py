"""Seconds to the first text of each reply in one conversation, had in several ways."""

import json
import math
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

import httpx
import pyte

from tests.support.browser import chromium
from tests.support.hearth import Hearth, Session, Turn
from tests.support.terminal import SIZE, Program, on_terminal

REPLY_TOKENS = 128
IDLE_SECONDS = 20  # before a chat's first message
FOLLOW_AFTER_SECONDS = 1  # so that a second follower does not slow the first text
KEY_SECONDS = 1 / 8
ENTER_SECONDS = 0.3
NEVER = math.inf  # the time of a turn that gave no text

# Resolves at the first frame that shows text of the reply, with the time since Enter went down.
_WATCH_FOR_TEXT = """turn => { window.firstText = new Promise(resolve => {
    let enter;
    addEventListener("keydown", event => { if (event.key === "Enter") enter ??= event.timeStamp }, true);
    new MutationObserver((_, observer) => {
        if (!document.querySelectorAll(".turn")[turn]?.querySelector(".markdown")?.textContent.trim()) return;
        observer.disconnect();
        requestAnimationFrame(() => resolve((performance.now() - enter) / 1000));
    }).observe(document.body, { childList: true, subtree: true, characterData: true });
}); window.ended = new Promise(resolve => new MutationObserver((_, observer) => {
    if (document.querySelectorAll(".turn")[turn]?.ariaBusy === "false") resolve(observer.disconnect());
}).observe(document.body, { attributeFilter: ["aria-busy"], subtree: true })) }"""


@dataclass
class Recorded:
    """One turn that was sent whole, with Hearth's requests to Ollama."""

    seconds: float
    before: list[bytes]
    """What Hearth had the model read while it waited for this message."""
    requests: list[bytes]


def _call(ollama: httpx.Client, body: bytes | dict) -> tuple[float | None, str]:
    """When the first text came, and all of it."""
    first, text = None, ""
    with ollama.stream(
        "POST", "/api/chat", content=body if isinstance(body, bytes) else json.dumps(body)
    ) as reply:
        for line in reply.raise_for_status().iter_lines():
            text += json.loads(line)["message"]["content"]
            if first is None and text.strip():
                first = time.perf_counter()
    return first, text


def bare(ollama: httpx.Client, model: str, num_ctx: int, messages: list[str], pause: float) -> list[float]:
    """The model is loaded beforehand."""
    history, seconds, request = [], [], {"model": model, "options": {"num_ctx": num_ctx}}
    _call(ollama, request | {"messages": [{"role": "user", "content": "Hi"}]})
    for message in messages:
        history.append({"role": "user", "content": message})
        time.sleep(pause)
        started = time.perf_counter()
        first, text = _call(ollama, request | {"messages": history})
        seconds.append(first - started)
        history.append({"role": "assistant", "content": text})
    return seconds


def whole(session: Session, chats: list[bytes], messages: list[str], pause: float) -> list[Recorded]:
    chats.clear()
    recorded = []
    session.draft("")
    time.sleep(IDLE_SECONDS)
    for message in messages:
        time.sleep(pause)
        first, started = None, time.perf_counter()
        with session.stream(message) as events:
            for event in events:
                if first is None and event.name == "text_delta" and event.data["content"].strip():
                    first = time.perf_counter()
        own = [place for place, body in enumerate(chats) if "num_predict" not in json.loads(body)["options"]]
        recorded.append(Recorded((first or NEVER) - started, chats[: own[0]], chats[own[0] : own[-1] + 1]))
        del chats[: own[-1] + 1]
    return recorded


def replayed(ollama: httpx.Client, recorded: list[Recorded], pause: float) -> list[float]:
    """Hearth's reading between turns is replayed too, and has the same pause in which to finish."""
    seconds = []
    for turn in recorded:
        started = time.perf_counter() + pause
        for body in turn.before:
            _call(ollama, body)
        _sleep_until(started)
        firsts = [_call(ollama, body)[0] for body in turn.requests]
        seconds.append(next(filter(None, firsts), time.perf_counter()) - started)
    return seconds


class InBrowser:
    def __init__(self, hearth: Hearth, page) -> None:
        self._hearth, self._page, self._turns = hearth, page, count()
        page.goto(hearth.url + hearth.post("/v1/signin-links")["path"])
        page.get_by_label("Message", exact=True).click()

    @property
    def session(self) -> Session:
        return Session(self._hearth, self._page.url.rpartition("/")[2])

    def send(self, message: str, pause: float) -> float:
        page = self._page
        page.evaluate(_WATCH_FOR_TEXT, next(self._turns))
        _type(message, pause, page.keyboard.type, _sleep_until)
        page.keyboard.press("Enter")
        first = page.evaluate(
            "ended.then(() => Promise.race([firstText, new Promise(r => setTimeout(r, 500))]))"
        )
        return first or NEVER


class InTerminal:
    """The reply's first word is known only afterwards, so all that is written is kept with its time."""

    def __init__(self, program: Program, session: Session) -> None:
        self._program, self.session, self._last_id = program, session, 1
        program.until("or /help")

    def send(self, message: str, pause: float) -> float:
        program = self._program
        _type(message, pause, program.type, self._read_until)
        entered, frames = time.perf_counter(), []
        program.type("\r")
        with ThreadPoolExecutor(1) as pool:
            turn = pool.submit(self._next_turn)
            while not turn.done():
                frames.append((program.read(0.05), time.perf_counter()))
        if not turn.result().text:
            return NEVER
        opening = re.search(r"\w+", turn.result().text)[0]
        # A screen that is half redrawn can show that word from an earlier reply.
        written_at = entered + turn.result().one("completed")["stats"]["first_text_ms"] / 1000
        screen = pyte.Screen(*SIZE)
        terminal = pyte.ByteStream(screen)
        terminal.feed(program.written[: len(program.written) - sum(len(data) for data, _ in frames)])
        for data, moment in frames:
            terminal.feed(data)
            above_the_input = "\n".join(screen.display).rpartition("╭")[0].replace("▌", "")
            _, is_shown, below = " ".join(above_the_input.split()).rpartition(message[-30:])
            if is_shown and moment > written_at and re.search(rf"\b{opening}\b", below):
                return moment - entered
        raise AssertionError("\n".join(screen.display))

    def _next_turn(self) -> Turn:
        time.sleep(FOLLOW_AFTER_SECONDS)
        turn = self.session.events_after(self._last_id)
        self._last_id = turn[-1].id
        return turn

    def _read_until(self, moment: float) -> None:
        while (left := moment - time.perf_counter()) > 0:
            self._program.read(left)


@contextmanager
def in_browser(hearth: Hearth):
    with chromium() as browser:
        yield (typist := InBrowser(hearth, browser.new_page()))
        typist.session.delete()


@contextmanager
def in_terminal(hearth: Hearth):
    session = hearth.session()
    with on_terminal(hearth, "--session", session.id) as program:
        yield InTerminal(program, session)
    session.delete()


FRONTS = {"browser": in_browser, "terminal": in_terminal}


def _type(message: str, pause: float, press, wait_until) -> None:
    """Up to the moment for Enter."""
    started = time.perf_counter() + pause
    for position, character in enumerate(message):
        wait_until(last_key := started + position * KEY_SECONDS)
        press(character)
    wait_until(last_key + ENTER_SECONDS)


def _sleep_until(moment: float) -> None:
    time.sleep(max(0.0, moment - time.perf_counter()))


def steady(ollama: httpx.Client, model: str) -> str:
    """A variant at temperature 0, so that a replay writes the same replies, and meets the same cache."""
    parameters = {"temperature": 0, "num_predict": REPLY_TOKENS}
    variant = {"model": f"{model}-bench", "from": model, "parameters": parameters, "stream": False}
    ollama.post("/api/create", json=variant).raise_for_status()
    return variant["model"]
