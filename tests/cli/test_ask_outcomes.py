"""`hearth ask` against a gateway that replays one turn's events."""

import json
import sys
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import typer

from hearth_cli import ask
from hearth_cli.chat_options import ChatOptions
from hearth_common.wire import events
from tests.support.session_logs import (
    CORRECTION,
    FALSE_CLAIM,
    build_call,
    build_corrected_turn,
    build_reply,
    build_turn,
)

type AskRunner = Callable[..., int]

CHANGE = events.TurnChange(kind="schedule", tool="set_reminder", summary="Set a reminder")
NEEDS_INPUT = build_call("set_reminder", {"text": "rent"}, "needs_input")
SUCCESS = build_call("list_tasks", {})
PERMISSION_REQUEST = events.PermissionRequired(request_id="1", tool="bash", details="ls", dangerous=False)


@pytest.fixture
def run_ask(monkeypatch: pytest.MonkeyPatch) -> Iterator[AskRunner]:
    """Yield a function that runs the command on a list of events and returns its exit code."""
    frames: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["content-length"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(("".join(frames) if self.path.endswith("/chat") else "{}").encode())

        def log_message(self, *_: object) -> None:
            """Keep the request log out of the captured standard error."""

    def run_command(turn: list[events.Event], *, as_json: bool = False) -> int:
        frames[:] = [
            f"id: {index}\ndata: {event.model_dump_json()}\n\n" for index, event in enumerate(turn, 1)
        ]
        try:
            ask.ask_once("Go", [], ChatOptions(session="test"), None, plan=None, as_json=as_json)
        except typer.Exit as exit_request:
            return exit_request.exit_code
        return 0

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(
            ask, "required_entrance", lambda _: (f"http://127.0.0.1:{server.server_port}", "t")
        )
        monkeypatch.setattr(ask.signal, "signal", lambda *_: None)
        monkeypatch.setattr(sys, "stdin", None)
        yield run_command
        server.shutdown()


@pytest.mark.parametrize("is_terminal", [False, True])
def test_correction_is_printed_once_with_a_label(
    run_ask: AskRunner, capsys, monkeypatch, is_terminal: bool
) -> None:
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    assert run_ask(build_corrected_turn()) == 4
    assert capsys.readouterr().out == f"{FALSE_CLAIM}\nWarning from Hearth: {CORRECTION}\n"


@pytest.mark.parametrize(
    ("turn", "expected_code"),
    [
        (build_turn(*build_reply("Hello.")), 0),
        (build_turn(*SUCCESS, *NEEDS_INPUT, *build_reply("When?")), 4),
        (build_turn(*NEEDS_INPUT, *SUCCESS), 0),
        (build_turn(*NEEDS_INPUT, changes=[CHANGE]), 0),
        (build_corrected_turn(PERMISSION_REQUEST), 3),
    ],
)
def test_exit_code_reflects_the_outcome(
    run_ask: AskRunner, turn: list[events.Event], expected_code: int
) -> None:
    assert run_ask(turn) == expected_code


def test_json_has_changes_corrected_and_outcomes(run_ask: AskRunner, capsys) -> None:
    assert run_ask(build_turn(*SUCCESS, *NEEDS_INPUT, changes=[CHANGE]), as_json=True) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["changes"], report["corrected"]) == ([CHANGE.model_dump()], False)
    assert [tool["outcome"] for tool in report["tools"]] == ["success", "needs_input"]

    assert run_ask(build_corrected_turn(), as_json=True) == 4
    report = json.loads(capsys.readouterr().out)
    assert (report["text"], report["corrected"]) == (f"{FALSE_CLAIM}\n\n{CORRECTION}", True)
