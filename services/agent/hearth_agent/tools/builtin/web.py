from hearth_agent.fetching import web_address
from hearth_agent.tools.base import ToolContext, ToolReturn
from hearth_common.text import clip
from hearth_common.wire.schedules import NewResearch

RESULTS = 5
EXCERPT_TOKENS = 50


async def web_fetch(context: ToolContext, url: str) -> ToolReturn:
    """Get the text of a web page."""
    address = web_address(url)
    await context.permit(str(address), address.raw_host.decode())
    return ToolReturn((await context.dependencies.fetcher.fetch(address)).text)


async def web_search(context: ToolContext, query: str) -> ToolReturn:
    """Search the web, for news, weather and other current facts."""
    search = context.dependencies.search
    await context.permit(query, search.name, warnings=(f"These words would be sent to {search.name}.",))
    results = (await search.results(query))[:RESULTS]
    lines = (f"{each.title}\n{each.url}\n{clip(each.excerpt, EXCERPT_TOKENS)}" for each in results)
    return ToolReturn("\n\n".join(lines) or "The search found nothing.")


async def research(context: ToolContext, question: str) -> ToolReturn:
    """Have a question researched on the web, and written up as a note."""
    question, name = NewResearch(question=question).question, context.dependencies.search.name
    warning = f"These words would be sent to {name}, and the pages that it finds would be read."
    await context.permit(question, name, warnings=(warning,))
    context.dependencies.inbox.add_research(question)
    return ToolReturn("I have started the research. Its note will reach your inbox.", has_changed=True)
