"""`hearth service`: has systemd or launchd run `hearth up` whenever the owner is logged in."""

import os
import plistlib
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import platformdirs
import typer

from hearth_cli.background import LOG, UNATTENDED
from hearth_cli.entrance import running_at, write_private
from hearth_cli.plain import aside
from hearth_common.errors import ConflictError, InvalidError, UnavailableError
from hearth_common.place import PREFIX, in_env_file
from hearth_common.settings import Settings, load_settings

UNIT, LABEL = "hearth.service", "local.hearth"
RESTART_SECONDS = 10
INHERITED = ("PATH", "HF_HOME", "OLLAMA_MODELS")

app = typer.Typer(rich_markup_mode=None)


@dataclass(frozen=True)
class Job:
    command: list[str]
    folder: Path
    variables: dict[str, str]
    log: Path


class Systemd:
    def __init__(self) -> None:
        self.file = platformdirs.user_config_path("systemd") / "user" / UNIT

    def describe(self, job: Job) -> str:
        lines = [
            "[Unit]",
            "Description=Hearth",
            "[Service]",
            f"ExecStart={' '.join(map(_quoted, job.command)).replace('$', '$$')}",
            f"WorkingDirectory={job.folder}".replace("%", "%%"),
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in job.variables.items()),
            "Restart=on-failure",
            f"RestartSec={RESTART_SECONDS}",
            "KillMode=mixed",  # Hearth ends its own children, once it has closed its turns
            "[Install]",
            "WantedBy=default.target",
        ]
        return "".join(f"{line}\n" for line in lines)

    def start(self) -> None:
        for arguments in (["daemon-reload"], ["enable", UNIT], ["restart", UNIT]):
            _run("systemctl", "--user", *arguments)

    def stop(self) -> None:
        _run("systemctl", "--user", "disable", "--now", UNIT)


class Launchd:
    def __init__(self, user: int) -> None:
        self.file = Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"
        self._domain = f"gui/{user}"

    def describe(self, job: Job) -> str:
        agent = {
            "Label": LABEL,
            "ProgramArguments": job.command,
            "WorkingDirectory": str(job.folder),
            "EnvironmentVariables": job.variables,
            "StandardOutPath": str(job.log),
            "StandardErrorPath": str(job.log),
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ThrottleInterval": RESTART_SECONDS,
            "ProcessType": "Interactive",  # or macOS would hold back its processor time
        }
        return plistlib.dumps(agent).decode()

    def start(self) -> None:
        self.stop()
        _run("launchctl", "bootstrap", self._domain, str(self.file))

    def stop(self) -> None:
        """It fails for a job that is not loaded, which is as good."""
        subprocess.run(["launchctl", "bootout", f"{self._domain}/{LABEL}"], capture_output=True, check=False)


@app.command()
def install(
    show: Annotated[bool, typer.Option("--print", help="Print the file, and install nothing.")] = False,
) -> None:
    """Start Hearth now and at each login, with this folder's .env and this shell's settings."""
    settings, manager = load_settings(), _manager()
    description = manager.describe(_job(settings))
    if show:
        print(description, end="")
        return
    if running_at(settings.place) and not manager.file.exists():
        raise ConflictError("Hearth is running. Stop it first, with `hearth stop`.")
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    manager.file.parent.mkdir(parents=True, exist_ok=True)
    write_private(manager.file, description)
    try:
        manager.start()
    except UnavailableError:
        manager.file.unlink()
        raise
    aside(f"Installed {manager.file}. Hearth is starting; `hearth open` signs you in.")


@app.command()
def uninstall() -> None:
    """Stop that Hearth, and start it no more. Its data stays."""
    manager = _manager()
    if not manager.file.exists():
        raise InvalidError(f"No service is installed: there is no {manager.file}.")
    manager.stop()
    manager.file.unlink()
    aside(f"Removed {manager.file}.")


def _manager() -> Systemd | Launchd:
    if sys.platform == "win32":
        raise InvalidError("On Windows, have Task Scheduler run `hearth up --no-browser --no-link` at logon.")
    return Launchd(os.getuid()) if sys.platform == "darwin" else Systemd()


def _job(settings: Settings) -> Job:
    variables = {
        name: value
        for name, value in sorted(os.environ.items())
        if name.upper().startswith(PREFIX) or name in INHERITED
    }
    variables[f"{PREFIX}HOME"] = str(settings.home)
    for name, value in settings:  # a relative one would mean another folder there
        if isinstance(value, Path) and (variable := f"{PREFIX}{name.upper()}") in variables:
            variables[variable] = str(value)
    command = list(UNATTENDED)
    if (own_ollama := Path(sys.prefix).parent / ".tools" / "ollama").is_dir():  # from `make run`
        command += ["--install-ollama", str(own_ollama)]
    return Job(command, Path.cwd() if in_env_file() else settings.home, variables, settings.home / LOG)


def _quoted(word: str) -> str:
    escaped = word.translate({ord("\\"): "\\\\", ord('"'): '\\"', ord("\n"): "\\n", ord("%"): "%%"})
    return f'"{escaped}"'


def _run(*command: str) -> None:
    try:
        subprocess.run(command, capture_output=True, text=True, check=True)
    except FileNotFoundError as error:
        raise UnavailableError(f"This machine has no {command[0]}. Run `hearth up` instead.") from error
    except subprocess.CalledProcessError as error:
        raise UnavailableError(f"`{' '.join(command)}` failed: {error.stderr.strip()}") from error
