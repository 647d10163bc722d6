"""Search, and the hints that a turn gets unasked."""

import json
import re
from typing import Literal

from hearth_common.search.indexer import Indexer
from hearth_common.search.keywords import is_relevant, terms_of
from hearth_common.tasks import in_thread
from hearth_common.wire.kb import Hints, SectionHit
from hearth_kb.reading.ranking import Keywords, Match, Ranking
from hearth_kb.reading.view import Filter, View

Mode = Literal["hybrid", "keywords", "meaning"]
Found = list[tuple[SectionHit, Match]]

MAX_HINTS = 3
MIN_RELEVANCE = 0.53
CLOSE_RELEVANCE = 0.63  # high, because this sends the model to the notes, which takes seconds
MIN_RELEVANCE_WHEN_ASKED = 0.3
MIN_COVERAGE = 0.6

_ASKS_FOR_NOTES = re.compile(
    r"""\b(in|from|to|through|search|check|read|do|does)\s+(my|our|the)\s+(\w+\s+)?(notes?|vault|journal)\b
    |\b(notes?|vault|journal)\s+says?\b|\bdid\s+i\s+(write|note)\b""",
    re.IGNORECASE | re.VERBOSE,
)


class Search:
    def __init__(self, indexer: Indexer) -> None:
        self._indexer = indexer

    async def sections(
        self, view: View, query: str, limit: int, only: Filter, mode: Mode
    ) -> list[SectionHit]:
        return [hit for hit, _ in await self._find(view, query, limit, only, mode)]

    async def hints(self, view: View, text: str) -> Hints:
        """The sections that seem to answer `text`. Most messages have none."""
        if not terms_of(text):
            return Hints()
        asked = _ASKS_FOR_NOTES.search(text)
        floors = (MIN_RELEVANCE_WHEN_ASKED, 0.0) if asked else (MIN_RELEVANCE, MIN_COVERAGE)
        hints = Hints(close=bool(asked))
        for hit, match in await self._find(view, text, MAX_HINTS, Filter(), "hybrid"):
            if not is_relevant(match.similarity, match.coverage, *floors):
                break
            hints.hits.append(hit)
            hints.close |= is_relevant(match.similarity, match.coverage, CLOSE_RELEVANCE, MIN_COVERAGE)
        return hints

    async def _find(self, view: View, query: str, limit: int, only: Filter, mode: Mode) -> Found:
        embedded = await self._indexer.embed_query(query) if mode != "keywords" else None
        vector = embedded.embeddings[0] if embedded else None

        def rank() -> Found:
            with view.database.snapshot():  # a note that is saved meanwhile gets new ids
                ranking = Ranking(view, self._indexer, only, limit)
                keywords = ranking.keywords(query) if mode != "meaning" else Keywords()
                return _hits(view, ranking.matches(keywords, vector)[:limit])

        return await in_thread(rank)


def _hits(view: View, matches: list[Match]) -> Found:
    where, values = view.where()
    rows = view.database.query(
        f"""SELECT wanted.key, files.path, stamp, private, section_id, heading, level, tokens,
            coalesce(nullif(summaries.text, ''), opening) AS summary
        FROM json_each(?) AS wanted CROSS JOIN sections ON sections.id = wanted.value
        CROSS JOIN files ON files.id = file LEFT JOIN summaries USING (digest)
        WHERE {where} ORDER BY wanted.key""",
        json.dumps([match.section for match in matches]),
        *values,
    )
    return [
        (
            SectionHit(
                url=view.vault.obsidian_url(row["path"], row["heading"] if row["level"] else ""), **row
            ),
            matches[row["key"]],
        )
        for row in view.current(rows)
    ]
