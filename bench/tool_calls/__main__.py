"""Tool calling on public data: Hearth, over HTTP, beside a plain loop that posts directly to Ollama."""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import httpx

from bench.report import heading
from bench.tool_calls import bfcl, intents, nl2bash
from bench.tool_calls.agents import NUM_CTX
from bench.tool_calls.results import Options
from tests.support.hearth import Hearth
from tests.support.real_ollama import LARGE, REFERENCE, SMALL, real_ollama
from tests.support.scripted_ollama import Model, ScriptedOllama, says

MODEL_PARTS = {"live_simple": bfcl.run_part, "live_irrelevance": bfcl.run_part, "nl2bash": nl2bash.run_part}
PARTS = [*MODEL_PARTS, "intents"]
AGENTS = ["hearth", "plain"]
MODEL_PARAMETERS = {"temperature": 0, "num_predict": 300}
SCRIPTED_MODEL = "scripted:3b"
STARTUP_TIMEOUT_SECONDS = 600  # The first start downloads the embedder.


@contextmanager
def start_hearth(arguments: argparse.Namespace, ollama_url: str, model: str) -> Iterator[Hearth]:
    settings = {name: value for name in ("embed_model", "turn_policy") if (value := getattr(arguments, name))}
    settings |= {"ollama_url": ollama_url, "chat_model": model, "num_ctx": NUM_CTX, "index_note": False}
    with tempfile.TemporaryDirectory() as directory:
        (vault := Path(directory, "vault")).mkdir()
        with Hearth(Path(directory), vault=vault, **settings) as hearth:
            hearth.start(seconds=STARTUP_TIMEOUT_SECONDS).settle(STARTUP_TIMEOUT_SECONDS)
            yield hearth


def run_model_parts(parts: list[str], arguments: argparse.Namespace, options: Options) -> None:
    model = f"{arguments.model}-tool-calls"
    with nullcontext(arguments.ollama_url) if arguments.ollama_url else real_ollama([arguments.model]) as url:
        variant = {"model": model, "from": arguments.model, "parameters": MODEL_PARAMETERS, "stream": False}
        httpx.post(f"{url}/api/create", json=variant, timeout=60, trust_env=False).raise_for_status()
        with start_hearth(arguments, url, model) as hearth:
            heading(f"Tool calls, on {arguments.model}")
            for part in parts:
                MODEL_PARTS[part](part, hearth, options)


def run_intents(arguments: argparse.Namespace, options: Options) -> None:
    with ScriptedOllama() as ollama:
        ollama.models[SCRIPTED_MODEL] = Model(parameter_count=3 * 10**9)
        ollama.responders[SCRIPTED_MODEL] = lambda _: says("I see.")
        with start_hearth(arguments, ollama.url, SCRIPTED_MODEL) as hearth:
            heading("Routing, on a scripted model")
            intents.run_part(hearth, ollama, options)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.tool_calls", description=__doc__)
    parser.add_argument("data", type=Path, help="a directory with bfcl/, intents/ and nl2bash.json")
    parser.add_argument("--parts", nargs="+", default=PARTS, choices=PARTS)
    parser.add_argument("--agents", nargs="+", default=AGENTS, choices=AGENTS)
    parser.add_argument(
        "--sample", type=int, metavar="N", help="samples per part, or per group of utterances"
    )
    parser.add_argument("--model", default=REFERENCE)
    parser.add_argument("--ollama-url", help="of a running Ollama that has the model")
    parser.add_argument("--embed-model", help="the value of HEARTH_EMBED_MODEL")
    parser.add_argument("--turn-policy", help="the value of HEARTH_TURN_POLICY")
    parser.add_argument("--log", type=Path, help="a JSONL file to which each run is appended")
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a directory")
    if arguments.sample is not None and arguments.sample < 1:
        parser.error("--sample must be at least 1")
    if not arguments.ollama_url and arguments.model not in (SMALL, LARGE, REFERENCE):
        parser.error(f"--model {arguments.model} requires --ollama-url")
    options = Options(arguments.data, arguments.agents, arguments.sample, arguments.log)
    if parts := [part for part in arguments.parts if part in MODEL_PARTS]:
        run_model_parts(parts, arguments, options)
    if "intents" in arguments.parts:
        run_intents(arguments, options)


main()
