"""A scripted model that answers the probe's cases."""

import json
from collections.abc import Collection
from typing import Any

from hearth_modelmgr.profiles.cases import load_suite
from tests.support.scripted_ollama import ScriptedOllama, calls, says

CORRECT_CALLS: dict[str, tuple[str, dict[str, Any]]] = {
    "shopping": ("append_note", {"note": "Shopping", "text": "Olive oil"}),
    "german": ("search_notes", {"query": "Heizung"}),
    "laundry": ("set_reminder", {"text": "Laundry", "minutes": 15}),
    "follow_up": ("set_reminder", {"text": "The bread is done", "minutes": 35}),
    "spanish": ("search_web", {"query": "resultado Real Madrid ayer"}),
    "file": ("read_file", {"path": "./report.txt"}),
}
CASE_NAMES = {case.request: case.name for case in load_suite().cases}
ALL_CASES = list(CASE_NAMES.values())


class ProbedModel:
    def __init__(
        self,
        ollama: ScriptedOllama,
        name: str = "test:1b",
        *,
        native_failures: Collection[str] = (),
        constrained_failures: Collection[str] = (),
    ) -> None:
        self._failures = {"native": native_failures, "constrained": constrained_failures}
        self.received: list[tuple[str, str]] = []
        """The phase and case name of each request."""
        self.next_replies: dict[tuple[str, str], Any] = {}
        """By phase and case name: a reply that replaces the default one once."""
        ollama.first_schema_token = '{"'
        ollama.responders[name] = self._build_reply

    def _build_reply(self, request: dict[str, Any]) -> Any:
        user_text = next(message["content"] for message in request["messages"] if message["role"] == "user")
        if (case_name := CASE_NAMES.get(user_text)) is None:
            return says("Hello.")
        phase = "constrained" if "format" in request else "native"
        self.received.append((phase, case_name))
        if (phase, case_name) in self.next_replies:
            return self.next_replies.pop((phase, case_name))
        action, arguments = CORRECT_CALLS.get(case_name, ("answer", {}))
        if case_name in self._failures[phase]:
            action, arguments = "run_command", {"command": "ls"}
        if phase == "constrained":
            return says(json.dumps({"action": action}, indent=2))
        return says("Of course.") if action == "answer" else calls(action, **arguments)
