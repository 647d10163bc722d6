"""Builds the context block of a message from the clock, retrieval, and a policy's own lines."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo

from hearth_agent.context.layout import ContextBlock, Line, fits, lay_out
from hearth_agent.context.retrieval import Retrieved, Retriever
from hearth_agent.prompts import PROMPTS
from hearth_agent.session import Session
from hearth_agent.transcript import Transcript
from hearth_common.text import clip

CLOCK_INTERVAL = timedelta(minutes=5)  # the time costs 20 tokens, so it is not sent at every turn
NEWS_TOKENS = 20
MIN_DRAFT_WORDS = 4  # fewer say too little about where the message is going

_ABOUT_TIME = re.compile(r"\b(date|time|now|today|tomorrow|yesterday|day|week|month|year)", re.I)


class ContextBuilder:
    def __init__(self, retriever: Retriever, timezone: tzinfo | None) -> None:
        self._retriever = retriever
        self._timezone = timezone

    async def retrieve(self, session: Session, text: str, *, finished: bool) -> Retrieved:
        if not finished and len(text.split()) < MIN_DRAFT_WORDS:
            return Retrieved()
        return await self._retriever.retrieve(session, text, include_notes=finished)

    def build_block(
        self,
        session: Session,
        text: str,
        draft: ContextBlock | None,
        retrieved: Retrieved,
        *,
        finished: bool,
        prefix: Sequence[Line] = (),
        suffix: Sequence[Line] = (),
        notices: Sequence[str] = (),
    ) -> ContextBlock:
        """`draft` is the last prefilled block of this message. `prefix` and `suffix` surround `retrieved`."""
        transcript = session.transcript
        # A small model would write the time into the file that its task is to make.
        lines = [] if transcript.task and not _ABOUT_TIME.search(text) else self._get_clock(transcript, draft)
        lines += [Line(PROMPTS.news.format(text=clip(item, NEWS_TOKENS))) for item in transcript.news[-2:]]
        lines += prefix
        omitted_count = 0
        for line in retrieved.memories:
            if fits([*lines, line]):
                lines.append(line)
            else:
                omitted_count += 1
        omissions = [f"Weaker matches left out to keep the prompt short: {omitted_count}."] * bool(
            omitted_count
        )
        block = lay_out([*lines, *retrieved.notes, *suffix], text, draft, finished=finished)
        return replace(block, notices=(*retrieved.notices, *omissions, *notices))

    def _get_clock(self, transcript: Transcript, draft: ContextBlock | None) -> list[Line]:
        now = datetime.now(UTC).astimezone(self._timezone)

        def is_recent(timestamp: datetime | None) -> bool:
            return timestamp is not None and now - timestamp < CLOCK_INTERVAL and timestamp.day == now.day

        if is_recent(transcript.clock):
            return []
        current = Line(PROMPTS.clock.format(now=f"{now:%a} {now.day} {now:%b %Y, %H:%M}"), clock=now)
        return [next((line for line in (draft.head if draft else ()) if is_recent(line.clock)), current)]
