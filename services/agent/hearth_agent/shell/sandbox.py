"""Confines a command: it writes only in the working directory, sees no secrets, and has no network."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hearth_agent.shell.repository import repository_of
from hearth_agent.workspace.boundaries import Access, Workspace
from hearth_agent.workspace.snapshots import Survey
from hearth_common.errors import InvalidError
from hearth_common.tasks import in_thread
from hearth_common.wire.doctor import Finding

NO_SANDBOX = "There is no sandbox here, so the command can reach all of your files and the network."
MAX_ZONES = 2000  # bubblewrap takes 9,000 arguments

# The private /run hides the sockets of Docker, D-Bus and the like. A read-only mount would not.
_BUBBLEWRAP = "--ro-bind / / --dev /dev --proc /proc --tmpfs /tmp --tmpfs /run --unshare-all --cap-drop ALL"
_SECRET_VARIABLE = re.compile(
    r"^HEARTH_|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|(_|API)KEY$|_PWD$|_KEY_ID$", re.IGNORECASE
)
_PASSWORD_IN_ADDRESS = re.compile(r"://[^/@\s]*:[^/@\s]+@")
_NO_PROMPTS = {"PAGER": "cat", "GIT_PAGER": "cat", "GIT_TERMINAL_PROMPT": "0", "GIT_EDITOR": "true"}


@dataclass(frozen=True)
class Confinement:
    root: Path
    zones: dict[Path, Access]
    """Outermost first."""
    network: bool


def confinement(workspace: Workspace, found: Survey, *, network: bool, git: bool) -> Confinement:
    """An undo does not cover `.git`, so only a command that runs git may write there."""
    if len(found.secrets) + len(found.repositories) > MAX_ZONES:
        raise InvalidError(
            f"There are over {MAX_ZONES:,} secret files and repositories here. Work in a smaller folder."
        )
    root, known = workspace.root, workspace.boundaries.zones
    inside = [path for path in known if workspace.holds(path) and os.path.exists(path)]
    # A mount point cannot be renamed, which would take what it holds out from under its guard.
    zones: dict[Path, Access] = {
        folder: "open"
        for path in inside
        for folder in path.parents
        if workspace.holds(folder) and workspace.boundaries.access(folder) == "open"
    }
    zones |= {
        path: "read" if access == "open" and path not in inside else access for path, access in known.items()
    }
    repositories = [Path(each) for each in found.repositories if not os.path.islink(each)]
    secrets = {Path(each) for each in found.secrets if not each.startswith("/dev/")}
    if git and (repository := repository_of(root, found.secrets)):
        zones.setdefault(repository.top, "read")
        repositories += [
            each for each in repository.git_folders if workspace.boundaries.access(each) == "open"
        ]
        secrets -= repository.tracked
    zones[root] = workspace.boundaries.access(root)
    for each in repositories:
        zones |= {each: "open", each / "hooks": "read"} if git and zones[root] == "open" else {each: "read"}
    zones |= dict.fromkeys(secrets, "hidden")
    there = sorted(path for path in zones if os.path.exists(path) and not os.path.islink(path))
    return Confinement(root, {path: zones[path] for path in there}, network)


def environment() -> dict[str, str]:
    kept = {
        name: value
        for name, value in os.environ.items()
        if not (_SECRET_VARIABLE.search(name) or _PASSWORD_IN_ADDRESS.search(value))
    }
    return kept | _NO_PROMPTS | {"TERM": "dumb", "NO_COLOR": "1", "PYTHONUNBUFFERED": "1"}


class Sandbox:
    @cached_property
    def program(self) -> str | None:
        """One that is installed may still not work, as in most containers. So it is tried."""
        mac = sys.platform == "darwin"
        if program := shutil.which("sandbox-exec" if mac else "bwrap"):
            options = ["-p", "(version 1)(allow default)"] if mac else _BUBBLEWRAP.split()
            if subprocess.run([program, *options, "true"], capture_output=True, check=False).returncode == 0:
                return program
        return None

    async def check(self) -> list[Finding]:
        if program := await in_thread(lambda: self.program):
            return [Finding(name="Sandbox", message=f"{program} works.")]
        fix = "On Linux, install bubblewrap and restart Hearth. It does not work in a container."
        return [Finding(name="Sandbox", message=f"Commands run with no sandbox. {fix}", level="warning")]

    def around(self, limits: Confinement) -> list[str]:
        """The words to put before a command."""
        if self.program is None:
            return []
        return [self.program, *(seatbelt if sys.platform == "darwin" else bubblewrap)(limits)]


def bubblewrap(limits: Confinement) -> list[str]:
    words = [*_BUBBLEWRAP.split(), "--die-with-parent", "--setenv", "TMPDIR", "/tmp"]
    words += ["--setenv", "XDG_CACHE_HOME", "/tmp/.cache", "--setenv", "npm_config_cache", "/tmp/.npm"]
    for needed in ("/run/current-system", os.path.realpath("/etc/resolv.conf")):
        words += ["--ro-bind-try", needed, needed]
    for path, access in limits.zones.items():
        if access != "hidden":
            words += ["--bind" if access == "open" else "--ro-bind", str(path), str(path)]
        else:
            words += ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", "/dev/null", str(path)]
    for path, access in limits.zones.items():
        if access == "hidden" and path.is_dir():  # or a write there would seem to work, and vanish
            words += ["--remount-ro", str(path)]
    return [*words, *(["--share-net"] if limits.network else []), "--chdir", str(limits.root), "--"]


def seatbelt(limits: Confinement) -> list[str]:
    """The last rule that matches decides. Paths are parameters, so that none can end the rule it is in."""
    rules = [
        "(version 1) (allow default) (deny file-write*) (deny appleevent-send) (deny lsopen)",
        '(allow file-write* (subpath "/dev") (subpath "/private/tmp") (subpath "/private/var/folders"))',
        "" if limits.network else "(deny network*)",
    ]
    forms: dict[Access, str] = {
        "hidden": "(deny file-read-data file-write* {0})",
        "read": "(allow file-read-data {0}) (deny file-write* {0})",
        "open": "(allow file-read-data file-write* {0})",
    }
    words = []
    for number, (path, access) in enumerate(limits.zones.items()):
        words += ["-D", f"P{number}={path}"]
        rules.append(forms[access].format(f'(subpath (param "P{number}"))'))
    return [*words, "-p", "\n".join(rules)]
