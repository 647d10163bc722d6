"""Starts and stops a Hearth that outlives the command."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping

from hearth_cli.entrance import entrance, running_at, write_private
from hearth_common.errors import UnavailableError
from hearth_common.place import Place, in_env_file

LOG = "hearth.log"
PATIENCE_SECONDS = 60
POLL_SECONDS = 0.05
UNATTENDED = (sys.executable, "-P", "-m", "hearth_cli", "up", "--no-browser", "--no-link")
"""Its output goes to a log, where a sign-in link must not."""

# Windows ignores `start_new_session`. With a hidden console of its own, it outlives the terminal.
_OWN_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def start(place: Place) -> tuple[str, str]:
    """It runs in its data folder. A project's `.env` may be a stranger's, and could have Hearth run code."""
    if in_env_file():
        raise UnavailableError(
            "No Hearth is running, and this folder's .env has HEARTH_ settings. "
            "If they are yours, run `hearth up` here first."
        )
    return spawn(place, os.environ)


def spawn(place: Place, variables: Mapping[str, str]) -> tuple[str, str]:
    """Returns its address and token."""
    place.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_private(log := place.home / LOG, "")
    with log.open("ab") as output:
        process = subprocess.Popen(
            UNATTENDED,
            cwd=place.home,
            env={**variables, "HEARTH_HOME": str(place.home)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            creationflags=_OWN_CONSOLE,
        )
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        has_ended = process.poll() is not None  # perhaps because another terminal was quicker
        if found := entrance(place):
            return found
        if has_ended:
            break
        time.sleep(POLL_SECONDS)
    last_words = log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
    raise UnavailableError(f"Hearth did not start. {last_words.removeprefix('hearth: ')} Its log is {log}.")


def stop(place: Place) -> None:
    if not running_at(place):
        raise UnavailableError(
            f"No Hearth is running on {place.home}. For compose, use `docker compose down`."
        )
    pid = int((place.home / "pid").read_text(encoding="utf-8"))
    if sys.platform == "win32":  # it has no signal to ask with, and the Ollama that Hearth started would stay
        subprocess.run(["taskkill", "/pid", str(pid), "/t", "/f"], capture_output=True, check=False)
    else:
        os.kill(pid, signal.SIGTERM)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while running_at(place):
        if time.monotonic() > deadline:
            raise UnavailableError(f"Hearth has not stopped in {PATIENCE_SECONDS} seconds.")
        time.sleep(POLL_SECONDS)
