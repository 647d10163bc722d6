"""Chooses a file's reader, and keeps the parsers out of the server's process."""

import asyncio
import json
import sys
from contextlib import suppress
from pathlib import PurePath

from hearth_common.errors import InvalidError
from hearth_kb.documents import text
from hearth_kb.documents.document import Document, UnreadableError
from hearth_kb.documents.limits import MAX_FILE_BYTES, MAX_SECONDS

PARSED_KINDS = {".pdf": "pdf", ".docx": "docx", ".html": "html", ".htm": "html"}
ENDINGS = (*PARSED_KINDS, *text.ENDINGS)

# -P keeps the working directory's files from being imported.
WORKER = (sys.executable, "-P", "-m", "hearth_kb.documents.worker")


async def convert(name: str, content: bytes) -> Document:
    """The ending of `name` decides how `content` is read. Whatever is wrong with it is an InvalidError."""
    try:
        return await _read(PurePath(name).suffix.lower(), content)
    except UnreadableError as error:
        raise InvalidError(f"{name} {error}") from error


async def _read(ending: str, content: bytes) -> Document:
    if ending == ".doc":
        raise UnreadableError("is in Word's old .doc format. Save it as .docx or PDF.")
    if ending not in ENDINGS:
        cause = f"is a {ending} file, which Hearth cannot read" if ending else "has no file ending"
        raise UnreadableError(f"{cause}. Save it as one of these: {', '.join(ENDINGS)}.")
    if not content:
        raise UnreadableError("is empty. Check that it was saved or downloaded in full.")
    if len(content) > MAX_FILE_BYTES:
        raise UnreadableError(f"is larger than {MAX_FILE_BYTES >> 20} MB. Split it up.")
    if ending in PARSED_KINDS:
        return await _read_in_worker(PARSED_KINDS[ending], content)
    return await asyncio.to_thread(text.read, ending, content)


async def _read_in_worker(kind: str, content: bytes) -> Document:
    pipe = asyncio.subprocess.PIPE
    worker = await asyncio.create_subprocess_exec(
        *WORKER, kind, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL
    )
    # Shielded, because a killed worker is only done with once its pipes have been read to their end.
    exchange = asyncio.create_task(worker.communicate(content))
    try:
        output, _ = await asyncio.wait_for(asyncio.shield(exchange), MAX_SECONDS)
    except TimeoutError:
        raise UnreadableError(
            f"took more than {MAX_SECONDS} seconds to read. Split it up, or save a new copy of it."
        ) from None
    finally:
        if not exchange.done():
            with suppress(ProcessLookupError):
                worker.kill()
            await asyncio.gather(exchange, return_exceptions=True)
    if worker.returncode:
        raise UnreadableError(
            "crashed the reader, so it is damaged or too complex. Save a new copy of it, or split it up."
        )
    reply = json.loads(output)
    if "refusal" in reply:
        raise UnreadableError(reply["refusal"])
    return Document(**reply)
