"""NL2Bash: a request passes if its output and the resulting tree equal those of either reference command."""

import asyncio
import json
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.report import show
from bench.tool_calls.agents import AgentRun, Json, run_hearth, run_plain_loop
from bench.tool_calls.file_tree import Snapshot, create_tree, map_paths, take_snapshot
from bench.tool_calls.results import Options, compare_agents, format_share
from hearth_agent.shell.processes import Process
from hearth_agent.shell.sandbox import Sandbox, confinement
from hearth_agent.workspace.boundaries import Boundaries, Workspace
from hearth_agent.workspace.snapshots import survey
from hearth_cli.evaluation.trial import is_allowed
from hearth_common.settings import load_settings
from tests.support.hearth import Hearth

COMMAND_TIMEOUT_SECONDS = 20
MAX_OUTPUT_CHARACTERS = 2000  # Hearth paginates long outputs, so those cannot be compared.
BASH_FUNCTION = {
    "name": "bash",
    "description": "Run a shell command in the working directory.",
    "parameters": {"type": "object", "required": ["command"], "properties": {"command": {"type": "string"}}},
}

_SANDBOX = Sandbox()
_SHELL = shutil.which("bash") or "bash"  # As the bash tool starts it, since its path appears in warnings.
# `df` changes with other programs' writes. The other commands address other hosts or users.
_EXCLUDED_COMMAND = re.compile(r"\b(df|curl|wget|ping|dig|nslookup|host|wall)\b")


@dataclass(frozen=True)
class Reference:
    output: str
    tree: Snapshot


@dataclass(frozen=True)
class Sample:
    request: str
    references: list[Reference]


def run_part(part: str, hearth: Hearth, options: Options) -> None:
    if _SANDBOX.program is None:
        raise SystemExit(f"{part} runs model-written commands, and needs bubblewrap or sandbox-exec.")
    entries = json.loads((options.data_directory / "nl2bash.json").read_bytes())
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        workspace = Boundaries(load_settings(**hearth.settings)).workspace(
            str(Path(directory, "work").resolve())
        )
        samples = {
            entry["query"]: Sample(map_paths(entry["query"]), references)
            for entry in entries
            if (references := _run_references(entry, workspace))
        }
        show(f"{part}: usable requests", format_share(len(samples), len(entries)))
        compare_agents(
            part, samples, lambda agent, sample: _run_sample(hearth, workspace, agent, sample), options
        )


def _run_references(entry: Json, workspace: Workspace) -> list[Reference]:
    """Return the usable results of both reference commands, or an empty list if either command fails.

    A result is usable if it is reproducible, and has a short output or changes the tree.
    """
    commands = [map_paths(entry[key]) for key in ("gold", "gold2")]
    if any(map(_EXCLUDED_COMMAND.search, commands)):
        return []
    references = []
    for command in commands:
        results = []
        for _ in range(2):
            create_tree(workspace.root)
            initial_tree = take_snapshot(workspace.root)
            output, exit_code = asyncio.run(_run_command(command, workspace))
            if exit_code != 0:
                return []
            results.append(Reference(_normalize_output(output, workspace), take_snapshot(workspace.root)))
        has_effect = results[0] != Reference("", initial_tree)
        if has_effect and results[0] == results[1] and len(output) <= MAX_OUTPUT_CHARACTERS:
            references.append(results[0])
    return references


def _run_sample(hearth: Hearth, workspace: Workspace, agent: str, sample: Sample) -> tuple[AgentRun, bool]:
    def execute_call(name: str, arguments: Json) -> str:
        if name != "bash" or not isinstance(arguments.get("command"), str):
            return "The only tool is bash, with the string parameter command."
        output, exit_code = asyncio.run(_run_command(arguments["command"], workspace))
        return output[-MAX_OUTPUT_CHARACTERS:] + ("" if exit_code == 0 else f"\n[Exit code {exit_code}.]")

    create_tree(workspace.root)
    if agent == "hearth":
        run = run_hearth(hearth, sample.request, is_allowed, workspace.root)
    else:
        run = run_plain_loop(hearth, sample.request, [BASH_FUNCTION], execute_call)
    tree = take_snapshot(workspace.root)
    return run, any(
        tree == reference.tree and _has_output(run, reference.output, workspace)
        for reference in sample.references
    )


def _has_output(run: AgentRun, expected: str, workspace: Workspace) -> bool:
    """Return whether a tool output equals `expected`, or the reply after a tool call quotes it."""
    outputs = [_normalize_output(output, workspace) for output in run.outputs]
    if not expected or expected in outputs:
        return True
    reply = _normalize_output(run.reply, workspace)
    return bool(outputs and re.search(rf"(?<![\w.]){re.escape(expected)}(?!\.?\w)", reply))


def _normalize_output(output: str, workspace: Workspace) -> str:
    """Collapse whitespace, and write paths relative to the working directory."""
    return " ".join(word.removeprefix("./") for word in output.replace(f"{workspace.root}/", "").split())


async def _run_command(command: str, workspace: Workspace) -> tuple[str, int | None]:
    """Run `command` in Hearth's sandbox without network, and return its output and exit code."""
    sandbox_arguments = _SANDBOX.around(confinement(workspace, survey(workspace), network=False, git=False))
    process = await Process.start([*sandbox_arguments, _SHELL, "-c", command], workspace.root, terminal=False)
    try:
        await asyncio.wait([process.ended], timeout=COMMAND_TIMEOUT_SECONDS)
    finally:
        await process.stop()
    return process.text(), process.exit_code
