"""Reads pages as a robot should, and finds the sentences in them that bear on a question."""

from contextlib import suppress
from dataclasses import dataclass
from math import hypot, sumprod

import httpx
import pyromark
from protego import Protego

from hearth_agent.fetching import AGENT, Fetcher, RefusedError, web_address
from hearth_agent.research.search import Result
from hearth_common.clients import ModelClient
from hearth_common.errors import ForbiddenError, HearthError
from hearth_common.search.keywords import terms_of
from hearth_common.tasks import in_thread
from hearth_common.text import sentences_of

ROBOTS_CHARACTERS = 500_000  # RFC 9309 asks for that much
SENTENCE_BYTES = range(30, 450)  # which suits Chinese as well as English
CANDIDATES = 40
QUOTES = 3
RELEVANCE = 0.4
NEAR_BEST = 0.7


@dataclass(frozen=True)
class Source:
    title: str
    url: str
    text: str
    """The page's words, without markup."""
    quotes: list[str]
    score: float


class Reader:
    """For one question."""

    def __init__(self, fetcher: Fetcher, models: ModelClient, question: str) -> None:
        self._fetcher = fetcher
        self._models = models
        self._question = question
        self._robots: dict[httpx.URL, Protego] = {}

    async def read(self, result: Result) -> Source:
        page = await self._fetcher.fetch(web_address(result.url), self._obey_robots)
        text = await in_thread(_words_of, page.text)
        scores = await self._scores(await in_thread(self._candidates, text))
        best = max(scores.values(), default=0)
        chosen = sorted(scores, key=scores.__getitem__, reverse=True)[:QUOTES]
        quotes = [each for each in chosen if scores[each] >= max(RELEVANCE, NEAR_BEST * best)]
        return Source(result.title, str(page.url), text, sorted(quotes, key=text.find), best)

    async def _obey_robots(self, url: httpx.URL) -> None:
        """A site that has no such file allows all, and one that cannot serve it allows nothing."""
        address = url.join("/robots.txt")
        if address not in self._robots:
            try:
                rules = (await self._fetcher.fetch(address)).text
            except RefusedError as error:
                if error.http_status >= 500 or error.http_status == 429:
                    raise
                rules = ""
            self._robots[address] = await in_thread(Protego.parse, rules[:ROBOTS_CHARACTERS])
        if not self._robots[address].can_fetch(str(url), AGENT):
            raise ForbiddenError(f"The robots.txt of {url.host} does not allow it.")

    def _candidates(self, text: str) -> dict[str, float]:
        """With the share of the question's words that each has."""
        wanted = set(terms_of(self._question))
        shares = {
            sentence: len(wanted.intersection(terms_of(sentence))) / max(1, len(wanted))
            for sentence in sentences_of(text)
            if len(sentence.encode()) in SENTENCE_BYTES and sentence.rstrip('"”)').endswith(tuple(".!。"))
        }
        return dict(sorted(shares.items(), key=lambda pair: -pair[1])[:CANDIDATES])

    async def _scores(self, shares: dict[str, float]) -> dict[str, float]:
        with suppress(HearthError):  # then the words decide alone
            question, *vectors = (await self._models.embed([self._question, *shares], bulk=True)).embeddings
            return {
                sentence: share / 3 + sumprod(question, vector) / (hypot(*question) * hypot(*vector) or 1)
                for (sentence, share), vector in zip(shares.items(), vectors, strict=True)
            }
        return shares


def _words_of(markdown: str) -> str:
    """A line for each paragraph."""
    parts = []
    for event in pyromark.events(markdown, options=pyromark.Options.ENABLE_TABLES):
        match event:
            case {"Text": str(text)} | {"Code": str(text)}:
                parts.append(text)
            case "SoftBreak":
                parts.append(" ")
            case {"End": "Emphasis" | "Strong" | "Link"}:
                pass
            case {"End": _} | {"Start": "Item"} | "HardBreak":
                parts.append("\n")
    return "\n".join(" ".join(line.split()) for line in "".join(parts).split("\n") if line.strip())
