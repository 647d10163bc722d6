import json
import re
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from tests.support.hearth import wait_for
from tests.support.scripted_ollama import DONE, says, text

SESSIONS = 50
TURNS, TURNS_IN_SHORT = 20, 4
MOST_GROWTH = 1.15


def echo(request):
    return says(*re.findall(r"code-\d+-\d+", request["messages"][-1]["content"])[-1], ".")


def test_fifty_sessions_get_their_own_replies_in_flat_memory(hearth, ollama, full):
    ollama.responders["test:1b"] = echo
    sessions, turns = [hearth.session() for _ in range(SESSIONS)], TURNS if full else TURNS_IN_SHORT

    def chat(number, first, last):
        for turn in range(first, last):
            events = sessions[number].say(f"Is it code-{number}-{turn}?")
            assert (events.text, events[-1].name) == (f"code-{number}-{turn}.", "completed")

    def megabytes_after(first, last):
        with ThreadPoolExecutor(SESSIONS) as pool:
            list(pool.map(lambda number: chat(number, first, last), range(SESSIONS)))
        hearth.settle(120)
        return psutil.Process(hearth.process.pid).memory_info().rss / 1e6

    started = time.monotonic()
    sizes = [megabytes_after(quarter * turns // 4, (quarter + 1) * turns // 4) for quarter in range(4)]
    print(f"\n{SESSIONS * turns} turns in {time.monotonic() - started:.0f} s. MB after each quarter: {sizes}")
    assert sizes[-1] < sizes[0] * MOST_GROWTH
    assert {len(session.messages()) for session in sessions} == {2 * turns}


def test_a_client_that_stops_reading_holds_up_nobody(hearth, ollama):
    stalled, other, gate = hearth.session(), hearth.session(), threading.Event()
    ollama.will([*text("x" * 20_000 + " ") * 500, gate, DONE])  # more than the sockets between can hold
    body = json.dumps({"content": "Go on at length"})
    headers = f"authorization: {hearth.http.headers['authorization']}\r\ncontent-type: application/json"
    with socket.socket() as client:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        client.connect(("127.0.0.1", hearth.settings["port"]))
        request = f"POST {stalled.path}/chat HTTP/1.1\r\nhost: localhost\r\n{headers}\r\n"
        client.sendall(f"{request}content-length: {len(body)}\r\n\r\n{body}".encode())
        wait_for(lambda: ollama.chats)
        ollama.responders["test:1b"] = lambda _: says("Hello.")
        gate.set()
        assert len(stalled.events_after(0).text) > 10**7
        assert other.say("Hi").text == "Hello."
