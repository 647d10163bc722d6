"""One piece of research. Code makes every call, and the model that sees the pages' words has no tools."""

import re
from datetime import datetime
from itertools import count

from hearth_agent.loop.agent_loop import AgentLoop
from hearth_agent.prompts import PROMPTS
from hearth_agent.research import write_up
from hearth_agent.research.reading import Reader, Source
from hearth_agent.research.search import Result
from hearth_agent.session import Session
from hearth_agent.tools.base import (
    ToolContext,
    ToolDependencies,
    ToolFunction,
    ToolMetadata,
    ToolReturn,
    define_tool,
)
from hearth_agent.tools.builtin.notes import done
from hearth_common.errors import HearthError
from hearth_common.text import without_reasoning
from hearth_common.wire.events import PlanStep, PlanUpdated, Reason
from hearth_common.wire.modelmgr import ChatMessage, ChatRequest

PAGES = 4
REASONS = 3
SUMMARY_TOKENS = 220
STEPS = ("Search the web", "Read the pages", "Write the note")

_READS_WEB = ToolMetadata(returns_untrusted_content=True)


class Study:
    def __init__(self, session: Session, dependencies: ToolDependencies) -> None:
        self._session = session
        self._dependencies = dependencies
        self._question = session.transcript.last_words
        self._reader = Reader(dependencies.fetcher, dependencies.models, self._question)
        self._results: dict[str, Result] = {}
        self._sources: list[Source] = []
        self._unread: dict[str, str] = {}
        self._summary = ""

    async def run(self, loop: AgentLoop) -> Reason:
        self._show_step(0)
        found = await _needed(loop, self.search_web, query=self._question)
        self._show_step(1)
        for url in self._results:
            if len(self._sources) == PAGES:
                break
            if not (result := await loop.call_tool(define_tool(self.read_page, _READS_WEB), url=url)).success:
                self._unread[url] = result.output
        if not self._sources:
            why = " ".join(list(dict.fromkeys(self._unread.values()))[:REASONS]) or found
            raise HearthError(f"No page could be used. {why}", code="research_failed")
        self._sources.sort(key=lambda source: -source.score)
        self._show_step(2)
        self._summary, remark = await self._summarise()
        written = await _needed(loop, self.write_note)
        self._show_step(len(STEPS))
        loop.emit_reply("\n\n".join(filter(None, [re.sub(r"\[\^\d+\]", "", self._summary), remark, written])))
        return "stop"

    async def search_web(self, run: ToolContext, query: str) -> ToolReturn:
        self._results = {each.url: each for each in await run.dependencies.search.results(query)}
        return ToolReturn("\n".join(self._results) or "The search found nothing.")

    async def read_page(self, run: ToolContext, url: str) -> ToolReturn:
        source = await self._reader.read(self._results[url])
        known = {quote for each in self._sources for quote in each.quotes}
        if known.issuperset(source.quotes):
            return ToolReturn("It says nothing new on the question.", success=False)
        self._sources.append(source)
        return ToolReturn(f"Sentences that bear on the question: {len(source.quotes)}.")

    async def write_note(self, run: ToolContext) -> ToolReturn:
        today, attempts = datetime.now(run.dependencies.schedules.zone()).date(), count(1)
        note = write_up.note_of(self._question, self._summary, self._sources, self._unread, today)
        while True:
            try:
                return done(await run.kb.create(write_up.path_of(self._question, next(attempts)), note))
            except HearthError as error:
                if error.code != "exists":
                    raise

    async def _summarise(self) -> tuple[str, str]:
        """Also gives a remark on it. Without a model, the quotations are still worth a note."""
        quotes = "\n".join(
            f"[{number}] {' '.join(each.quotes)}" for number, each in enumerate(self._sources, 1)
        )
        words = PROMPTS.write_up.format(quotes=quotes, question=self._question)
        messages = [ChatMessage(role="user", content=words)]
        request = ChatRequest(
            model="researcher", messages=messages, options={"num_predict": SUMMARY_TOKENS}, soon=True
        )
        try:
            reply = await self._dependencies.models.chat_in_background(request)
        except HearthError as error:
            return "", f"The note has no summary. {error.message}"
        text = without_reasoning(reply.message.content)
        whole = text.rpartition(". ")[0] + "." if reply.done_reason == "length" else text
        summary, dropped = write_up.checked(whole, self._sources)
        return (
            summary,
            f"Sentences left out, because the pages do not say what they quote: {dropped}." * bool(dropped),
        )

    def _show_step(self, current: int) -> None:
        steps = [
            PlanStep(text=text, status="done" if place < current else "pending")
            for place, text in enumerate(STEPS)
        ]
        for step in steps[current : current + 1]:
            step.status = "in_progress"
        self._session.append(PlanUpdated(steps=steps))


async def _needed(loop: AgentLoop, step: ToolFunction, **arguments: str) -> str:
    """The output of a step that the research cannot go on without."""
    if not (result := await loop.call_tool(define_tool(step, ToolMetadata()), **arguments)).success:
        raise HearthError(result.output, code="research_failed")
    return result.output
