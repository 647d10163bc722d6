"""What `hearth ask` and the terminal client do and say alike."""

from base64 import b64encode
from pathlib import Path

from hearth_cli.chat_options import ChatOptions
from hearth_cli.connection import Connection, Json
from hearth_common.errors import InvalidError, NotFoundError

MAX_ATTACHED_BYTES = 20 * 2**20  # in Base64, within the 32 MB of a request
PATHS_NAMED = 5
UNFINISHED = {
    "length": "The reply was cut off, because the model's window is full. Ask it to go on.",
    "cancelled": "The turn was stopped.",
    "max_iterations": "The model kept calling tools and gave no answer. Ask in other words.",
    "no_progress": "The model kept repeating a call and gave no answer. Ask in other words.",
    "plan_stopped": "The plan stopped before its end.",
}
STEP_MARKS = {"pending": "○", "in_progress": "◐", "done": "●", "failed": "✗", "cancelled": "–"}
ANSWERS: dict[str, Json] = {
    "y": {"allow": True},
    "n": {"allow": False},
    "s": {"allow": True, "scope": "session"},
    "a": {"allow": True, "scope": "always"},
    "t": {"allow": True, "scope": "session", "covers": "tool"},
    "e": {"allow": True, "scope": "session", "covers": "all"},
    "d": {"allow": False, "scope": "always"},
}
CORRECTION_LABEL = "Warning from Hearth:"
DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}


def open_chat(hearth: Connection, options: ChatOptions) -> str:
    if options.session:
        return options.session
    if not options.resume:
        return str(hearth.call("POST", "/v1/agent/session", options.new_session())["session_id"])
    for each in hearth.items(
        "/v1/agent/sessions", working_dir=options.directory or "", empty=False, runs=False, limit=1
    ):
        return str(each["session_id"])
    raise NotFoundError(f"There is no chat to resume in {options.directory or 'the workspace'}.")


def step_line(step: Json) -> str:
    remarks = "".join(f" · {each}" for each in (step["specialist"], step["details"]) if each)
    return f"{STEP_MARKS[step['status']]} {step['text']}{remarks}"


def inbox_line(item: Json) -> str:
    if item["kind"] == "reminder":
        return f"Reminder: {item['title']}"
    advice = f" for a permission. To answer: hearth --session {item['session_id']}" * (
        item["status"] == "waiting"
    )
    return f"{item['title']} ({item['status']}{advice})"


def read_files(files: list[Path]) -> list[tuple[str, bytes]]:
    """No more of each than it takes to know that it is too large."""
    contents = []
    for file in files:
        with file.open("rb") as stream:
            contents.append((file.name, stream.read(MAX_ATTACHED_BYTES + 1)))
    return contents


def attachments_of(files: list[tuple[str, bytes]]) -> list[Json]:
    if sum(len(content) for _, content in files) > MAX_ATTACHED_BYTES:
        raise InvalidError(f"A message takes up to {MAX_ATTACHED_BYTES >> 20} MB of files.")
    return [{"name": name, "data": b64encode(content).decode()} for name, content in files]


def keys_for(request: Json) -> str:
    return (
        f"[y] yes  [n] no  [t] any {request['tool']} in this chat  [e] everything in this chat\n"
        f"[d] never  [s] in this chat, or [a] always, for: {', '.join(request['subjects'])}"
    )


def source_line(source: Json) -> str:
    if source["kind"] == "memory":
        return f"Recalled: {source['text']}"
    return f"Source: {source['path']} > {source['heading']}"


def changed_line(event: Json) -> str:
    return f"Changed {', '.join(event['paths'][:PATHS_NAMED])}{' and more' * (event['total'] > PATHS_NAMED)}."


def compaction_line(event: Json) -> str:
    if event["turns"]:
        return "The model now has a summary of the older messages."
    return "This turn's earlier outputs were shortened to fit the model's window."
