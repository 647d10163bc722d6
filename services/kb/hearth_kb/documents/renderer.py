"""Writes parsed HTML as Markdown in which only the elements, and never the text, become markup."""

import re
from collections.abc import Iterable
from itertools import groupby
from urllib.parse import quote, urljoin

from selectolax.lexbor import LexborNode

from hearth_common.text import fenced
from hearth_kb.documents import tables
from hearth_kb.documents.document import UnreadableError
from hearth_kb.documents.limits import MAX_NESTING
from hearth_kb.documents.markup import code_span, escape, escape_line_start, hanging, single_spaced

_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*", "s": "~~", "del": "~~", "strike": "~~"}
_CONTAINERS = {
    *("p", "div", "main", "section", "article", "aside", "header", "footer", "address", "center", "hr"),
    *("figure", "figcaption", "details", "summary", "form", "fieldset", "legend", "hgroup"),
    *("dl", "dt", "dd", "li", "caption", "tr", "td", "th"),
}
_WEB_SCHEMES = ("http://", "https://", "ftp://", "mailto:", "tel:")
_PERMALINK_SIGNS = ("¶", "#", "§", "🔗")
# Obsidian and its Dataview plugin would run the blocks that are excepted here.
_LANGUAGE = re.compile(r"\blang(?:uage)?-(?!dataview|query)([\w+-]+)")
_EXPONENT = re.compile(r"[-−+]?\d+")
_FUSING = {"![", "](", "]:"}  # an image, a link and a footnote's definition


class Block(str):
    """Finished lines. Any other piece of Markdown is a part of a paragraph."""


class ListBlock(Block):
    pass


class Renderer:
    def __init__(self, address: str = "") -> None:
        self.footnotes: dict[str, str] = {}
        """What to write for a link, by its target."""
        self._address = address
        self._images = 0
        self._depth = 0
        self._on_one_line = False

    def markdown(self, node: LexborNode) -> str:
        return "\n\n".join(_blocks(self._children(node)))

    def notices(self) -> list[str]:
        if self._images > 1:
            return [f"{self._images} images were left out."]
        return ["1 image was left out."] if self._images else []

    def _children(self, node: LexborNode) -> list[str]:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise UnreadableError(f"nests elements more than {MAX_NESTING} deep. Print it to a PDF.")
        pieces = [piece for child in node.iter(include_text=True) for piece in self._pieces(child)]
        self._depth -= 1
        return pieces

    def _pieces(self, node: LexborNode) -> Iterable[str]:
        match node.tag:
            case "-text":
                return [escape(node.text_content or "")]
            case "br":
                return ["\n"]
            case "a":
                return self._link(node)
            case "img":
                self._images += 1
                return [escape(node.attributes.get("alt") or "")]
            case "input" if node.attributes.get("type") == "checkbox":
                return ["☑ " if "checked" in node.attributes else "☐ "]
            case "sup" if _EXPONENT.fullmatch(node.text()) and not node.css_first("a"):
                return [f"^{node.text()}"]  # or 10² would read 102
            case "pre" if not self._on_one_line:
                return [_code_block(node)]
            case "code" | "kbd" | "samp" | "tt" | "pre" if self._on_one_line or not node.css_first("pre"):
                code = single_spaced(_code(node))
                return [code.replace(code.strip(), code_span(code.strip()), 1) if code.strip() else code]
            case "h1" | "h2" | "h3" | "h4" | "h5" | "h6" as tag:
                text = self._one_line(node)
                return [Block(f"{'#' * int(tag[1])} {text}" if text and not self._on_one_line else text)]
            case "ul" | "ol" | "menu":
                return [self._list(node)]
            case "blockquote" if not self._on_one_line:
                return [Block("\n".join(f"> {line}".rstrip() for line in self.markdown(node).splitlines()))]
            case "table" if not tables.is_layout(node):
                captions = [Block(self.markdown(child)) for child in node.iter() if child.tag == "caption"]
                return [*captions, Block(tables.table_markdown(node, self._one_line))]
            case tag if tag in _EMPHASIS:
                return _enclose(_EMPHASIS[tag], self._children(node), _EMPHASIS[tag])
            case tag if tag in _CONTAINERS:
                return [Block(), *self._children(node), Block()]
            case _:
                return self._children(node)

    def _one_line(self, node: LexborNode) -> str:
        """For a heading or a table's cell, which can hold no blocks."""
        before, self._on_one_line = self._on_one_line, True
        pieces = [f" {piece} " if isinstance(piece, Block) else piece for piece in self._children(node)]
        self._on_one_line = before
        return " ".join(_join(pieces).split())

    def _link(self, node: LexborNode) -> list[str]:
        target = (node.attributes.get("href") or "").strip()
        if target in self.footnotes:
            return [self.footnotes[target]]
        if "#" in target and single_spaced(node.text()).strip() in _PERMALINK_SIGNS:
            return []
        pieces = self._children(node)
        url = _web_url(self._address, target)
        if url and any(isinstance(piece, Block) for piece in pieces):
            return [*pieces, Block(f"<{url}>")]
        return _enclose("[", pieces, f"]({url})") if url else pieces

    def _list(self, node: LexborNode) -> Block:
        items: list[list[str]] = []
        for child in node.iter(include_text=True):
            if child.tag == "li":
                items.append(_blocks(self._children(child)))
            elif stray := _blocks(self._pieces(child)):  # mostly a sublist, beside its item and not in it
                if items and isinstance(stray[0], ListBlock):
                    items[-1] += stray
                else:
                    items.append(stray)
        start = node.attributes.get("start") or ""
        lines = []
        for number, blocks in enumerate(items, int(start[:8]) if start.isdecimal() else 1):
            marker = f"{number}. " if node.tag == "ol" else "- "
            text = "".join(("\n" if block.startswith(("- ", "1. ")) else "\n\n") + block for block in blocks)
            if text:
                lines.append(hanging(marker, text.lstrip("\n"), len(marker)))
        return ListBlock("\n".join(lines))


def _blocks(pieces: Iterable[str]) -> list[str]:
    blocks: list[str] = []
    for finished, run in groupby(pieces, lambda piece: isinstance(piece, Block)):
        if finished:
            blocks += run
        else:
            lines = [escape_line_start(" ".join(line.split())) for line in _join(run).split("\n")]
            blocks += [paragraph.strip() for paragraph in "\n".join(lines).split("\n\n")]
    return [block for block in blocks if block]


def _join(pieces: Iterable[str]) -> str:
    """Keeps the end of one piece and the start of the next from forming markup together."""
    joined = [""]
    for piece in filter(None, pieces):
        meeting = joined[-1][-1:] + piece[0]
        if meeting == "``":
            joined.append(" ")
        elif meeting in _FUSING and piece[0] != "[":
            joined.append("\\")
        elif meeting in _FUSING:
            joined[-1] = joined[-1][:-1] + "\\!"
        joined.append(piece)
    return "".join(joined)


def _enclose(opening: str, pieces: list[str], closing: str) -> list[str]:
    """Leaves the marks out where Markdown has no way to write them."""
    if any(isinstance(piece, Block) for piece in pieces):
        return pieces
    text = _join(pieces)
    inner = text.strip()
    if not inner or (inner.startswith(opening) and inner.endswith(closing)):
        return [text]
    before, _, after = text.partition(inner)
    return [before, opening + inner.replace("\n", " ") + closing, after]


def _web_url(address: str, target: str) -> str | None:
    """None for a link that would lead into the vault, to a local file or to a script."""
    if not target or target.startswith("#"):
        return None
    try:
        url = urljoin(address, target)
    except ValueError:
        return None
    if not url.lower().startswith(_WEB_SCHEMES):
        return None
    return re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", quote(url, safe="%/:?#@!&'+,;="))


def _code(node: LexborNode) -> str:
    for line_end in node.css("br, div + div"):
        line_end.insert_before("\n")
    return node.text().replace("\r", "\n")


def _code_block(node: LexborNode) -> Block:
    code = _code(node).rstrip()
    tagged = (node.css_first("code"), node, node.parent)
    language = _LANGUAGE.search(" ".join(tag.attributes.get("class") or "" for tag in tagged if tag))
    return Block(fenced(code, language[1] if language else "") if code else "")
