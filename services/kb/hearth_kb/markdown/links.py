"""Links, embeds and block ids, as they are written. What a link leads to is decided elsewhere."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from hearth_kb.markdown.markup import Span

MAX_BLOCK_CHARACTERS = 20_000

_DESTINATION = r"(?:<(?P<bracketed>[^<>\n]*)>|(?P<bare>(?:[^\s()]|\([^\s()]*\)){1,2000}+))"
_LINK = re.compile(
    r"(?=[!\[\]s])(?<!\\)(?:"
    r"!?\[\[(?P<wiki>[^\[\]\n|]{0,1000}+(?:\|(?:[^\[\]\n]|\[[^\[\]\n]*\])*+)?)\]\]"
    r"""|(?<=\s)src=["'](?P<source>[^"'\n]+)["']"""
    rf"""|(?:!?\[(?P<label>[^\[\]\n]*))?\]\([ \t]*{_DESTINATION}(?:\s+(?:"[^"\n]*"|'[^'\n]*'))?[ \t]*\)"""
    r"|(?<![^\n])\[[^\[\]\n^][^\[\]\n]*\]:[ \t]*(?P<defined>\S+)(?=[ \t]*(?:[\r\n\"']|\Z))"
    r")"
)
_WIKI = re.compile(r"\s*+([^#|]*?)\s*+(?:#([^|]*?))?(?:\\?\|(.*))?")
_OUTSIDE = re.compile(r"[A-Za-z][\w+.-]*:|//")
BLOCK_ID = re.compile(r"\^(?<!\S\^)([A-Za-z0-9-]+)[ \t]*(?=[\r\n]|\Z)")


@dataclass(frozen=True, slots=True)
class Link:
    start: int
    end: int
    target: str | None
    """A name or a path. Empty for the note itself, and None for an address outside the vault."""
    target_span: Span
    anchor: str
    """A heading, or `^` and a block's id."""
    label: str
    embed: bool
    wiki: bool


def find_links(text: str, prose: str) -> list[Link]:
    return [
        _wikilink(text, found) if found["wiki"] is not None else _link(text, found)
        for found in _LINK.finditer(prose)
    ]


def block_ending_at(prose: str, mark: re.Match[str]) -> Span:
    """The list item or paragraph that ends in that id, or the block above if the id stands alone."""
    offset = max(0, mark.start() - MAX_BLOCK_CHARACTERS)
    above = prose[offset : mark.start()].rstrip()
    line_start = offset + above.rfind("\n") + 1
    if re.match(r"[ \t]*([-*+]|\d+[.)])\s.*\S[ \t]+\Z", prose[line_start : mark.start()]):
        return line_start, mark.end()
    breaks = re.finditer(r"\n[ \t\r]*\n|^(#{1,6} .*|---\s*)\n", above, re.MULTILINE)
    return offset + max((each.end() for each in breaks), default=0), mark.end()


def _wikilink(text: str, found: re.Match[str]) -> Link:
    parts = _WIKI.fullmatch(text, *found.span("wiki"))
    assert parts, "every line matches"
    target, anchor, label = parts.groups("")
    if text[found.start() - 1 : found.start()] == "'":  # a quoted property doubles its apostrophes
        target = target.replace("''", "'")
    label = label.strip() or " > ".join(filter(None, [target.rpartition("/")[2], anchor.partition("^")[0]]))
    return Link(*found.span(), target, parts.span(1), anchor.strip(), label, found[0][0] == "!", True)


def _link(text: str, found: re.Match[str]) -> Link:
    start, end = max(found.span(group) for group in ("bracketed", "bare", "defined", "source"))
    path, _, anchor = text[start:end].partition("#")
    target = None if _OUTSIDE.match(path) else unquote(path)
    label = text[slice(*found.span("label"))]
    return Link(
        *found.span(), target, (start, start + len(path)), unquote(anchor), label, found[0][0] == "!", False
    )
