"""The process that converts one file: its kind as the argument, its bytes in, JSON out."""

import faulthandler
import gc
import json
import sys
from dataclasses import asdict
from importlib import import_module

from hearth_kb.documents.document import Document, UnreadableError, check_size
from hearth_kb.documents.limits import MAX_MEMORY_BYTES, MAX_NESTING, MAX_SECONDS

FRAMES_PER_ELEMENT = 10  # the most calls that a reader makes to go one element deeper


def main(kind: str) -> None:
    _limit_this_process()
    gc.set_threshold(200_000)  # frequent collections slow a long Word document down
    try:
        reply = asdict(_read(kind, sys.stdin.buffer.read()))
    except UnreadableError as error:
        reply = {"refusal": str(error)}
    sys.stdout.buffer.write(json.dumps(reply, ensure_ascii=False).encode())


def _limit_this_process() -> None:
    # Ends a hung parser even if the server was killed and cannot.
    faulthandler.dump_traceback_later(MAX_SECONDS + 5, exit=True)
    sys.setrecursionlimit(MAX_NESTING * FRAMES_PER_ELEMENT)
    if sys.platform == "linux":
        import resource

        allowed, ceiling = resource.getrlimit(resource.RLIMIT_AS)
        if allowed == resource.RLIM_INFINITY or allowed > MAX_MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, ceiling))


def _read(kind: str, content: bytes) -> Document:
    try:
        document: Document = import_module(f"hearth_kb.documents.{kind}").read(content)
    except ImportError as error:
        raise UnreadableError(
            f"needs {error.name}, which comes with the extra hearth-assistant[documents]. "
            """Run `pip install ".[documents]"` in Hearth's checkout."""
        ) from error
    except (MemoryError, RecursionError) as error:
        raise UnreadableError("is too complex to read. Split it up, or save it as plain text.") from error
    check_size(len(document.markdown.encode()))
    return document


if __name__ == "__main__":
    main(sys.argv[1])
