"""A real `hearth up` in a process of its own, and the calls that a client makes to it."""

import os
import re
import secrets
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from dataclasses import dataclass
from pathlib import Path

import httpx
from httpx_sse import connect_sse

from hearth_cli.connection import Connection

CHECKOUT = Path(__file__).parents[2]
HEARTH = [sys.executable, "-m", "hearth_cli"]


def free_port():
    """Below those that the system hands out, or another Hearth's inner service might get it first."""
    while True:
        with (
            suppress(OSError),
            socket.create_server(("127.0.0.1", 10_000 + secrets.randbelow(22_000))) as listener,
        ):
            return listener.getsockname()[1]


def wait_for(condition, seconds=20, interval=0.02):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still false after {seconds} s"
        time.sleep(interval)
    return value


@dataclass
class Event:
    id: int
    name: str
    data: dict


class Turn(list):
    """A turn's events."""

    def all(self, name):
        return [event.data for event in self if event.name == name]

    def one(self, name):
        (data,) = self.all(name)
        return data

    @property
    def text(self):
        return "".join(delta["content"] for delta in self.all("text_delta"))

    @property
    def recalled(self):
        return [source["text"] for source in self.one("context")["sources"] if source["kind"] == "memory"]


class Hearth:
    def __init__(self, folder, command=HEARTH, variables=None, **settings):
        """`settings` are the HEARTH_ variables, in lower case and without the prefix."""
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.home = folder / "home"
        self.command = command
        self.variables = variables or {}
        self.settings = {
            "home": self.home,
            "access_folder": folder / "access",
            "port": free_port(),
            **settings,
        }
        self.url = f"http://127.0.0.1:{self.settings['port']}"
        self.process = None
        self._clients = ExitStack()
        self.http = httpx.Client(base_url=self.url, timeout=600, trust_env=False, verify=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self.http.close()
        self._clients.close()

    @property
    def environment(self):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("HEARTH_")}
        own = {f"HEARTH_{name.upper()}": str(value) for name, value in self.settings.items()}
        return inherited | own | self.variables

    @property
    def output(self):
        return (self.folder / "output").read_text(encoding="utf-8")

    def start(self, arguments=("up", "--no-browser"), *, ready=True, seconds=30):
        with (self.folder / "output").open("w") as output:
            self.process = subprocess.Popen(
                [*self.command, *arguments],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        wait_for(self.health, seconds)
        token = self.settings.get("token") or (self.home / "token").read_text()
        self.http.headers["authorization"] = f"Bearer {token}"
        if ready:
            wait_for(lambda: self.health() != "starting", seconds)
        return self

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            try:
                self.process.wait(20)
            finally:
                self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self, **settings):
        self.stop()
        self.settings |= settings
        return self.start()

    def health(self):
        assert self.process.poll() is None, self.output
        with suppress(httpx.TransportError):
            return self.http.get("/health").json()["status"]

    def run(self, *arguments, piped=""):
        """Another `hearth` command, on the same data."""
        return subprocess.run(
            [*self.command, *arguments],
            cwd=self.folder,
            env=self.environment,
            input=piped,
            capture_output=True,
            text=True,
        )

    def connection(self):
        """As the terminal client has."""
        return Connection(self.url, self.http.headers["authorization"].split()[1])

    def printed_link(self):
        return wait_for(lambda: re.search(r"http\S+/signin\S+", self.output))[0]

    def get(self, route, **query):
        return self.http.get(route, params=query).raise_for_status().json()

    def post(self, route, **body):
        return self.http.post(route, json=body).raise_for_status().json()

    def put(self, route, **body):
        return self.http.put(route, json=body).raise_for_status().json()

    def client(self, *scopes):
        """The same Hearth, as the holder of a new client token sees it."""
        other = copy(self)
        other.token = self.post("/v1/tokens", name="script", scopes=scopes)["token"]
        headers = {"authorization": f"Bearer {other.token}"}
        other.http = self._clients.enter_context(
            httpx.Client(base_url=self.url, headers=headers, trust_env=False, verify=False)
        )
        return other

    def settle(self, seconds=20):
        """Waits until the vault and the memory are fully indexed."""
        routes = ("/v1/kb/status", "/v1/memory/status")
        wait_for(lambda: not any(self.get(route)["pending"] for route in routes), seconds, seconds / 500)

    def session(self, **options):
        return Session(self, self.post("/v1/agent/session", **options)["session_id"])


class Session:
    def __init__(self, hearth, session_id):
        self.hearth = hearth
        self.id = session_id
        self.path = f"/v1/agent/session/{session_id}"

    @contextmanager
    def stream(self, content, **fields):
        with self._events("POST", "/chat", json={"content": content, **fields}) as events:
            yield events

    def say(self, content, **fields):
        with self.stream(content, **fields) as events:
            return Turn(events)

    def events_after(self, event_id):
        with self._events("GET", "/events", headers={"Last-Event-ID": str(event_id)}) as events:
            return Turn(events)

    def draft(self, content):
        assert self.hearth.http.post(f"{self.path}/draft", json={"content": content}).status_code == 202

    def cancel(self):
        self.hearth.post(f"{self.path}/cancel")

    def delete(self):
        self.hearth.http.delete(self.path).raise_for_status()

    def messages(self):
        return [(item["role"], item["content"]) for item in self.hearth.get(f"{self.path}/messages")["items"]]

    @contextmanager
    def _events(self, method, route, **options):
        with connect_sse(self.hearth.http, method, self.path + route, **options) as source:
            source.response.raise_for_status()
            yield (Event(int(frame.id), frame.event, frame.json()) for frame in source.iter_sse())


def until(events, name):
    """Reads a stream up to the first event of that name, and returns it."""
    return next(event for event in events if event.name == name)
