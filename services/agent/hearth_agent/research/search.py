"""Web search with no key: the owner's SearXNG, or else public engines through the ddgs library."""

from dataclasses import dataclass

import httpx
from pydantic import BaseModel, ValidationError

from hearth_common import hub
from hearth_common.errors import InvalidError, UnavailableError

MAX_RESULTS = 10
MAX_QUERY_CHARACTERS = 400
PATIENCE_SECONDS = 15
ENGINES = ("DuckDuckGo", "Startpage", "Wikipedia")


@dataclass(frozen=True)
class Result:
    title: str
    url: str
    excerpt: str


class _SearxResult(BaseModel):
    url: str = ""
    title: str | None = None
    content: str | None = None


class _SearxReply(BaseModel):
    results: list[_SearxResult]


class Search:
    def __init__(self, searxng_url: str | None) -> None:
        self._url = searxng_url
        self.name = httpx.URL(searxng_url).host if searxng_url else ", ".join(ENGINES)

    async def results(self, query: str) -> list[Result]:
        if not 0 < len(query.strip()) <= MAX_QUERY_CHARACTERS:
            raise InvalidError(f"A query needs some words, and at most {MAX_QUERY_CHARACTERS} characters.")
        found = await (
            _from_searxng(self._url, query) if self._url else hub.detached(lambda: _from_ddgs(query))
        )
        return list({each.url: each for each in found if each.url}.values())[:MAX_RESULTS]


async def _from_searxng(url: str, query: str) -> list[Result]:
    address = f"{url.removesuffix('/search')}/search"
    try:
        async with httpx.AsyncClient(timeout=PATIENCE_SECONDS, trust_env=False) as http:
            reply = (await http.get(address, params={"q": query, "format": "json"})).raise_for_status()
        results = _SearxReply.model_validate_json(reply.content).results
    except httpx.TransportError as error:
        raise UnavailableError(
            "SearXNG does not answer. Check HEARTH_SEARCH_URL, and that it runs."
        ) from error
    except (httpx.HTTPError, ValidationError) as error:
        advice = "Check HEARTH_SEARCH_URL, and add `json` to `search.formats` in its settings.yml."
        raise UnavailableError(f"SearXNG gave no results as JSON. {advice}") from error
    return [Result(each.title or each.url, each.url, each.content or "") for each in results]


def _from_ddgs(query: str) -> list[Result]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    try:
        found = DDGS(timeout=PATIENCE_SECONDS).text(
            query, backend=",".join(ENGINES).lower(), max_results=MAX_RESULTS
        )
    except DDGSException as error:
        advice = "Check the network, or set HEARTH_SEARCH_URL to a SearXNG."
        raise UnavailableError(f"The search failed: {str(error)[:200]} {advice}") from error
    return [Result(each["title"], each["href"], each["body"]) for each in found]
