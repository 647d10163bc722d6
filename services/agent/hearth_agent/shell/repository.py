"""What git needs of the sandbox. Each question only reads, and starts nothing that a repository names."""

import os
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

SECONDS = 10
STATUS_TIMEOUT_SECONDS = 1  # a message waits for it


@dataclass(frozen=True)
class GitState:
    branch: str
    changed_paths: list[str]
    last_commit: str
    """Its author, date and subject. Empty before the first commit."""


@dataclass(frozen=True)
class Repository:
    top: Path
    git_folders: list[Path]
    """They are outside the working directory if that is a subfolder or a linked worktree."""
    tracked: set[Path]


def repository_of(root: Path, secrets: list[str]) -> Repository | None:
    """`tracked` holds only `secrets`. Git fails if those are hidden, and its history has them anyway."""
    places = _git(root, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir").splitlines()
    if len(places) != 3:
        return None
    top, *folders = ((root / each).resolve() for each in places)
    tracked = _git(root, "ls-files", "-z").split("\0") if secrets else []
    return Repository(top, folders, {root / name for name in tracked} & set(map(Path, secrets)))


def read_git_state(root: Path) -> GitState | None:
    """Return None outside a repository. Its filters are unset, since `git status` would run them."""
    overrides = {"GIT_OPTIONAL_LOCKS": "0"}
    keys = _git(root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.").split("\0")[:-1]
    for index, key in enumerate(keys):
        overrides |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": ""}
    overrides["GIT_CONFIG_COUNT"] = str(len(keys))
    arguments = ["status", "--porcelain", "-z", "--branch", "--no-renames", "--ignore-submodules", "."]
    header, *entries = _git(
        root, *arguments, overrides=overrides, timeout_seconds=STATUS_TIMEOUT_SECONDS
    ).split("\0")
    if not header:
        return None
    log_arguments = ["log", "-1", "--no-show-signature", "--format=%an, %as: %s"]
    last_commit = _git(root, *log_arguments, timeout_seconds=STATUS_TIMEOUT_SECONDS).strip()
    branch, last_commit, *paths = (
        os.fsencode(text).decode(errors="replace")
        for text in (header[3:], last_commit, *(entry[3:] for entry in entries if entry))
    )
    return GitState(branch, paths, last_commit)


def _git(
    root: Path, *words: str, overrides: dict[str, str] | None = None, timeout_seconds: float = SECONDS
) -> str:
    with suppress(OSError, subprocess.SubprocessError):
        command = ["git", "-c", "core.fsmonitor=false", *words]
        return os.fsdecode(
            subprocess.run(
                command,
                cwd=root,
                env=os.environ | (overrides or {}),
                capture_output=True,
                check=True,
                timeout=timeout_seconds,
            ).stdout
        )
    return ""
