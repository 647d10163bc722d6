"""`!command`: the owner's own, run as in their shell and so outside the sandbox."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

KEPT_BYTES = 1_000_000
READ_BYTES = 2**20
SHOW_SECONDS = 0.05


async def run(command: str, folder: Path, on_output: Callable[[str], None]) -> str:
    """The end of its output, and its exit code unless that is 0. A cancel ends all that it started."""
    process = await asyncio.create_subprocess_shell(
        command,
        cwd=folder,
        executable=os.environ.get("SHELL"),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
        start_new_session=True,
        limit=READ_BYTES,
    )
    assert process.stdout is not None, "it is a pipe"
    output, was_cut = b"", False
    try:
        while more := await process.stdout.read(READ_BYTES):
            was_cut |= len(output) + len(more) > KEPT_BYTES
            output = (output + more)[-KEPT_BYTES:]
            on_output(output.decode(errors="replace"))
            await asyncio.sleep(SHOW_SECONDS)
        code = await process.wait()
    except asyncio.CancelledError:
        with suppress(ProcessLookupError):
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
        await process.communicate()
        raise
    lines = ["[Its beginning was not kept.]" * was_cut, output.decode(errors="replace").rstrip()]
    return "\n".join(filter(None, [*lines, f"[Exit code {code}.]" if code else ""]))
