"""Cuts a note into pieces that a model can rewrite, and judges what comes back."""

import re
from collections.abc import Iterator
from itertools import pairwise

from hearth_common.search.keywords import terms_of
from hearth_common.text import count_tokens, without_reasoning
from hearth_kb.markdown.edits import in_style_of
from hearth_kb.markdown.links import BLOCK_ID
from hearth_kb.markdown.markup import BLANK, HTML_TAG, blanked, ends_in_code, scan
from hearth_kb.markdown.note import Note
from hearth_kb.markdown.sections import section_id
from hearth_kb.markdown.tags import folded

WINDOW_SHARE = 0.35  # the rest is for the instructions, and for a reply that may be longer
PIECE_TOKENS = 700  # of a note too large to go whole; a piece that has to give way is done again
MIN_LENGTH_KEPT = 0.5
MIN_LENGTH_KEPT_WHEN_SHORTENING = 0.1
MIN_WORDS_KEPT = 0.25
WORDS_TO_JUDGE = 30

_SHORTENS = re.compile(
    r"short|concis|condens|summar|trim|brief|tighten|cut\b|reduc|remov|dedup", re.IGNORECASE
)
_REFUSAL = re.compile(
    r"(I'm sorry|I am sorry|Sorry,|I apologi|I can(not|'t)|I'm unable|As an AI)", re.IGNORECASE
)
_PREFACE = re.compile(
    r"\A\W*(?:(?:sure|certainly|of course|okay|here(?:'s| is))\b[^\n]*"
    r"|(?:rewritten|revised|improved) \w+):\W*?\n+",
    re.IGNORECASE,
)
_VERBATIM = re.compile(rf"https?://[^\s<>()\[\]]*[\w/]|\$(?!\s)[^$\n]+(?<!\s)\$(?!\d)|{HTML_TAG.pattern}")
_WRAPPER = re.compile(r"\A(`{3,})(?:markdown|md)?[ \t]*\n(.*)\n\1\Z|\A<note>(.*)</note>\Z", re.DOTALL)


class RejectedError(Exception):
    """Says what was wrong, in words that complete "The result…"."""


def cut(note: Note, window: int) -> list[str]:
    """Pieces that join up to the note's body, cut at headings, else at paragraphs, and never inside code."""
    start, limit = note.front_matter.end, int(window * WINDOW_SHARE)
    if count_tokens(note.text[start:]) <= limit:
        return [note.text[start:]]
    limit = min(limit, PIECE_TOKENS)
    pieces, size = [""], 0
    prose = blanked(note.markup.prose, note.markup.comments)
    bounds = [start, *(section.start for section in note.sections[1:]), len(note.text)]
    for first, last in pairwise(bounds):
        for unit in _units(
            note.text[first:last], prose[first:last], limit, (r"\n[ \t\r]*\n", r"\n", r"[.。] ?")
        ):
            cost = count_tokens(unit)
            if size and size + cost > limit:
                pieces, size = [*pieces, ""], 0
            pieces[-1] += unit
            size += cost
    return pieces


def is_rewritable(piece: str, window: int) -> bool:
    """Code alone is not, nor a block too large for the model."""
    markup = scan(piece, 0)
    return count_tokens(piece) <= window * WINDOW_SHARE and bool(
        re.search(r"\w", blanked(markup.prose, markup.comments))
    )


def accepted(piece: str, reply: str, instructions: str, anchors: set[str]) -> str:
    """The reply as it takes the piece's place. `anchors` are the ids of headings that links lead to."""
    text = _unwrapped(reply, piece)
    if not text or (_REFUSAL.match(text) and not _REFUSAL.match(piece.strip())):
        raise RejectedError("was empty, or a refusal")
    if ends_in_code(text) or _open_comment(text):
        raise RejectedError("left a code block or comment open")
    old, written = _body(piece), _body(text)
    new = _body(text := _mended(old, text))
    if lost := sorted(_essentials(old, anchors) - _essentials(new, anchors)):
        raise RejectedError(f"left out or changed {lost[0][:80]}")
    before, after = (note.plain(note.front_matter.end, len(note.text)) for note in (old, written))
    shortening = _SHORTENS.search(instructions)
    if len(after) < len(before) * (MIN_LENGTH_KEPT_WHEN_SHORTENING if shortening else MIN_LENGTH_KEPT):
        raise RejectedError("left out most of the text")
    words, new_words = set(terms_of(before)), set(terms_of(after))
    kept = len(words & new_words) / max(1, min(len(words), len(new_words)) if shortening else len(words))
    if len(words) >= WORDS_TO_JUDGE and kept < MIN_WORDS_KEPT and "translat" not in instructions.lower():
        raise RejectedError("was about something else")
    comments = [old.text[start:end] for start, end in old.markup.comments]
    text = "\n\n".join([text, *(comment for comment in comments if comment.replace("\r", "") not in text)])
    lead, trail = piece[: len(piece) - len(piece.lstrip("\r\n"))], piece[len(piece.rstrip()) :]
    return lead + in_style_of(piece, text) + trail


def _units(text: str, prose: str, limit: int, breaks: tuple[str, ...]) -> Iterator[str]:
    if not breaks or count_tokens(text) <= limit:
        yield text
        return
    bounds = [0, *(found.end() for found in re.finditer(breaks[0], prose)), len(text)]
    for first, last in pairwise(bounds):
        yield from _units(text[first:last], prose[first:last], limit, breaks[1:])


def _unwrapped(reply: str, piece: str) -> str:
    """Without the model's thoughts, its preface, a fence around it all, or properties of its own making."""
    text = without_reasoning(reply).replace("\r\n", "\n")
    if not _PREFACE.match(piece.strip()):
        text = _PREFACE.sub("", text)
    if (wrapper := _WRAPPER.match(text)) and not piece.lstrip().startswith("```"):
        text = wrapper[2] or wrapper[3] or ""
    text = text.strip()
    return text if piece.lstrip().startswith("---") else text[Note("", text, "").front_matter.end :].strip()


def _mended(old: Note, text: str) -> str:
    """Puts back the markup that a small model drops from words that it keeps."""
    marked = {
        link.label: old.text[link.start : link.end] for link in old.links if link.label and not link.embed
    }
    marked |= {code[1]: code[0] for code in re.finditer(r"(?<!`)`([^`\n]+)`(?!`)", old.text)}
    spellings = {folded(markup): markup for markup in marked.values() if markup not in text}
    text = re.sub(r"\[\[[^\[\]\n]+\]\]", lambda link: spellings.get(folded(link[0]), link[0]), text)
    for words, markup in marked.items():
        new = _body(text)
        if _essentials(_body(markup), set()) - _essentials(new, set()):
            free = blanked(new.markup.prose, ((link.start, link.end) for link in new.links))
            if found := re.search(
                rf"(?<![\w#]){re.escape(words)}(?!\w)", free[new.front_matter.end :], re.IGNORECASE
            ):
                text = text[: found.start()] + markup + text[found.end() :]
    kept = {folded(tag) for tag in _body(text).tags}
    lost = " ".join(f"#{tag}" for tag in old.tags if folded(tag) not in kept)
    return f"{text}\n\n{lost}" if lost else text


def _body(text: str) -> Note:
    return Note("", f"---\n---\n{text}", "")


def _open_comment(text: str) -> bool:
    comments = scan(f"{text}\n\nx", 0).comments
    return bool(comments) and comments[-1][1] > len(text)


def _essentials(note: Note, anchors: set[str]) -> set[str]:
    """What must come back unchanged, outside comments: code, maths, links, tags, ids and linked headings."""
    text, markup = note.text, note.markup
    hidden = blanked(text, markup.comments)
    literal = (found.span() for found in re.finditer(f"{BLANK}+", markup.prose))
    found = [text[start:end].replace("\r", "").strip() for start, end in literal if hidden[start] != BLANK]
    for link in (link for link in note.links if hidden[link.start] != BLANK):
        anchor = f"#{link.anchor}" if link.anchor else ""
        found.append(f"the link to {folded(text[slice(*link.target_span)] + anchor)}")
    found += [f"#{folded(tag[1])}" for tag in note.inline_tags if hidden[tag.start()] != BLANK]
    found += [f"^{mark[1]}" for mark in BLOCK_ID.finditer(markup.prose)]
    found += [f"the heading {id}" for each in markup.headings if (id := section_id(each.text)) in anchors]
    found += _VERBATIM.findall(blanked(markup.prose, markup.comments))
    return set(found)
