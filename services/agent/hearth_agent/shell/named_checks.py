"""Finds the test command that a message names, or that runs a test file.

Commands read the same in every language.
"""

import re
import shlex
from pathlib import PurePath

from hearth_agent.workspace.path_mentions import RUNNERS

_SCRIPT = r"[\w./-]*(?:test|check|verify|spec|lint)[\w./-]*"
_CHECK = re.compile(
    r"(?<![\w./-])(?:uv run )?(?:(?:python3? -m )?pytest|python3? -m unittest"
    r"|(?:npm|pnpm|yarn|cargo|go|make) (?:run )?(?:test|check|lint)"
    rf"|(?:python3?|bash|sh|node) {_SCRIPT}\.\w+|\./{_SCRIPT}\w)(?!\w|[./-]\w)",
    re.ASCII,
)


def is_test_file(path: str) -> bool:
    return bool(re.fullmatch(_SCRIPT, path.rpartition("/")[2], re.IGNORECASE))


def build_test_command(path: str, source: str) -> str | None:
    """Return the command that runs the test file `path`, whose content is `source`."""
    runner = RUNNERS.get(PurePath(path).suffix)
    if runner == "python3" and re.search(r"^\s*def test_", source, re.MULTILINE):
        runner += " -m unittest" if "unittest" in source else " -m pytest -q"
    return f"{runner} {shlex.quote(f'./{path}' if path.startswith('-') else path)}" if runner else None


def find_named_check(message: str) -> str | None:
    """In backticks, the command keeps its arguments."""
    quoted = (span.strip() for span in re.findall(r"`([^`\n]+)`", message))
    match = _CHECK.search(message)
    return next(filter(_CHECK.match, quoted), match[0] if match else None)
