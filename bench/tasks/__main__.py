"""Cases of `hearth eval`: Hearth beside a plain tool-calling loop, and its plans beside its own loop."""

import argparse
import json
import secrets
import sys
import tempfile
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from statistics import median
from subprocess import DEVNULL, Popen

import httpx

from bench.report import heading, show
from bench.tasks.plain import FEW_TOOLS, MAX_ITERATIONS, NUM_CTX, plain
from hearth_cli.evaluation import cases, trial
from hearth_common.clients import SERVICES
from tests.support.hearth import HEARTH, Hearth, free_port, wait_for
from tests.support.real_ollama import LARGE, REFERENCE, SMALL, real_ollama

HELD_OUT = sorted(Path(__file__).parent.glob("*held_out.yaml"))
SETS = {file.stem: file for file in (*cases.SUITE.iterdir(), *HELD_OUT)}
# For each set: Hearth's way, and then its baselines.
COMPARED = {
    "everyday": ["hearth", "plain", "few"],
    "held_out": ["hearth", "plain", "few"],
    "requests": ["hearth", "few"],
    "requests_held_out": ["hearth", "few"],
    "several_steps": ["plans", "loop"],
}
STEADY = {"temperature": 0, "num_predict": 300}


def agents_of(settings: dict) -> dict[str, trial.Agent]:
    return {
        "hearth": partial(trial.answer, calls=MAX_ITERATIONS),
        "plain": partial(plain, settings, ()),
        "few": partial(plain, settings, FEW_TOOLS),
        "loop": partial(trial.answer, plan=False),
        "plans": partial(trial.answer, plan=True),
    }


@contextmanager
def separate_services(folder: Path, **settings):
    """So that the plain loop's tools can reach the vault and the memory as Hearth's do."""
    ports = {name: free_port() for name in SERVICES}
    addresses = " ".join(f"{name}=http://127.0.0.1:{port}" for name, port in ports.items())
    with (
        Hearth(folder, services=addresses, secret=secrets.token_hex(32), **settings) as hearth,
        ExitStack() as stack,
    ):
        for name, port in ports.items():
            variables = hearth.environment | {"HEARTH_PORT": str(port)}
            process = stack.enter_context(
                Popen([*HEARTH, "serve", name], env=variables, cwd=folder, stdin=DEVNULL)
            )
            stack.callback(process.terminate)
        hearth.start(["serve", "gateway"])
        wait_for(lambda: hearth.health() == "ok", 600)
        yield hearth


def report(hearth: Hearth, file: Path, agent: str, only: list[str], log_path: Path | None) -> None:
    connection = hearth.connection()
    attempts = []
    for case in cases.load([file], only):
        attempts.append(
            done := trial.attempt(
                case, connection, hearth.settings["vault"], agents_of(hearth.settings)[agent]
            )
        )
        if log_path:
            with log_path.open("a", encoding="utf-8") as log:
                print(json.dumps({"agent": agent, **done.model_dump()}, ensure_ascii=False), file=log)
        if done.faults and file not in HELD_OUT:  # so that nothing can be tuned to those
            print(
                agent,
                case.name,
                done.faults,
                done.calls,
                repr(done.reply[:300]),
                sep="\n    ",
                file=sys.stderr,
            )
    failed, seconds = sum(bool(each.faults) for each in attempts), median(each.seconds for each in attempts)
    show(agent, f"{failed} of {len(attempts)} failed, median {seconds:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.tasks", description=__doc__)
    parser.add_argument("--sets", nargs="+", default=list(COMPARED), help="or paths of other such files")
    parser.add_argument("--agents", nargs="+", choices=agents_of({}))
    parser.add_argument("--cases", nargs="+", default=[], help="their names or kinds")
    parser.add_argument("--model", default=LARGE, choices=[SMALL, LARGE, REFERENCE])
    parser.add_argument("--ollama-url", help="of a running Ollama that has the model")
    parser.add_argument("--log", type=Path, help="a JSONL file to which each attempt is appended")
    options = parser.parse_args()
    model = f"{options.model}-tasks"
    server = nullcontext(options.ollama_url) if options.ollama_url else real_ollama([options.model])
    with tempfile.TemporaryDirectory() as scratch, server as url:
        variant = {"model": model, "from": options.model, "parameters": STEADY, "stream": False}
        httpx.post(f"{url}/api/create", json=variant, trust_env=False).raise_for_status()
        (vault := Path(scratch, "vault")).mkdir()
        settings = {"ollama_url": url, "chat_model": model, "num_ctx": NUM_CTX, "index_note": False}
        # Background jobs cannot see the plain loop's calls, and would evict its KV cache.
        settings["quiet_seconds"] = 3600
        with separate_services(Path(scratch), vault=vault, **settings) as hearth:
            for name in options.sets:
                heading(f"Tasks: {name}, on {options.model}")
                for agent in options.agents or COMPARED.get(name, ["hearth"]):
                    report(hearth, SETS.get(name, Path(name)), agent, options.cases, options.log)


main()
