"""A turn as pieces to draw. Only a piece that has changed is drawn again."""

import json
import re
from dataclasses import dataclass, field

from rich.text import Text

from hearth_cli import chatting
from hearth_cli.connection import Json
from hearth_cli.plain import printable
from hearth_cli.tui.turns import Call, Reply, Turn

COMPACT_LINES = 6
FULL_LINES = 400
MESSAGE_LINES = 12
LINE_CHARACTERS = 2000

_SUBJECTS = ("command", "path", "note", "query", "pattern", "url", "text", "which")
_OUTCOME_MARKS = {"success": ("✓", "green"), "needs_input": ("?", "yellow")}
_FENCE = re.compile(r"\s*(`{3,}|~{3,})(.*)")


@dataclass(frozen=True)
class Block:
    kind: str
    """Its class in the style sheet."""
    content: Text | str
    """A string is Markdown."""


@dataclass
class Detail:
    """How much is shown."""

    reasoning: bool = False
    tools: bool = False
    exceptions: set[int] = field(default_factory=set)
    """The calls that are shown the other way."""


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def excerpt(text: str, lines: int, style: str = "", *, from_end: bool = False, diff: bool = False) -> Text:
    every = printable(text).rstrip().split("\n")
    kept = every[-lines:] if from_end else every[:lines]
    shown = [
        Text(
            line[:LINE_CHARACTERS] + "…" * (len(line) > LINE_CHARACTERS),
            chatting.DIFF_STYLES.get(line[:1], "") if diff else style,
        )
        for line in kept
    ]
    if left_out := len(every) - len(kept):
        shown.insert(0 if from_end else len(shown), Text(f"… {left_out:,} more lines", "dim italic"))
    return Text("\n").join(shown)


def blocks_of(turn: Turn, detail: Detail) -> list[Block]:
    words = excerpt(turn.message["content"], FULL_LINES if detail.tools else MESSAGE_LINES)
    for attachment in turn.message["attachments"]:
        words.append_text(plain(f"\n+ {attachment['name']}", "dim"))
    blocks, tasks = [Block("said", words)], {step["text"] for step in turn.plan}
    for step in turn.plan:
        style = {"done": "green", "in_progress": "bold", "failed": "red"}.get(step["status"], "")
        blocks.append(Block("step", plain(chatting.step_line(step), style)))
        blocks += [
            Block("call nested", _call(call, detail)) for call in turn.calls if call.task == step["text"]
        ]
    for part in turn.parts:
        if isinstance(part, Reply):
            blocks += _reply(part, detail)
        elif part.task not in tasks:
            blocks.append(Block("call", _call(part, detail)))
    lines = [
        *(plain(line, "dim") for line in turn.sources),
        *(plain(*each) for each in turn.notices.items() if each[0] != turn.text),
    ]
    if turn.rated and turn.rated["rating"]:
        correction = turn.rated["content"]
        lines.append(
            plain(f"Your correction: {correction}" if correction else f"Rated {turn.rated['rating']}", "dim")
        )
    lines += [_ending(turn.end)] if turn.end else []
    return blocks + ([Block("ending", Text("\n").join(lines))] if lines else [])


def paragraphs(markdown: str) -> list[str]:
    """Cut where a line starts at the margin after a blank one, outside a fence."""
    pieces: list[list[str]] = [[]]
    fence = ""
    for line in markdown.split("\n"):
        if not fence and line[:1].strip() and pieces[-1][-1:] == [""]:
            pieces.append([])
        pieces[-1].append(line if fence or line.strip() else "")
        if found := _FENCE.fullmatch(line):
            closes = fence and found[1].startswith(fence) and not found[2].strip()
            fence = "" if closes else fence or ("" if "`" in found[2] else found[1])
    return [text for piece in pieces if (text := "\n".join(piece).rstrip())]


def _reply(reply: Reply, detail: Detail) -> list[Block]:
    if reply.is_correction:
        label = Text(chatting.CORRECTION_LABEL, "bold yellow")
        return [Block("correction", Text.assemble(label, " ", plain(reply.text.strip(), "bold")))]
    blocks = [Block("prose", piece) for piece in paragraphs(printable(reply.text))]
    if reply.reasoning:
        folded = f"Reasoning, {len(reply.reasoning.split())} words (Ctrl+R)"
        blocks.insert(
            0,
            Block("reasoning", plain(reply.reasoning.strip() if detail.reasoning else folded, "dim italic")),
        )
    return blocks


def _call(call: Call, detail: Detail) -> Text:
    result, is_full = call.result, detail.tools != (call.number in detail.exceptions)
    mark = ("…", "yellow") if result is None else _OUTCOME_MARKS.get(result["outcome"], ("✗", "red"))
    subject = next((str(call.args[name]) for name in _SUBJECTS if name in call.args), None)
    if subject is not None and "when" in call.args:
        subject += f" · {call.args['when']}"
    about = (
        json.dumps(call.args, ensure_ascii=False) if call.args and (subject is None or is_full) else subject
    )
    text = Text.assemble(
        mark, " ", plain(call.name, "bold"), (f" #{call.number} ", "dim"), excerpt(about or "", 1)
    )
    lines = FULL_LINES if is_full else COMPACT_LINES
    if result and result["diff"]:
        return text + "\n" + excerpt(result["diff"].split("\n", 2)[-1], lines, diff=True)
    output = result["output"] if result else call.output
    if output.strip() and (is_full or call.name == "bash" or not (result and result["success"])):
        return text + "\n" + excerpt(output, lines, "dim", from_end=call.name == "bash")
    return text


def _ending(end: Json) -> Text:
    if end["type"] == "error":
        return plain(end["message"], "red")
    stats = end["stats"]
    first = "" if stats["first_text_ms"] is None else f"first words in {stats['first_text_ms'] / 1000:.2f} s"
    figures = [chatting.UNFINISHED.get(end["reason"]), f"{stats['duration_ms'] / 1000:.1f} s", first]
    return plain(" · ".join(filter(None, figures)), "dim")
