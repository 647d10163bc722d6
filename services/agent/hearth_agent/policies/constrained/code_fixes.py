"""Asks for the fix of a failing check, and turns the corrected code into an edit.

Asked for `old` and `new`, a 3B model copies the defect and changes the quotes. Given the code and the
error in one message, it usually finds the cause.
"""

import re
from pathlib import PurePath
from textwrap import dedent, indent

from rapidfuzz import fuzz

from hearth_agent.loop.model_caller import ModelCaller
from hearth_agent.policies.constrained.actions import build_action_schema
from hearth_agent.prompts import PROMPTS
from hearth_common.text import clip, count_tokens, fenced
from hearth_common.wire.modelmgr import ChatMessage, FunctionCall

MAX_ATTEMPTS = 3
MAX_QUOTED_TOKENS = 400
MAX_REPLY_TOKENS = 700
ERROR_TOKENS = 80
MAX_LINE_COUNT_CHANGE = 2
MIN_SIMILARITY = 50
RETRY_TEMPERATURE = 0.7

_SOURCE_SUFFIXES = {".py", ".sh", ".js", ".mjs", ".ts", ".rb", ".go", ".rs", ".c", ".cpp", ".java", ".php"}
_ERROR_LINE = re.compile("error|fail|assert|expected", re.IGNORECASE)
_FIX_SCHEMA = build_action_schema(
    "fix_code", {"cause": {"type": "string"}, "corrected_code": {"type": "string"}}
)


def is_source_file(path: str) -> bool:
    return PurePath(path).suffix in _SOURCE_SUFFIXES


async def request_fix(
    model: ModelCaller, texts: dict[str, str], check_output: str, *, is_retry: bool
) -> FunctionCall | None:
    """Return an `edit` of one of `texts`, which are keyed by path, or None if no reply changes anything."""
    sources = [
        f"{path}:\n{fenced(text.strip())}" if count_tokens(text) <= MAX_QUOTED_TOKENS else path
        for path, text in texts.items()
    ]
    output_lines = [line.strip() for line in check_output.splitlines()]
    error = "\n".join([*filter(_ERROR_LINE.search, output_lines)] or output_lines[-3:])
    prompt = PROMPTS.fix_code.format(sources="\n".join(sources), error=clip(error, ERROR_TOKENS))
    for attempt in range(MAX_ATTEMPTS):
        sampling = {"temperature": RETRY_TEMPERATURE} if is_retry or attempt else {}
        options = {"num_predict": MAX_REPLY_TOKENS, **sampling}
        call = await model.request_forced_call(
            [_FIX_SCHEMA], options, ChatMessage(role="user", content=prompt)
        )
        if call and (edit := build_edit(texts, str(call.arguments.get("corrected_code", "")))):
            return edit
    return None


def build_edit(texts: dict[str, str], code: str) -> FunctionCall | None:
    """Return the `edit` that replaces the lines most like `code`, which is a file or a part of one."""
    code = dedent(code).strip("\n").rstrip()
    line_count, best = code.count("\n") + 1, (0.0, "", "")
    for path, text in texts.items():
        lines = text.splitlines()
        for length in range(
            max(1, line_count - MAX_LINE_COUNT_CHANGE), line_count + MAX_LINE_COUNT_CHANGE + 1
        ):
            for start in range(len(lines) - length + 1):
                passage = "\n".join(lines[start : start + length])
                best = max(best, (fuzz.ratio(dedent(passage), code), path, passage))
    similarity, path, old = best
    if similarity < MIN_SIMILARITY or _normalize_code(old) == _normalize_code(code):
        return None
    margin = min(
        (line[: len(line) - len(line.lstrip())] for line in old.split("\n") if line.strip()), key=len
    )
    return FunctionCall(name="edit", arguments={"path": path, "old": old, "new": indent(code, margin)})


def _normalize_code(code: str) -> str:
    return dedent(code).strip().replace("'", '"')
