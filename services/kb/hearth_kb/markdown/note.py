"""One note, parsed as far as it is asked about."""

import hashlib
import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from hearth_common.errors import InvalidError
from hearth_common.wire.kb import title_of
from hearth_kb.markdown import tags
from hearth_kb.markdown.front_matter import FrontMatter, read_front_matter
from hearth_kb.markdown.links import BLOCK_ID, Link, block_ending_at, find_links
from hearth_kb.markdown.markup import HTML_TAG, Edit, Markup, blanked, edited, scan
from hearth_kb.markdown.privacy import is_private
from hearth_kb.markdown.sections import Section, split_sections


def version_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class Note:
    path: str
    text: str
    version: str
    bom: bool = False

    @classmethod
    def decode(cls, path: str, content: bytes) -> Note:
        try:
            text = content.decode()
        except UnicodeDecodeError as error:
            raise InvalidError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
        return cls(path, text.removeprefix("\ufeff"), version_of(content), text.startswith("\ufeff"))

    def encode(self, text: str | None = None) -> bytes:
        """The file's bytes, or what they would be with another text."""
        return (self.text if text is None else text).encode("utf-8-sig" if self.bom else "utf-8")

    @property
    def title(self) -> str:
        return title_of(self.path)

    @cached_property
    def front_matter(self) -> FrontMatter:
        return read_front_matter(self.text)

    @cached_property
    def markup(self) -> Markup:
        return scan(self.text, self.front_matter.end)

    @cached_property
    def sections(self) -> list[Section]:
        return split_sections(self.text, self.front_matter.end, self.markup.headings, self.title)

    @cached_property
    def links(self) -> list[Link]:
        """With those in properties and comments, as in Obsidian."""
        return find_links(self.text, self.markup.prose)

    @cached_property
    def inline_tags(self) -> list[re.Match[str]]:
        prose = self._unlinked
        prose = blanked(prose, (tag.span() for tag in HTML_TAG.finditer(prose)))  # `color: #fff`
        return list(tags.INLINE.finditer(prose, self.front_matter.end))

    @cached_property
    def tags(self) -> list[str]:
        return tags.distinct([*tags.property_tags(self.front_matter), *(tag[1] for tag in self.inline_tags)])

    @property
    def aliases(self) -> list[str]:
        return self.front_matter.values("aliases", "alias")

    @cached_property
    def private(self) -> bool:
        return is_private(self.front_matter, self.tags, self._unlinked)

    def block(self, block_id: str) -> Section | None:
        """A block that is named `^id`, in the form of a section."""
        mark = self._block_marks.get(block_id.removeprefix("^").lower())
        if mark is None:
            return None
        start, end = block_ending_at(mark.string, mark)
        return Section(block_id, block_id, 0, start, start, end, end)

    def shown(self, start: int, end: int, show_link: Callable[[Link], str | None] = lambda _: None) -> str:
        """That part without comments and block ids. A link for which `show_link` gives None stays."""
        first, last = (bisect_left(self.links, at, key=lambda link: link.start) for at in (start, end))
        edits = self._hidden[bisect_left(self._hidden, (start,)) : bisect_left(self._hidden, (end,))]
        for link in self.links[first:last]:
            if (text := show_link(link)) is not None:
                edits.append((link.start, link.end, text))
        return edited(self.text, edits, start, end)

    def plain(self, start: int, end: int) -> str:
        """That part as it is searched and summarised, with each link reduced to its label."""
        return self.shown(start, end, lambda link: link.label).strip()

    @cached_property
    def _hidden(self) -> list[Edit]:
        block_ids = (mark.span() for mark in BLOCK_ID.finditer(self.markup.prose))
        return sorted((start, end, "") for start, end in (*self.markup.comments, *block_ids))

    @cached_property
    def _unlinked(self) -> str:
        return blanked(self.markup.prose, ((link.start, link.end) for link in self.links))

    @cached_property
    def _block_marks(self) -> dict[str, re.Match[str]]:
        marks = BLOCK_ID.finditer(blanked(self.markup.prose, self.markup.comments))
        return {mark[1].lower(): mark for mark in reversed(list(marks))}
