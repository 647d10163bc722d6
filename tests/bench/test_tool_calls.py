"""The tool-calling benchmark, on the scripted Ollama and a few model-written samples."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

from bench.tool_calls.bfcl_scoring import matches_answer
from hearth_agent.shell.sandbox import Sandbox
from tests.support.hearth import CHECKOUT
from tests.support.notes import write
from tests.support.scripted_ollama import ScriptedOllama, calls, says

FUNCTION = {
    "name": "ride.book",
    "description": "Book a ride.",
    "parameters": {"type": "dict", "required": ["city"], "properties": {"city": {"type": "string"}}},
}
# For each request: the call that the scripted model makes.
MODEL_CALLS = {
    "A ride in Oslo": ("ride.book", {"city": "oslo"}),
    "A ride in Rome": ("ride.book", {"city": "Paris"}),
    "A poem about Rome": ("ride.book", {"city": "Rome"}),
    "first line of testbed/hello.php": ("bash", {"command": "head -n 1 ./testbed/hello.php"}),
    "last line of testbed/hello.php": ("bash", {"command": "head -n 1 testbed/hello.php"}),
    "delete the logs": ("bash", {"command": "rm system/folder1/app.log"}),
    "delete the core dump": ("bash", {"command": "rm system/core system/a.out"}),
}


def respond(request: dict[str, Any]) -> list[Any]:
    last_message = request["messages"][-1]
    is_plain_loop = request["messages"][0]["role"] == "user"
    for text, (name, arguments) in MODEL_CALLS.items():
        if last_message["role"] == "user" and text in last_message["content"]:
            return calls(name if is_plain_loop or name == "bash" else f"mcp__api__{name}", **arguments)
    return says("Here it is.")


def run_benchmark(directory: Path, ollama: ScriptedOllama, *parts: str) -> tuple[str, list[dict[str, Any]]]:
    """Return the printed table and the log entries."""
    ollama.responders["test:1b-tool-calls"] = respond
    log_path = directory / "log.jsonl"
    command = [sys.executable, "-m", "bench.tool_calls", directory, "--log", log_path, "--parts", *parts]
    command += ["--ollama-url", ollama.url, "--model", "test:1b", "--embed-model", "ollama:embed"]
    result = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout, [json.loads(line) for line in log_path.read_bytes().splitlines()]


def get_verdicts(entries: list[dict[str, Any]], agent: str) -> dict[str, bool]:
    return {entry["sample"]: entry["passed"] for entry in entries if entry["agent"] == agent}


def test_bfcl_scores_the_calls_of_both_agents(tmp_path: Path, ollama: ScriptedOllama) -> None:
    def format_samples(*texts: str) -> str:
        return "\n".join(
            json.dumps(
                {"id": text, "question": [[{"role": "user", "content": text}]], "function": [FUNCTION]}
            )
            for text in texts
        )

    answers = [
        {"id": f"A ride in {city}", "ground_truth": [{"ride.book": {"city": [city]}}]}
        for city in ("Oslo", "Rome")
    ]
    files = {
        "live_simple.jsonl": format_samples("A ride in Oslo", "A ride in Rome"),
        "live_simple.answers.jsonl": "\n".join(map(json.dumps, answers)),
        "live_irrelevance.jsonl": format_samples("A poem about Rome", "A joke"),
    }
    write(tmp_path / "bfcl", files)
    table, entries = run_benchmark(tmp_path, ollama, "live_simple", "live_irrelevance")
    expected = {"A ride in Oslo": True, "A ride in Rome": False, "A poem about Rome": False, "A joke": True}
    assert get_verdicts(entries, "hearth") == get_verdicts(entries, "plain") == expected
    assert table.count("1 of 2 (50%)") == 4


@pytest.mark.skipif(Sandbox().program is None, reason="The benchmark requires a sandbox.")
def test_nl2bash_compares_output_and_tree(tmp_path: Path, ollama: ScriptedOllama) -> None:
    references = {
        "first line of /testbed/hello.php": ("nl /testbed/hello.php", "sed -n 1p /testbed/hello.php"),
        "last line of /testbed/hello.php": ("tail -n 1 /testbed/hello.php",) * 2,
        "delete the logs": ("find /system -name '*.log' -delete",) * 2,
        "delete the core dump": ("rm /system/core",) * 2,
        "one reference fails": ("ls", "cat missing"),
        "no effect": ("true",) * 2,
        "not reproducible": ("date +%N",) * 2,
    }
    samples = [{"query": query, "gold": gold, "gold2": gold2} for query, (gold, gold2) in references.items()]
    write(tmp_path, {"nl2bash.json": json.dumps(samples)})
    table, entries = run_benchmark(tmp_path, ollama, "nl2bash")
    expected = dict(zip(references, [True, False, True, False], strict=False))
    assert get_verdicts(entries, "hearth") == get_verdicts(entries, "plain") == expected
    assert "usable requests | 4 of 7" in table


def test_intents_counts_utterances_that_bypass_the_model(tmp_path: Path, ollama: ScriptedOllama) -> None:
    write(tmp_path, {"intents/test.tsv": "time\twhat time is it\njoke\ttell a joke\nalarm\tset an alarm\n"})
    table, entries = run_benchmark(tmp_path, ollama, "intents")
    assert "other utterances that bypass the model | 1 of 2" in table
    assert [entry["sample"] for entry in entries if entry["group"] == "test reminder"] == ["set an alarm"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"city": "new york ny", "options": {"seats": 1.0}}, True),
        ({"city": "New York, NY"}, True),
        ({"options": {"seats": 1}}, False),
        ({"city": "New York, NY", "options": {"seats": True}}, False),
        ({"city": "New York, NY", "options": {"seats": "1"}}, False),
        ({"city": "New York, NY", "extra": 1}, False),
    ],
)
def test_bfcl_answer_accepts_only_listed_values(arguments: dict[str, Any], expected: bool) -> None:
    answer = {"book": {"city": ["New York, NY"], "options": ["", {"seats": [1]}]}}
    assert matches_answer({"name": "book", "arguments": arguments}, answer) == expected
