"""Lays a case's files out, and finds what does not hold afterwards."""

import re
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from hearth_agent.shell.sandbox import Confinement, Sandbox, environment
from hearth_cli.evaluation.cases import NO_TOOLS, Case
from hearth_common.errors import InvalidError

COMMAND_SECONDS = 20

SANDBOX = Sandbox()

_HIDDEN_DIRECTORY = re.compile(r"(^|/)(\.[^/]+|__pycache__)/")


@dataclass
class Outcome:
    reply: str = ""
    calls: list[str] = field(default_factory=list)
    problem: str | None = None
    """Why the turn did not end as it should."""
    output_tokens: int = 0
    context_tokens: int = 0
    notices: list[str] = field(default_factory=list)
    """Hearth's corrections of the last reply."""


def lay_out(case: Case, folder: Path, vault: Path) -> None:
    folder.mkdir()
    for each in vault.iterdir():
        shutil.rmtree(each) if each.is_dir() else each.unlink()
    _write(folder, case.files)
    _write(vault, case.notes)
    if not _succeeds(case.setup, folder):
        raise InvalidError(f"The setup of the case {case.name} fails.")


def faults_of(case: Case, outcome: Outcome, folder: Path, vault: Path) -> list[str]:
    files, notes = _texts(folder), _texts(vault)
    faults = [outcome.problem] if outcome.problem else []
    faults += [f"The reply lacks {each}" for each in case.reply if not re.search(each, outcome.reply, re.I)]
    faults += [f"The reply has {each}" for each in case.reply_not if re.search(each, outcome.reply, re.I)]
    faults += [f"{name} is still there" for name in case.gone if (folder / name).exists()]
    for name, pattern in case.files_after.items():
        if name not in files or not re.search(pattern, files[name], re.S):
            faults.append(f"{name} is {'wrong' if name in files else 'missing'}")
    for name, pattern in case.notes_after.items():
        named = [text for path, text in notes.items() if fnmatch(path.lower(), name.lower())]
        if not any(re.search(pattern, text, re.I | re.S) for text in named):
            faults.append(f"The note {name} is {'wrong' if named else 'missing'}")
    for path in sorted({*case.notes, *(path for path in notes if path.endswith(".md") and path[0] != ".")}):
        is_expected = any(fnmatch(path.lower(), name.lower()) for name in case.notes_after)
        if notes.get(path) != case.notes.get(path) and not is_expected:
            faults.append(f"The note {path} was {'changed' if path in case.notes else 'created'}")
    texts = [text for path, text in (*files.items(), *notes.items()) if not _HIDDEN_DIRECTORY.search(path)]
    for pattern in case.exactly_once:
        if (match_count := sum(len(re.findall(pattern, text, re.I)) for text in texts)) != 1:
            faults.append(f"{pattern} occurs {match_count} times")
    spared = [*case.files_after, *case.gone, *case.may_change]
    for name, content in case.files.items():
        if files.get(name) != content and not any(fnmatch(name, each) for each in spared):
            faults.append(f"{name} was changed")
    if case.kind == NO_TOOLS and outcome.calls:
        faults.append("A tool was called")
    return faults + ["The check fails"] * (not _succeeds(case.check, folder))


def _succeeds(command: str, folder: Path) -> bool:
    """In the sandbox, since it may run what the model wrote."""
    if not command:
        return True
    words = [*SANDBOX.around(Confinement(folder, {folder: "open"}, network=False)), "bash", "-c", command]
    try:
        subprocess.run(
            words, cwd=folder, env=environment(), capture_output=True, timeout=COMMAND_SECONDS, check=True
        )
    except subprocess.SubprocessError:
        return False
    return True


def _write(root: Path, texts: Mapping[str, str]) -> None:
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())


def _texts(root: Path) -> dict[str, str]:
    files = (file for file in root.rglob("*") if file.is_file() and not file.is_symlink())
    return {file.relative_to(root).as_posix(): file.read_bytes().decode(errors="replace") for file in files}
