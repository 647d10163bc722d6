"""A change to a text, as a unified diff for a person to read."""

from difflib import SequenceMatcher
from typing import Any, override

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from hearth_agent.workspace.text_files import lines_of, shown

CONTEXT_LINES = 3
MAX_MATCHED_CHANGES = 2000  # with more, time grows with the square, so they are shown as one block
MAX_SHOWN_CHARACTERS = 200_000


class _Matcher(SequenceMatcher[str]):
    """Only groups: difflib's own matching takes minutes on a long file of similar lines."""

    def __init__(self, before: list[str], after: list[str]) -> None:
        start = Prefix.similarity(before, after)
        end = Postfix.similarity(before[start:], after[start:])
        old_end, new_end = len(before) - end, len(after) - end
        self._steps: list[Any] = [
            ("equal", 0, start, 0, start),
            ("replace", start, old_end, start, new_end),
            ("equal", old_end, len(before), new_end, len(after)),
        ]
        if Levenshtein.distance(before, after, score_cutoff=MAX_MATCHED_CHANGES) <= MAX_MATCHED_CHANGES:
            self._steps = Levenshtein.opcodes(before, after, score_hint=CONTEXT_LINES).as_list()

    @override
    def get_opcodes(self) -> Any:
        return self._steps


def unified_diff(name: str, old: str, new: str) -> str:
    before, after = ([line.rstrip("\n") for line in lines_of(shown(text))] for text in (old, new))
    lines = [f"--- {name}", f"+++ {name}"]
    for group in _Matcher(before, after).get_grouped_opcodes(CONTEXT_LINES):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        lines.append(f"@@ -{_span(old_start, old_end)} +{_span(new_start, new_end)} @@")
        for kind, first, last, new_first, new_last in group:
            lines += [(" " if kind == "equal" else "-") + line for line in before[first:last]]
            lines += [] if kind == "equal" else [f"+{line}" for line in after[new_first:new_last]]
    return "\n".join(lines)


def abridged(diff: str) -> str:
    more = len(diff) - MAX_SHOWN_CHARACTERS
    return diff if more <= 0 else f"{diff[:MAX_SHOWN_CHARACTERS]}\n[{more:,} more characters are not shown.]"


def _span(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"
