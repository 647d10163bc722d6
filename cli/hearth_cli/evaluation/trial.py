"""Puts a case to a Hearth that holds nothing else."""

import re
import tempfile
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from hearth_agent.shell.sandbox import NO_SANDBOX
from hearth_cli.background import POLL_SECONDS
from hearth_cli.connection import Connection, Json, events_in, route_of
from hearth_cli.evaluation.cases import Case
from hearth_cli.evaluation.checking import Outcome, faults_of, lay_out
from hearth_cli.evaluation.results import Attempt
from hearth_common.errors import UnavailableError

TURN_SECONDS = 300
INDEX_SECONDS = 600  # the first time, the embedder is downloaded

type Agent = Callable[[Connection, Path, list[str]], Outcome]
"""Answers the messages in one new chat with that working directory."""

_BEYOND_THE_FOLDER = re.compile(f"outside the working directory|network|{re.escape(NO_SANDBOX)}")


def attempt(case: Case, hearth: Connection, vault: Path, agent: Agent) -> Attempt:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "work").resolve()
        _empty(hearth)
        lay_out(case, folder, vault)
        for text in case.memories:
            hearth.call("POST", "/v1/memory", {"text": text})
        started_at = datetime.now().astimezone()
        initial = [
            hearth.call("POST", "/v1/schedules", item.to_request(started_at)) for item in case.reminders
        ]
        _wait_for_indexes(hearth, set(case.notes))
        started = time.perf_counter()
        chats = [*([message] for message in case.say[:-1]), [case.say[-1], *case.follow_ups]]
        outcomes = [agent(hearth, folder, messages) for messages in chats]
        return Attempt(
            case=case.name,
            kind=case.kind,
            seconds=round(time.perf_counter() - started, 3),
            faults=[
                *faults_of(case, outcomes[-1], folder, vault),
                *_check_reminders(case, hearth, initial, started_at),
                *_check_memories(case, hearth),
            ],
            output_tokens=sum(each.output_tokens for each in outcomes),
            context_tokens=max(each.context_tokens for each in outcomes),
            calls=[call for each in outcomes for call in each.calls],
            reply=outcomes[-1].reply,
            notices=outcomes[-1].notices,
        )


def _check_reminders(case: Case, hearth: Connection, initial: list[Json], started_at: datetime) -> list[str]:
    schedules, now = hearth.items("/v1/schedules"), datetime.now().astimezone()
    if case.reminders_after is None:
        is_unchanged = len(schedules) == len(initial) and all(item in initial for item in schedules)
        return [] if is_unchanged else ["The reminders were changed"]
    errors = []
    for expected in case.reminders_after:
        if match := next((item for item in schedules if expected.matches(item, started_at, now)), None):
            schedules.remove(match)
        else:
            errors.append(f"No reminder matches {expected.text} at {expected.at or expected.cron}")
    return errors + [f"Unexpected reminder: {item['prompt']}, {item['meaning']}" for item in schedules]


def _check_memories(case: Case, hearth: Connection) -> list[str]:
    facts = [fact["text"] for fact in hearth.items("/v1/memory", kind="fact", state="live")]
    expected_counts = dict.fromkeys(case.memories_after, 1) | dict.fromkeys(case.memories_gone, 0)
    return [
        f"{fact_count} facts match {pattern}"
        for pattern, expected_count in expected_counts.items()
        if (fact_count := sum(bool(re.search(pattern, fact, re.I)) for fact in facts)) != expected_count
    ]


def is_allowed(request: Json) -> bool:
    """Anything inside the case's own folder, and nothing beyond it."""
    is_beyond = _BEYOND_THE_FOLDER.search(" ".join(request["warnings"]))
    return not is_beyond and not request["tool"].startswith(("web_", "research"))


def answer(
    hearth: Connection, folder: Path, messages: list[str], plan: bool | None = None, calls: int = 25
) -> Outcome:
    """`calls` is the most that the model gets."""
    options = {"working_dir": str(folder), "max_iterations": calls, "agents_md": False, "skills": False}
    path = route_of(hearth.call("POST", "/v1/agent/session", options)["session_id"])
    outcome = Outcome()
    for message in messages:
        _run_turn(hearth, path, {"content": message, "plan": plan}, outcome)
    return outcome


def _run_turn(hearth: Connection, path: str, request_body: Json, outcome: Outcome) -> None:
    earlier, deadline = "", time.monotonic() + TURN_SECONDS
    outcome.reply, outcome.notices = "", []
    with hearth.open("POST", f"{path}/chat", request_body) as response:
        for _, event in events_in(response):
            match event:
                case {"type": "permission_required", "request_id": request} if not outcome.problem:
                    hearth.call("POST", f"/v1/agent/permission/{request}", {"allow": is_allowed(event)})
                case {"type": "tool_start", "name": name, "args": arguments}:
                    outcome.calls.append(f"{name} {arguments}")
                case {"type": "task_ended"}:  # a plan's reply is that of each of its tasks
                    earlier = outcome.reply
                case {"type": "assistant_message", "is_correction": True, "content": content}:
                    outcome.notices.append(content)
                case {"type": "assistant_message", "content": content}:
                    outcome.reply = f"{earlier}\n{content}".strip()
                case {"type": "error", "message": message}:
                    outcome.problem = message
                case {"type": "completed", "stats": stats}:
                    outcome.output_tokens += stats["output_tokens"]
                    outcome.context_tokens = stats["context_tokens"]
            if time.monotonic() > deadline and not outcome.problem:
                outcome.problem = f"It took over {TURN_SECONDS} s"
                hearth.call("POST", f"{path}/cancel")


def _empty(hearth: Connection) -> None:
    for schedule in hearth.items("/v1/schedules"):
        hearth.call("DELETE", f"/v1/schedules/{schedule['id']}")
    for session in hearth.items("/v1/agent/sessions"):
        hearth.call("DELETE", route_of(session["session_id"]))
    while memories := hearth.items("/v1/memory", limit=1):
        hearth.call("DELETE", f"/v1/memory/{memories[0]['id']}")


def _wait_for_indexes(hearth: Connection, notes: set[str]) -> None:
    deadline = time.monotonic() + INDEX_SECONDS
    while True:
        listed = {note["path"] for note in hearth.items("/v1/kb/notes", limit=1000)}
        states = [hearth.call("GET", f"/v1/{service}/status") for service in ("kb", "memory")]
        if listed == notes and not any(state["pending"] for state in states):
            return
        if time.monotonic() > deadline:
            problems = " ".join(state["problem"] or "" for state in states)
            raise UnavailableError(f"A case's notes and memories were not indexed in time. {problems}")
        time.sleep(POLL_SECONDS)
