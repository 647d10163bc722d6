"""Routing on a scripted Ollama: whether a message reaches the model, and with a reminder tool."""

import json
import re
from pathlib import Path

from bench.report import show
from bench.tool_calls.agents import Json, run_hearth
from bench.tool_calls.results import Options, format_share
from tests.support.hearth import Hearth
from tests.support.scripted_ollama import ScriptedOllama

REMINDER_INTENTS = {"reminder/set_reminder", "alarm/set_alarm", "reminder_update", "alarm"}

_REMINDER_TOOL = re.compile(r"(?<![a-z_])(set_reminder|schedule_task)\b")


def run_part(hearth: Hearth, ollama: ScriptedOllama, options: Options) -> None:
    def send_utterance(utterance: str, group: str) -> list[Json]:
        """Return the model requests that contain `utterance`."""
        ollama.chats.clear()
        run = run_hearth(hearth, utterance, is_allowed=lambda _: False)
        requests = [
            request
            for request in ollama.chats
            if any(
                message["role"] == "user" and utterance in message["content"]
                for message in request["messages"]
            )
        ]
        fields = {"reached_model": bool(requests), "has_reminder_tool": _has_reminder_tool(requests)}
        options.log_run(run, part="intents", group=group, sample=utterance, **fields)
        return requests

    for path in sorted((options.data_directory / "intents").glob("*.tsv")):
        reminders, others = (
            [
                send_utterance(utterance, f"{path.stem} {name}")
                for utterance in options.select_samples(utterances)
            ]
            for name, utterances in _read_utterances(path).items()
        )
        offered_count = sum(map(_has_reminder_tool, reminders))
        show(f"{path.stem}: reminder requests with the tool", format_share(offered_count, len(reminders)))
        for name, results in (("reminder requests", reminders), ("other utterances", others)):
            show(f"{path.stem}: {name} that bypass the model", format_share(results.count([]), len(results)))


def _has_reminder_tool(requests: list[Json]) -> bool:
    """The tool may be in the tool list, in the output schema or described in a message."""
    return any(_REMINDER_TOOL.search(json.dumps(request).replace("\\n", " ")) for request in requests)


def _read_utterances(path: Path) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {"reminder": [], "other": []}
    for line in path.read_text(encoding="utf-8").splitlines():
        intent, _, utterance = line.partition("\t")
        if path.stem.endswith(".ja"):  # xSID separates Japanese tokens with spaces.
            utterance = utterance.replace(" ", "")
        groups["reminder" if intent in REMINDER_INTENTS else "other"].append(utterance.strip())
    return groups
