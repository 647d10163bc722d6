"""BFCL: `live_simple` passes if the first call matches the answer, `live_irrelevance` if there is no call."""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from bench.tool_calls import recording_server
from bench.tool_calls.agents import AgentRun, Json, run_hearth, run_plain_loop
from bench.tool_calls.bfcl_scoring import matches_answer
from bench.tool_calls.results import Options, compare_agents
from tests.support.hearth import Hearth, wait_for

SERVER_NAME = "api"

_JSON_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}


def run_part(part: str, hearth: Hearth, options: Options) -> None:
    directory = options.data_directory / "bfcl"
    samples = {sample["id"]: sample for sample in _read_jsonl(directory / f"{part}.jsonl")}
    if part == "live_simple":
        for answer in _read_jsonl(directory / f"{part}.answers.jsonl"):
            samples[answer["id"]] |= answer
    compare_agents(part, samples, partial(_run_sample, hearth), options)


def _run_sample(hearth: Hearth, agent: str, sample: Json) -> tuple[AgentRun, bool]:
    # Hearth's API takes only user messages, so both agents get a sample's messages joined into one.
    message = "\n\n".join(entry["content"] for turn in sample["question"] for entry in turn)
    functions = [item | {"parameters": _convert_schema(item["parameters"])} for item in sample["function"]]
    if agent == "hearth":
        run, calls = _run_with_server(hearth, message, functions)
    else:
        run = run_plain_loop(hearth, message, functions, lambda *_: recording_server.CALL_OUTPUT)
        calls = [call for call in run.calls if any(call["name"] == item["name"] for item in functions)]
    if "ground_truth" in sample:
        return run, bool(calls) and matches_answer(calls[0], sample["ground_truth"][0])
    return run, not calls and run.error is None


def _run_with_server(hearth: Hearth, message: str, functions: list[Json]) -> tuple[AgentRun, list[Json]]:
    """Return the run and the calls that the MCP server received. Every other permission is denied."""
    config_path = hearth.home / "mcp.json"
    with tempfile.TemporaryDirectory() as directory:
        functions_path, calls_path = Path(directory, "functions.json"), Path(directory, "calls.jsonl")
        functions_path.write_text(json.dumps(functions), encoding="utf-8")
        calls_path.touch()
        arguments = [recording_server.__file__, str(functions_path), str(calls_path)]
        config = {"mcpServers": {SERVER_NAME: {"command": sys.executable, "args": arguments}}}
        config_path.write_text(json.dumps(config), encoding="utf-8")
        try:
            wait_for(lambda: _is_server_ready(hearth), 60)
            run = run_hearth(hearth, message, lambda request: request["tool"].startswith("mcp__"))
        finally:
            config_path.unlink()
        return run, _read_jsonl(calls_path)


def _is_server_ready(hearth: Hearth) -> bool:
    (state,) = hearth.get("/v1/agent/mcp")["items"]
    if state["problem"]:
        raise RuntimeError(f"The recording MCP server failed: {state['problem']}")
    return bool(state["status"] == "ready")


def _convert_schema(schema: Json) -> Json:
    """Replace BFCL's Python type names with those of JSON Schema."""
    converted: dict[str, Any] = dict(schema)
    if "type" in schema:
        converted["type"] = _JSON_TYPES.get(schema["type"], schema["type"])
    if "items" in schema:
        converted["items"] = _convert_schema(schema["items"])
    if "properties" in schema:
        converted["properties"] = {
            name: _convert_schema(child) for name, child in schema["properties"].items()
        }
    return converted


def _read_jsonl(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
