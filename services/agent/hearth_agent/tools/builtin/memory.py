"""All that is said is remembered anyway. These keep, search and hide on purpose."""

from hearth_agent.memory_lines import memory_line
from hearth_agent.tools.base import ToolContext, ToolReturn
from hearth_common.errors import InvalidError
from hearth_common.text import clip
from hearth_common.wire.events import MemoryReceipt, MemorySource
from hearth_common.wire.memory import Dictation, FactUpdate, Memory

RESULTS = 5
CANDIDATES = 16
RESULT_TOKENS = 80
QUERY_CHARACTERS = 2000
DELIVERY_SECONDS = 10


async def remember(context: ToolContext, text: str) -> ToolReturn:
    """Save a fact about the user, in their own words."""
    _require_saved_chat(context)
    facts = await context.memory.remember(await _dictation(context, text))
    return ToolReturn(
        f"Remembered: {_listed(facts)}",
        memory=MemoryReceipt(action="remembered", facts=_ids(facts)),
        has_changed=True,
    )


async def update_fact(context: ToolContext, old: str, new: str) -> ToolReturn:
    """Replace a remembered fact that has changed or was wrong. new is a whole sentence."""
    _require_saved_chat(context)
    if context.transcript.has_untrusted_content:
        await context.permit(f"Replace:\n{old}\nWith:\n{new}", "memory")
    update = FactUpdate(old_text=old[:QUERY_CHARACTERS], **dict(await _dictation(context, new)))
    fact = await context.memory.update_fact(update)
    return ToolReturn(
        f"Remembered instead: {_listed([fact])}",
        memory=MemoryReceipt(action="remembered", facts=[fact.id]),
        has_changed=True,
        private=fact.private,
    )


async def recall(context: ToolContext, query: str) -> ToolReturn:
    """Search what you know about the user, and earlier chats."""
    found = await context.memory.search(query[:QUERY_CHARACTERS], CANDIDATES)
    found = [each for each in found if each.text != context.transcript.last_words][:RESULTS]
    sources, lines = [], []
    for each in found:
        text = each.text if clip(each.text, RESULT_TOKENS)[-1:] != "…" else each.excerpt
        at = each.at.astimezone(context.dependencies.timezone)
        sources.append(
            source := MemorySource(memory_id=each.message_id, text=clip(text, RESULT_TOKENS), at=at)
        )
        lines.append(memory_line(source, each.speaker, outdated=each.state == "replaced"))
    return ToolReturn(
        "\n".join(lines) or "Nothing is remembered.", [*sources], private=any(e.private for e in found)
    )


async def forget(context: ToolContext, query: str) -> ToolReturn:
    """Stop remembering something, when the user asks you to."""
    await context.permit(query, "memory")
    facts = await context.memory.forget(await _dictation(context, query))
    return ToolReturn(
        f"Forgot: {_listed(facts)}",
        [
            MemorySource(memory_id=each.message_id, text=clip(each.text, RESULT_TOKENS), at=each.at)
            for each in facts
        ],
        memory=MemoryReceipt(action="forgot", facts=_ids(facts)),
        has_changed=True,
        private=any(each.private for each in facts),
    )


async def undo_forget(context: ToolContext) -> ToolReturn:
    """Bring back what you last forgot in this chat."""
    if not context.transcript.forgotten:
        raise InvalidError("Nothing has been forgotten in this chat.")
    fact = await context.memory.restore(context.transcript.forgotten[-1])
    return ToolReturn(
        "That is remembered again.",
        memory=MemoryReceipt(action="restored", facts=[fact.id]),
        has_changed=True,
    )


def _require_saved_chat(context: ToolContext) -> None:
    if not context.session.store.saved:
        raise InvalidError("This chat is not saved, so nothing in it is remembered.")


async def _dictation(context: ToolContext, text: str) -> Dictation:
    """Memory has to have the message that is being answered."""
    await context.dependencies.outbox.worker.finish(DELIVERY_SECONDS)
    return Dictation(text=text[:QUERY_CHARACTERS], conversation=context.session.id)


def _listed(facts: list[Memory]) -> str:
    return "\n".join(clip(each.text, RESULT_TOKENS) for each in facts)


def _ids(facts: list[Memory]) -> list[int]:
    return [each.id for each in facts]
