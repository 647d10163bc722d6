"""A running command: the end of its output, a way to type to it, and a way to end all that it started."""

import asyncio
import os
import re
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil

from hearth_agent.shell.sandbox import environment
from hearth_common.errors import InvalidError, UnavailableError

NEEDS_BASH = "Commands need bash, on Linux, macOS or WSL."
KEPT_BYTES = 2**20
READ_BYTES = 2**16

_ESCAPES = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[()].|.)|[\x00-\x08\x0e-\x1f]"
)
# A session's leader gets the first terminal that it opens as its own, which is what makes Ctrl+C work.
_ON_TERMINAL = 'exec "$@" <>"$0" >&0 2>&0'


class Process:
    def __init__(self, process: asyncio.subprocess.Process, output: int, other_end: int) -> None:
        self._process = process
        self._descriptors = [output, other_end]
        self._kept = bytearray()
        self.written = 0
        """Bytes of output so far."""
        asyncio.get_running_loop().add_reader(output, self._read)
        self.ended = asyncio.create_task(self._wait())

    @classmethod
    async def start(cls, words: list[str], folder: Path, *, terminal: bool) -> Self:
        """Without a terminal, it has no input, and so never waits for any."""
        if sys.platform == "win32":
            raise UnavailableError(NEEDS_BASH)
        ours, theirs = os.openpty() if terminal else os.pipe()
        os.set_blocking(ours, False)
        if terminal:
            words = ["/bin/sh", "-c", _ON_TERMINAL, os.ttyname(theirs), *words]
        try:
            process = await asyncio.create_subprocess_exec(
                *words,
                cwd=folder,
                env=environment() | {"PWD": str(folder)},
                stdin=asyncio.subprocess.DEVNULL,
                stdout=theirs,
                stderr=asyncio.subprocess.STDOUT,
                start_new_session=True,
            )
        except BaseException:
            os.close(ours)
            os.close(theirs)
            raise
        return cls(process, ours, theirs)

    @property
    def exit_code(self) -> int | None:
        return self.ended.result() if self.ended.done() else None

    def text(self, start: int = 0) -> str:
        """From that byte on, or as much of the end as is kept, as a terminal would have left it."""
        wanted = min(self.written - start, KEPT_BYTES)
        text = _ESCAPES.sub("", self._kept[len(self._kept) - wanted :].decode(errors="replace"))
        lost = self.written - start - wanted
        lines = (line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
        return (f"[The first {lost:,} bytes were not kept.]\n" if lost else "") + "\n".join(lines)

    def type(self, keys: str) -> None:
        if self.ended.done():
            raise InvalidError("That command has ended.")
        data = keys.encode(errors="replace")
        with suppress(BlockingIOError):
            if os.write(self._descriptors[0], data) == len(data):
                return
        raise InvalidError("The command is not reading its input, and got only part of it.")

    async def stop(self) -> None:
        if not self.ended.done():
            self._kill_group()
            await asyncio.wait([self.ended])

    def _kill_group(self) -> None:
        """And the other groups of its session: `timeout` and shells make their own."""
        if sys.platform == "win32":
            raise UnavailableError(NEEDS_BASH)
        for pid in (self._process.pid, *psutil.pids()):
            with suppress(OSError):
                if pid == self._process.pid:
                    os.killpg(pid, signal.SIGKILL)
                elif pid and os.getsid(pid) == self._process.pid:
                    os.kill(pid, signal.SIGKILL)

    def _read(self) -> bool:
        try:
            data = os.read(self._descriptors[0], READ_BYTES)
        except OSError:
            return False
        self._kept += data
        self.written += len(data)
        if len(self._kept) > 2 * KEPT_BYTES:
            del self._kept[:-KEPT_BYTES]
        return bool(data)

    async def _wait(self) -> int:
        try:
            return await self._process.wait()
        finally:
            self._kill_group()
            limit = self.written + KEPT_BYTES  # something that left the group may write on
            while self.written < limit and self._read():
                pass
            asyncio.get_running_loop().remove_reader(self._descriptors[0])
            for descriptor in self._descriptors:
                os.close(descriptor)
