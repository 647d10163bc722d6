"""Starts Ollama on this machine when none runs, installing it first if that is allowed."""

import asyncio
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from hearth_common.errors import UnavailableError
from hearth_common.wire.modelmgr import Progress, Report
from hearth_modelmgr.ollama import Ollama, OllamaDownError

START_SECONDS = 60
STOP_SECONDS = 5
OFFICIAL_INSTALL = {
    "win32": "winget install Ollama.Ollama",
    "darwin": "brew install ollama",
}.get(sys.platform, "curl -fsSL https://ollama.com/install.sh | sh")


@dataclass
class OllamaHost:
    log_file: Path
    install_folder: Path | None = None
    _children: list[subprocess.Popen[bytes]] = field(default_factory=list)

    async def start(self, ollama: Ollama, report: Report) -> str:
        """Returns a sentence that says what was done."""
        program = self._find() or await self._install(report)
        report(Progress(step="Starting Ollama"))
        address = urlsplit(ollama.url).netloc
        server = self._spawn([program, "serve"], OLLAMA_HOST=address, OLLAMA_NO_CLOUD="1")
        with suppress(TimeoutError):
            async with asyncio.timeout(START_SECONDS):
                while server.poll() is None:
                    with suppress(OllamaDownError):
                        await ollama.installed()
                        return f"Hearth started Ollama at {address}, with its cloud features off."
                    await asyncio.sleep(0.1)
        raise UnavailableError(f"{program} did not start at {address}. {self.log_file} says why.")

    def stop(self) -> None:
        """Ends only what was started here, with the model runners under it."""
        processes = []
        for child in self._children:
            if child.poll() is None:
                process = psutil.Process(child.pid)
                processes += [process, *process.children(recursive=True)]
                child.terminate()
                with suppress(subprocess.TimeoutExpired):
                    child.wait(STOP_SECONDS)
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def _find(self) -> str | None:
        folders = [os.environ.get("PATH", os.defpath)]
        if self.install_folder:
            folders += [str(self.install_folder / "bin"), str(self.install_folder / "Library" / "bin")]
        return shutil.which("ollama", path=os.pathsep.join(folders))

    async def _install(self, report: Report) -> str:
        cause = "Ollama is not installed."
        for command in self._install_commands():
            manager = Path(command[0]).stem
            report(Progress(step=f"Installing Ollama with {manager}"))
            installer = self._spawn(command)
            if await asyncio.to_thread(installer.wait) == 0 and (program := self._find()):
                return program
            cause = f"Installing Ollama with {manager} failed; {self.log_file} says why."
        raise UnavailableError(f"{cause} Install it with `{OFFICIAL_INSTALL}`, then start Hearth again.")

    def _install_commands(self) -> Iterator[list[str]]:
        if self.install_folder is None:
            return
        # conda-forge's CUDA build is gigabytes larger, and macOS's CPU build uses Metal by itself.
        package = "ollama" if shutil.which("nvidia-smi") else "ollama=*=cpu*"
        for manager in filter(None, map(shutil.which, ("micromamba", "conda"))):
            channel = ["--override-channels", "--channel", "conda-forge"]
            yield [manager, "create", "--yes", "--prefix", str(self.install_folder), *channel, package]
        if brew := shutil.which("brew"):
            yield [brew, "install", "ollama"]

    def _spawn(self, command: list[str], **variables: str) -> subprocess.Popen[bytes]:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HEARTH_")}
        with self.log_file.open("ab" if self._children else "wb") as log:
            child = subprocess.Popen(
                command, env=environment | variables, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self._children.append(child)
        return child
