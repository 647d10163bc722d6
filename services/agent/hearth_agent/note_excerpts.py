"""The text of search hits, within a token budget."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from hearth_common.clients import KbClient
from hearth_common.errors import HearthError
from hearth_common.search.keywords import terms_of
from hearth_common.text import count_tokens, split_by_tokens
from hearth_common.wire.events import NoteSource
from hearth_common.wire.kb import Section, SectionHit

CHUNKS_PER_EXCERPT = 3


@dataclass(frozen=True)
class Excerpt:
    source: NoteSource
    text: str
    private: bool


def build_source(section: Section, *, is_whole: bool) -> NoteSource:
    version = section.version if is_whole else None
    return NoteSource(
        path=section.path, section_id=section.id, heading=section.heading, url=section.url, version=version
    )


async def read_excerpts(
    kb: KbClient, hits: Sequence[SectionHit], query: str, token_budget: int
) -> dict[int, Excerpt]:
    """Return excerpts by index in `hits`. Only the first is cut to fit `token_budget`."""
    reads = (kb.section(hit.path, hit.section_id, reading=True) for hit in hits)
    excerpts: dict[int, Excerpt] = {}
    for index, section in enumerate(await asyncio.gather(*reads, return_exceptions=True)):
        if isinstance(section, HearthError):  # the note changed after the search
            continue
        if isinstance(section, BaseException):
            raise section
        content = section.content.strip()
        text = content if excerpts else _select_passage(content, query, token_budget)
        is_new = not any(text in excerpt.text for excerpt in excerpts.values())
        if is_new and (not excerpts or count_tokens(text) <= token_budget):
            excerpts[index] = Excerpt(build_source(section, is_whole=text == content), text, section.private)
            token_budget -= count_tokens(text)
    return excerpts


def _select_passage(content: str, query: str, token_budget: int) -> str:
    """Return the consecutive chunks of `content` that hold the most terms of `query`."""
    if count_tokens(content) <= token_budget:
        return content
    chunks = list(split_by_tokens(content, max(1, token_budget // CHUNKS_PER_EXCERPT)))
    query_terms = set(terms_of(query))
    matches = [query_terms.intersection(terms_of(chunk)) for chunk in chunks]

    def score_window(start: int) -> tuple[int, int]:
        window = matches[start : start + CHUNKS_PER_EXCERPT]
        return len(set().union(*window)), sum(map(len, window))

    start = max(range(len(chunks)), key=score_window)
    end = start + CHUNKS_PER_EXCERPT
    return "… " * (start > 0) + "".join(chunks[start:end]).strip() + " …" * (end < len(chunks))
