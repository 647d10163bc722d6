"""What the index keeps of one note."""

import re
from dataclasses import dataclass

from hearth_common.search.keywords import is_latin
from hearth_common.text import clip, count_tokens
from hearth_kb.linking import folder_of, link_name
from hearth_kb.markdown.front_matter import texts_in
from hearth_kb.markdown.note import Note
from hearth_kb.markdown.sections import Section, cumulative
from hearth_kb.markdown.tags import folded, tag_key
from hearth_kb.reading.names import name_key

OPENING_TOKENS = 40
TITLE_TOKENS = 40
CARD_HEADING_TOKENS = 100
LANGUAGE_SAMPLE = 1500  # characters
MIN_WORDS_TO_JUDGE = 25
MIN_ENGLISH_SHARE = 0.03  # in English prose, the words below make up about a fifth

_ENGLISH = {"the", "and", "of", "to", "that", "with", "for", "you", "it", "this", "my", "are", "from", "not"}
_ON_THE_CARD = ("aliases", "alias", "tags", "tag", "description", "cssclasses", "cssclass")


@dataclass(frozen=True)
class SectionEntry:
    section: Section
    title: str
    body: str
    opening: str
    tokens: int


@dataclass(frozen=True)
class NoteEntry:
    note: Note
    sections: list[SectionEntry]
    card: str
    """The note as a whole, for the questions that no single section answers."""
    labels: set[tuple[str, str]]
    links: set[tuple[str, str]]
    english: bool | None


def project_key(name: str) -> str:
    return name_key(link_name(name.strip("[] ").partition("|")[0]))


def entry_for(note: Note) -> NoteEntry:
    costs = cumulative(note.sections, lambda part: count_tokens(note.shown(part.start, part.own_end)))
    sections = []
    for section in note.sections:
        body = note.plain(section.body_start, section.own_end)
        if body or section.end == section.own_end:  # otherwise its subsections carry its heading
            title = clip(" > ".join(dict.fromkeys([note.title, *section.trail()])), TITLE_TOKENS)
            opening = clip(body[: OPENING_TOKENS * 20], OPENING_TOKENS)
            sections.append(SectionEntry(section, title, body, opening, costs[section.id]))
    links = {(link.target, link_name(link.target)) for link in note.links if link.target}
    return NoteEntry(note, sections, _card(note, sections), _labels(note), links, _is_english(note))


def _card(note: Note, sections: list[SectionEntry]) -> str:
    front_matter = note.front_matter
    others = {
        name: value for name, value in front_matter.properties.items() if name.lower() not in _ON_THE_CARD
    }
    lines = [
        ", ".join([note.title, *note.aliases]),
        *front_matter.values("description"),
        sections[0].opening,
        clip(", ".join(section.heading for section in note.sections if section.level), CARD_HEADING_TOKENS),
        " ".join([folder_of(note.path), *note.tags]).strip(),
        *(f"{name}: {', '.join(texts_in(value))}" for name, value in others.items()),
    ]
    return "\n".join(filter(None, lines))


def _labels(note: Note) -> set[tuple[str, str]]:
    tags = {tag_key(tag) for tag in note.tags}
    projects = [re.sub(r"^projects?/", "", tag).partition("/")[0] for tag in tags]
    projects += note.front_matter.values("project", "projects")
    return (
        {("tag", tag) for tag in tags}
        | {("alias", folded(alias)) for alias in note.aliases}
        | {("project", project_key(project)) for project in projects}
    )


def _is_english(note: Note) -> bool | None:
    """Judges sentences only: a list or a block of code has no small words in any language."""
    start = note.front_matter.end
    lines = note.markup.prose[start : start + LANGUAGE_SAMPLE].splitlines()
    sample = " ".join(line for line in lines if line[:1].isalpha()).lower()
    if not sample.isascii() and not is_latin(sample):
        return False
    words = sample.split()
    if len(words) < MIN_WORDS_TO_JUDGE:
        return None
    return sum(word in _ENGLISH for word in words) >= MIN_ENGLISH_SHARE * len(words)
