"""The memories and note passages that are relevant to a message, and not yet in the prompt."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass, field
from datetime import tzinfo

from hearth_agent.context.layout import Line
from hearth_agent.context.single_flight import SingleFlightCache
from hearth_agent.language.english import is_only_a_question
from hearth_agent.memory_lines import memory_line
from hearth_agent.note_excerpts import Excerpt, read_excerpts
from hearth_agent.prompts import PROMPTS
from hearth_agent.session import Session
from hearth_common.clients import KbClient, MemoryClient
from hearth_common.errors import HearthError
from hearth_common.text import clip
from hearth_common.wire.events import MemorySource
from hearth_common.wire.memory import RecallRequest, Statement

MEMORY_TOKENS = 45
CLOSE_MATCH_TOKENS = 300
LOOSE_MATCH_TOKENS = 120
QUERY_CHARACTERS = 2000
TIMEOUT_SECONDS = 15


@dataclass
class Retrieved:
    memories: list[Line] = field(default_factory=list)
    notes: list[Line] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


class Retriever:
    def __init__(self, memory: MemoryClient, kb: KbClient, timezone: tzinfo | None) -> None:
        self._memory = memory
        self._kb = kb
        self._timezone = timezone
        self._statements = SingleFlightCache[list[Statement]]()
        self._excerpts = SingleFlightCache[list[Excerpt]]()

    def clear_cache(self) -> None:
        self._statements.drop()
        self._excerpts.drop()

    async def retrieve(self, session: Session, text: str, *, include_notes: bool) -> Retrieved:
        retrieved, query = Retrieved(), _build_query(text)
        statements, excerpts = await asyncio.gather(
            _await_or_report(self._recall(session, query), "memory", retrieved.notices),
            _await_or_report(
                self._search_notes(session, query if include_notes else ""), "notes", retrieved.notices
            ),
        )
        if session.in_turn:
            self.clear_cache()
        retrieved.memories = self._format_memories(statements, session, text)
        for excerpt in excerpts:
            line = PROMPTS.from_note.format(name=excerpt.source.path, text=excerpt.text)
            if not any(excerpt.text in message.content for message in session.transcript.messages):
                retrieved.notes.append(Line(line, excerpt.source, private=excerpt.private))
        return retrieved

    async def _search_notes(self, session: Session, query: str) -> list[Excerpt]:
        if not (query and session.transcript.may_use("search_knowledge")):
            return []
        kb = self._kb.acting_for(session.transcript.caller)

        async def search() -> list[Excerpt]:
            hints = await kb.hints(query)
            token_budget = CLOSE_MATCH_TOKENS if hints.close else LOOSE_MATCH_TOKENS
            return list((await read_excerpts(kb, hints.hits, query, token_budget)).values())

        return await self._excerpts.get((session.id, query), search)

    async def _recall(self, session: Session, query: str) -> list[Statement]:
        """What a summary has replaced can be recalled like anything from another chat."""
        transcript = session.transcript
        if not transcript.caller.may("memory"):
            return []
        request = RecallRequest(
            text=query,
            asks="?" in query or is_only_a_question(query),
            except_conversation=None if transcript.summary else session.id,
        )
        memory = self._memory.acting_for(transcript.caller)
        statements = await self._statements.get(
            (session.id, request.model_dump_json()), lambda: memory.recall(request)
        )
        return [
            item for item in statements if not any(item.text in start.words for start in transcript.starts)
        ]

    def _format_memories(self, statements: list[Statement], session: Session, message: str) -> list[Line]:
        sources = [*session.transcript.started.pinned, *session.transcript.shown]
        injected = {source.text for source in sources if isinstance(source, MemorySource)}
        lines = []
        for statement in statements:
            text, timestamp = clip(statement.text, MEMORY_TOKENS), statement.at.astimezone(self._timezone)
            if text not in injected and statement.text not in message:
                source = MemorySource(memory_id=statement.memory_id, text=text, at=timestamp)
                line = memory_line(source, statement.speaker, outdated=statement.outdated)
                lines.append(Line(line, source, recalled_by=message, private=statement.private))
        return lines


def _build_query(text: str) -> str:
    """Of a long paste, keep the two ends: the question is at one of them."""
    half = QUERY_CHARACTERS // 2
    return text if len(text) <= QUERY_CHARACTERS else f"{text[:half]}\n{text[-half:]}"


async def _await_or_report[T](search: Awaitable[list[T]], name: str, notices: list[str]) -> list[T]:
    """A chat goes on without memory or notes, and says so in `notices`."""
    try:
        return await asyncio.wait_for(search, TIMEOUT_SECONDS)
    except HearthError as error:
        notices.append(f"Answered without {name}. {error.message}")
    except TimeoutError:
        notices.append(f"Answered without {name}: the search took over {TIMEOUT_SECONDS} seconds.")
    return []
