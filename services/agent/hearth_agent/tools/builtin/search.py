"""Finding files and lines. What is blocked, ignored by git or built by a tool is passed over."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from hearth_agent.tools.base import ToolContext, ToolReturn
from hearth_agent.tools.builtin.files import readable
from hearth_agent.workspace.boundaries import Workspace
from hearth_agent.workspace.text_files import decode, read_bytes, shown
from hearth_agent.workspace.walking import searchable_files
from hearth_common.errors import HearthError, InvalidError, NotFoundError
from hearth_common.tasks import in_thread

MAX_RESULTS = 2000
MAX_SECONDS = 20
MAX_PATTERN_CHARACTERS = 1000
LINE_CHARACTERS = 200


async def list_dir(context: ToolContext, path: str = ".") -> ToolReturn:
    """List the files in a folder."""
    folder = await _existing(context, path)

    def names() -> Iterator[str]:
        with os.scandir(folder) as entries:
            for entry in sorted(entries, key=lambda entry: entry.name.casefold()):
                yield context.workspace.name_of(entry.name) + "/" * entry.is_dir()

    return await in_thread(_collected, names(), "The folder is empty.")


async def glob(context: ToolContext, pattern: str, *, path: str = ".") -> ToolReturn:
    """Find files by name, such as *.py."""
    if leads_away := re.match(r"(?=[/~]|\.\.?/)[^*?\[{]*/", pattern):
        path, pattern = leads_away[0], "/" + (pattern[leads_away.end() :] or "*")
    files = _files(context.workspace, await _existing(context, path), pattern)
    return await in_thread(_collected, map(context.workspace.name_of, files), f"No file matches {pattern}.")


async def grep(context: ToolContext, pattern: str, *, path: str = ".", glob: str = "*") -> ToolReturn:
    """Find the files and lines that hold a text."""
    files = _files(context.workspace, await _existing(context, path), glob)
    return await in_thread(_collected, _lines(context.workspace, files, pattern), f"No file holds {pattern}.")


async def _existing(context: ToolContext, name: str) -> Path:
    path = await readable(context, name)
    if not os.path.exists(path):  # noqa: ASYNC240
        raise NotFoundError(f"There is no folder {name}.")
    return path


def _files(workspace: Workspace, root: Path, pattern: str) -> Iterator[str]:
    """A pattern without a slash matches at any depth, and in any letter case."""
    if root.is_file():
        yield str(root)
        return
    choice = re.search(r"\{([^{}]*)\}", pattern := pattern.casefold())
    patterns = [pattern.replace(choice[0], each, 1) for each in choice[1].split(",")] if choice else [pattern]
    patterns += [each.replace("[", r"\[") for each in patterns if "[" in each]  # as in `[id].tsx`
    try:
        spec = GitIgnoreSpec.from_lines(re.sub(r"^(?=[#!])", r"\\", each) for each in patterns)
    except (ValueError, re.error) as error:
        raise InvalidError(f"{pattern} is not a pattern for file names.") from error
    deadline, start = time.monotonic() + MAX_SECONDS, len(str(root).rstrip("/")) + 1
    for entry in searchable_files(workspace, root):
        if time.monotonic() > deadline:
            raise TimeoutError
        if pattern == "*" or spec.match_file(entry.path[start:].casefold()):
            yield entry.path


def _lines(workspace: Workspace, files: Iterator[str], pattern: str) -> Iterator[str]:
    """In any letter case. The pattern counts both as it is written and as a regular expression."""
    import regex  # unlike re, it can be given a time limit

    if not 0 < len(pattern) <= MAX_PATTERN_CHARACTERS:
        raise InvalidError(f"A pattern needs between 1 and {MAX_PATTERN_CHARACTERS:,} characters.")
    wanted = regex.compile(literal := regex.escape(pattern), regex.IGNORECASE)
    has_huge_count = re.search(r"\{\d*,?\d{4}", pattern)  # it would take gigabytes to compile
    if literal != pattern and not has_huge_count:
        with suppress(regex.error, RecursionError):
            wanted = regex.compile(f"{literal}|{pattern}", regex.IGNORECASE | regex.MULTILINE)
    if wildcards := re.fullmatch(r"\*([^*]+)\*", pattern):  # written like a pattern for file names
        wanted = regex.compile(regex.escape(wildcards[1]), regex.IGNORECASE)
    words = pattern.lower().encode() if re.fullmatch(r"[\w \-=:,'\"/<>#@]+", pattern) else b""
    for file in files:
        try:
            content = read_bytes(Path(file), file)
            if words and content.isascii() and b"\0" not in content and words not in content.lower():
                continue  # decoding it would take ten times as long
            text = shown(decode(content, file).text)
        except HearthError, OSError:
            continue
        number, counted = 1, 0
        while counted < len(text) and (
            found := wanted.search(text, counted, timeout=MAX_SECONDS, concurrent=True)
        ):
            start = text.rfind("\n", 0, found.start()) + 1
            end = text.find("\n", found.start()) % (len(text) + 1)
            number += text.count("\n", counted, start)
            first = max(start, found.start() - LINE_CHARACTERS // 2)
            line = text[first : min(end, first + LINE_CHARACTERS)].strip()
            yield f"{workspace.name_of(file)}:{number}: {line}"
            number, counted = number + 1, end + 1


def _collected(results: Iterator[str], if_none: str) -> ToolReturn:
    lines: list[str] = []
    try:
        for line in results:
            if len(lines) == MAX_RESULTS:
                lines.insert(0, f"[These are the first {MAX_RESULTS:,}. Ask for less.]")
                break
            lines.append(line)
    except TimeoutError:
        lines.insert(0, f"[Stopped after {MAX_SECONDS} seconds. Search a smaller folder.]")
    return ToolReturn("\n".join(lines) or if_none)
