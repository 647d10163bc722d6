"""Splits a note into sections at its CommonMark headings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from hearth_kb.markdown.markup import Heading

INTRO_ID = "intro"

_NOT_IN_ID = re.compile(r"[\s!-/:-@\[-`{-~]+")


@dataclass
class Section:
    """The offsets index the note's text."""

    id: str
    heading: str
    level: int
    """0 for the text before the first heading."""
    start: int
    body_start: int
    own_end: int
    """Where the next heading of any level starts."""
    end: int
    """Where its last subsection ends."""
    parent: Section | None = None

    def trail(self) -> list[str]:
        """The headings that lead to this one, and itself."""
        return [*(self.parent.trail() if self.parent else []), self.heading]


def section_id(heading: str) -> str:
    """Readable, so that a small model can copy it, and the same however a heading is capitalised."""
    return _NOT_IN_ID.sub("-", unicodedata.normalize("NFC", heading[:80]).lower()).strip("-") or "section"


def split_sections(text: str, start: int, headings: list[Heading], title: str) -> list[Section]:
    """In the order of the note. Text from `start` to the first heading is a section named `title`."""
    sections = [
        Section(section_id(each.text), each.text, each.level, each.start, each.end, len(text), len(text))
        for each in headings
    ]
    intro_end = sections[0].start if sections else len(text)
    if text[start:intro_end].strip() or not sections:
        sections.insert(0, Section(INTRO_ID, title, 0, start, start, intro_end, intro_end))
    for section, following in pairwise(sections):
        section.own_end = following.start
    _nest(sections)
    _number_repeats(sections)
    return sections


def cumulative(sections: list[Section], own_cost: Callable[[Section], int]) -> Counter[str]:
    """By id, each section's cost with that of its subsections."""
    costs: Counter[str] = Counter()
    for section in reversed(sections):
        costs[section.id] += own_cost(section)
        if section.parent:
            costs[section.parent.id] += costs[section.id]
    return costs


def _nest(sections: list[Section]) -> None:
    open_sections: list[Section] = []
    for section in sections:
        while open_sections and open_sections[-1].level >= section.level:
            open_sections.pop().end = section.start
        if section.level:
            section.parent = open_sections[-1] if open_sections else None
            open_sections.append(section)


def _number_repeats(sections: list[Section]) -> None:
    """No heading's own id holds `~`, so a numbered one cannot collide."""
    seen: Counter[str] = Counter()
    for section in sections:
        seen[section.id] += 1
        if seen[section.id] > 1:
            section.id += f"~{seen[section.id]}"
