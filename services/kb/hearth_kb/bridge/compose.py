"""Chooses a project's public notes, and fits them to a budget."""

import re
import sqlite3
from dataclasses import dataclass

from hearth_common.wire.kb import CANON, BridgeReply, BridgeRequest
from hearth_kb.index.entries import project_key
from hearth_kb.markdown.links import Link
from hearth_kb.markdown.markup import edited, ends_in_code, scan
from hearth_kb.markdown.note import Note
from hearth_kb.marked import block_of, has_block
from hearth_kb.reading.sections import Rendering
from hearth_kb.reading.view import Filter, View

HALF_LIFE_SECONDS = 30 * 24 * 3600
SMALLEST_NOTE_LINES = 4
CUT_SHORT = "\n\n(The note goes on.)"
LEFT_OUT = "\n\nNotes that did not fit, or not whole: {count}."

_IMPORT = re.compile(r"(?<![\w\\/])@[^\s`\x1a]+")  # Claude Code would load the file that this names


@dataclass
class _Room:
    lines: int
    bytes: int

    def holds(self, text: str) -> bool:
        return text.count("\n") <= self.lines and len(text.encode()) <= self.bytes

    def take(self, text: str) -> str:
        self.lines -= text.count("\n")
        self.bytes -= len(text.encode())
        return text

    def half(self) -> _Room:
        return _Room(self.lines // 2, self.bytes // 2)


def compose(public: View, everything: View, request: BridgeRequest) -> BridgeReply:
    """`everything` serves only to tell a link to a private note, whose name must not get out."""

    def show_link(note: Note, link: Link) -> str | None:
        if link.target is None:
            return link.label if note.text.startswith("obsidian:", link.target_span[0]) else None
        path = everything.resolve(link.target, note.path)
        return "…" if path and path not in (note.path, public.resolve(link.target, note.path)) else link.label

    rendering = Rendering(public, show_link)
    rows = sorted(public.files("note", Filter(project=project_key(request.project))), key=_rank, reverse=True)
    body = (
        f"# Notes on {_inert(' '.join(request.project.split()))}\n\n"
        "Hearth writes this part from its owner's notes, the most recent first. Edit the notes, not this."
    )
    room = _Room(request.max_lines, request.max_bytes)
    room.take(block_of(body) + LEFT_OUT.format(count=len(rows)))
    half, reply = room.half(), BridgeReply(content="", notes=[], left_out=[])
    for row in rows:
        path = row["path"]
        if room.lines < SMALLEST_NOTE_LINES:
            reply.left_out.append(path)
        elif public.sees(path) and not has_block(public.read(path).text):
            whole = _rendered(public.read(path), rendering)
            text = _opening(whole, room)
            if text != whole:  # a long note gives its opening, and leaves room for the others
                text = "" if half.holds(whole) else _opening(whole, room if row is rows[-1] else room.half())
                reply.left_out.append(path)
            if text:
                body += room.take(text)
                reply.notes.append(path)
    reply.content = block_of(body + (LEFT_OUT.format(count=len(reply.left_out)) if reply.left_out else ""))
    return reply


def _rank(row: sqlite3.Row) -> float:
    """A note's weight halves with each half-life, so doubling canon's makes it one half-life younger."""
    return float(row["modified"] + HALF_LIFE_SECONDS * row["path"].startswith(CANON))


def _rendered(note: Note, rendering: Rendering) -> str:
    """Its headings go two levels down, under the project's and its own."""
    text = re.sub(r"\r\n?", "\n", rendering.of(note, note.front_matter.end, len(note.text)))
    edits = [
        (
            each.start,
            each.end,
            "" if each.text == note.title else f"{'#' * min(6, each.level + 2)} {each.text}\n",
        )
        for each in scan(text, 0).headings
    ]
    title = note.title + (" (canon)" if note.path.startswith(CANON) else "")
    body = edited(text, edits).strip("\n")
    return _inert(_closed(f"\n\n## {title}\n\n{body}".rstrip()))


def _closed(text: str) -> str:
    """A fence or an HTML comment that a note leaves open would swallow the notes after it."""
    closers = ["", "\n-->", *(f"\n{fence}" for fence in sorted(set(re.findall("`{3,}|~{3,}", text))))]
    return text + next((end for end in closers if not ends_in_code(text + end)), "")


def _inert(text: str) -> str:
    imports = _IMPORT.finditer(scan(text, 0).prose)
    return edited(text, ((*found.span(), f"`{found[0]}`") for found in imports))


def _opening(text: str, room: _Room) -> str:
    """All of it, or as many lines as fit. It never ends inside code."""
    if room.holds(text):
        return text
    left, end = _Room(room.lines, room.bytes), 0
    left.take(CUT_SHORT)
    for line_end in re.finditer("\n", scan(text, 0).prose):
        if not left.holds(piece := text[end : line_end.start()]):
            break
        end += len(left.take(piece))
    opening = text[:end].rstrip()
    return opening + CUT_SHORT if opening.count("\n") >= SMALLEST_NOTE_LINES else ""
