"""Applying a unified diff as models write them: the lines are right, and the numbers seldom are."""

import re
from dataclasses import dataclass, field

from hearth_agent.workspace.edits import indenter, indents_of, nearest_line
from hearth_agent.workspace.text_files import lines_of, newline_of, with_newlines
from hearth_common.errors import InvalidError

_FILE_HEADER = re.compile(r"^(?:diff .*\n(?:[a-z].*\n)*)?--- .*\n\+\+\+ .*\n(?=@@)", re.MULTILINE)
_FENCE = re.compile(r"\A\s*```\w*\n(.*)```\s*\Z", re.DOTALL)


@dataclass
class _Hunk:
    stated: int | None
    """The line of the old text that it claims to start at, from 1."""
    lines: list[tuple[str, str]] = field(default_factory=list)
    ends_line: bool | None = None
    """Whether the new text's last line has its ending, if the diff says."""

    @property
    def old(self) -> list[str]:
        return [line for mark, line in self.lines if mark != "+"]


def apply(text: str, diff: str) -> str:
    """All hunks or none."""
    if re.search(r"^\+\+\+ /dev/null", diff, re.MULTILINE):
        raise InvalidError("The diff deletes the file. Nothing was changed. Use rm for that.")
    if text and re.search(r"^--- /dev/null", diff, re.MULTILINE):
        raise InvalidError("The diff creates the file, which already exists. Nothing was changed.")
    lines, newline = lines_of(text), newline_of(text)
    ended = not text or text.endswith(("\n", "\r"))
    if not ended:
        lines[-1] += newline
    placed, drift = [], 0
    for number, hunk in enumerate(_hunks(diff), start=1):
        start = _place(hunk, lines, drift, number)
        drift = start + 1 - hunk.stated if hunk.stated and hunk.old else drift
        placed.append((start, hunk))
    result, position = [], 0
    for start, hunk in sorted(placed, key=lambda each: each[0]):
        if start < position:
            raise InvalidError(f"Two hunks both cover line {start + 1}. Nothing was changed.")
        result += lines[position:start]
        position = start
        fit = indenter(
            indents_of("\n".join(hunk.old)), indents_of("".join(lines[start : start + len(hunk.old)]))
        )
        for mark, line in hunk.lines:
            if mark != "-":
                result.append(fit(line) + newline if mark == "+" else lines[position])
            position += mark != "+"
        ended = hunk.ends_line if hunk.ends_line is not None and position == len(lines) else ended
    whole = "".join(result + lines[position:])
    return whole if ended else re.sub(r"(\r\n|\r|\n)\Z", "", whole)


def _hunks(diff: str) -> list[_Hunk]:
    _, *files = _FILE_HEADER.split(diff := _FENCE.sub(r"\1", with_newlines(diff, "\n")))
    if len(files) > 1:
        raise InvalidError("The diff covers several files. Nothing was changed. Send one file at a time.")
    hunks = [_Hunk(None)]
    for line in (files[0] if files else diff).rstrip("\n").split("\n"):
        if line.startswith("@@"):
            stated = re.match(r"@@ *-(\d{1,9})", line)
            hunks.append(_Hunk(int(stated[1]) if stated else None))
        elif line.startswith("\\ "):
            hunks[-1].ends_line = bool(hunks[-1].lines) and hunks[-1].lines[-1][0] == "-"
        else:  # a context line may have lost its leading space
            hunks[-1].lines.append((line[0], line[1:]) if line[:1] in ("+", "-", " ") else (" ", line))
    if changing := [hunk for hunk in hunks if any(mark != " " for mark, _ in hunk.lines)]:
        return changing
    raise InvalidError("The diff has no line that starts with + or -. Nothing was changed.")


def _place(hunk: _Hunk, lines: list[str], drift: int, number: int) -> int:
    """Line numbers only choose between places that match equally, and only when they are exactly right."""
    if not (old := hunk.old):
        if lines and (hunk.stated is None or hunk.stated + drift > len(lines)):
            raise InvalidError(f"Hunk {number} does not say where it goes. Add the lines around it.")
        return max(0, (hunk.stated or 0) + drift) if lines else 0
    for tidy in (lambda line: line.rstrip("\r\n"), lambda line: " ".join(line.split())):
        have, wanted = [*map(tidy, lines)], [*map(tidy, old)]
        starts = [
            at for at, line in enumerate(have) if line == wanted[0] and have[at : at + len(old)] == wanted
        ]
        if hunk.stated and hunk.stated - 1 + drift in starts:
            return hunk.stated - 1 + drift
        if len(starts) > 1:
            where = ", ".join(str(start + 1) for start in starts[:6])
            raise InvalidError(f"Hunk {number} matches at lines {where}. Nothing was changed. Add context.")
        if starts:
            return starts[0]
    missing = next((line for line in wanted if line not in have), wanted[0])
    hint = nearest_line("".join(lines), missing)
    raise InvalidError(f"Hunk {number} does not match the file. Nothing was changed.{hint}")
