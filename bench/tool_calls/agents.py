"""Runs one message through Hearth's HTTP API, or through a plain tool-calling loop on Ollama."""

import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx

from tests.support.hearth import Hearth

type Json = dict[str, Any]

NUM_CTX = 8192
MAX_ITERATIONS = 4
TURN_TIMEOUT_SECONDS = 300


@dataclass
class AgentRun:
    reply: str = ""
    calls: list[Json] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    error: str | None = None
    seconds: float = 0


def run_hearth(
    hearth: Hearth, message: str, is_allowed: Callable[[Json], bool], working_directory: Path | None = None
) -> AgentRun:
    """Send `message` in a new session. `is_allowed` answers each `permission_required` event."""
    session = hearth.session(
        working_dir=working_directory and str(working_directory),
        max_iterations=MAX_ITERATIONS,
        agents_md=False,
        skills=False,
    )
    run, started_at = AgentRun(), time.perf_counter()
    with session.stream(message) as events:
        for event in events:
            match event.data:
                case {"type": "permission_required", "request_id": request_id}:
                    hearth.post(f"/v1/agent/permission/{request_id}", allow=is_allowed(event.data))
                case {"type": "tool_start", "name": name, "args": arguments}:
                    run.calls.append({"name": name, "arguments": arguments})
                case {"type": "tool_result", "output": output}:
                    run.outputs.append(output)
                case {"type": "assistant_message", "content": content, "is_correction": False}:
                    run.reply = content
                case {"type": "error", "message": error}:
                    run.error = error
            if time.perf_counter() - started_at > TURN_TIMEOUT_SECONDS and not run.error:
                run.error = f"Timed out after {TURN_TIMEOUT_SECONDS} s"
                session.cancel()
    run.seconds = time.perf_counter() - started_at
    session.delete()
    _delete_user_data(hearth)
    return run


def run_plain_loop(
    hearth: Hearth, message: str, functions: list[Json], execute_call: Callable[[str, Json], str]
) -> AgentRun:
    """Post `message` directly to the Ollama and model in `hearth.settings`, with `functions` as the tools."""
    run, started_at = AgentRun(), time.perf_counter()
    messages: list[Json] = [{"role": "user", "content": message}]
    request = {
        "model": hearth.settings["chat_model"],
        "messages": messages,
        "tools": [{"type": "function", "function": function} for function in functions],
        "options": {"num_ctx": NUM_CTX},
        "keep_alive": "30m",
        "think": False,
        "stream": False,
    }
    with httpx.Client(timeout=TURN_TIMEOUT_SECONDS, trust_env=False) as http:
        for _ in range(MAX_ITERATIONS):
            try:
                response = http.post(f"{hearth.settings['ollama_url']}/api/chat", json=request)
            except httpx.TimeoutException:
                run.error = f"Timed out after {TURN_TIMEOUT_SECONDS} s"
                break
            if response.is_error:
                run.error = response.text
                break
            messages.append(reply := response.json()["message"])
            run.reply = reply["content"]
            for call in reply.get("tool_calls", []):
                name, arguments = call["function"]["name"], call["function"]["arguments"] or {}
                run.calls.append({"name": name, "arguments": arguments})
                run.outputs.append(execute_call(name, arguments))
                messages.append({"role": "tool", "tool_name": name, "content": run.outputs[-1]})
            if not reply.get("tool_calls"):
                break
    run.seconds = time.perf_counter() - started_at
    return run


def _delete_user_data(hearth: Hearth) -> None:
    """Remove what a turn stored, so that it is not retrieved for the next sample."""
    for route in ("/v1/schedules", "/v1/memory"):
        while items := hearth.get(route)["items"]:
            response = hearth.http.delete(f"{route}/{items[0]['id']}")
            if response.status_code != httpx.codes.NOT_FOUND:  # Deleting the session also deletes messages.
                response.raise_for_status()
    for path in hearth.settings["vault"].iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
