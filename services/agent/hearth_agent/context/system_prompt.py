"""Settles what is fixed for a whole session: where it works, and how its prompt starts."""

import asyncio
from contextlib import suppress

from hearth_agent.extensions import agents_md
from hearth_agent.prompts import PROMPTS
from hearth_agent.tools.registry import ToolRegistry, build_tool_list
from hearth_common.callers import Caller
from hearth_common.errors import HearthError
from hearth_common.settings import Settings
from hearth_common.tasks import in_thread
from hearth_common.text import count_tokens
from hearth_common.wire.agent import NewSession
from hearth_common.wire.events import MemorySource, SessionStarted
from hearth_common.wire.modelmgr import RoleState

ROLE_SECONDS = 2
PINNED_SHARE = 0.025  # of the window
SMALLEST_USUAL_WINDOW = 8192
# Offered `write`, a model that cannot pick calls it where it should answer.
GUIDED_TOOLS = ("search_knowledge", "read_knowledge", "read_knowledge_section")


class SystemPromptBuilder:
    def __init__(self, settings: Settings, registry: ToolRegistry) -> None:
        self._settings = settings
        self._registry = registry

    async def of(self, request: NewSession, caller: Caller) -> SessionStarted:
        started = SessionStarted(
            system=PROMPTS.system, tools=[], max_iterations=request.max_iterations, client=caller.client
        )
        tools = self._registry.get_builtin_tools(caller).values()
        if (await self._model()).policy == "guided":
            started.tools = build_tool_list((tool for tool in tools if tool.name in GUIDED_TOOLS), [])
        else:
            indirect = [tool for tool in tools if not tool.metadata.is_common]
            started.tools = build_tool_list((tool for tool in tools if tool.metadata.is_common), indirect)
            started.described_tools = [tool.name for tool in indirect]
            started.system += f"\n\n{PROMPTS.owner_access if caller.is_owner else PROMPTS.client_access}"
        if not caller.is_owner:
            return await self._with_pins(started, caller)
        boundaries, home = self._registry.dependencies.boundaries, self._settings.home
        started.working_dir = (
            str(boundaries.working_folder(request.working_dir)) if request.working_dir else None
        )
        started.skills_paths = [str(boundaries.working_folder(each)) for each in request.skills_paths]
        started.yolo, started.skills, started.mcp = request.yolo, request.skills, request.mcp
        workspace = boundaries.workspace(started.working_dir)
        if request.agents_md and (files := agents_md.find(workspace, home)):
            guidance = await in_thread(agents_md.read, files, workspace, home, await self._window())
            started.system = "\n\n".join([started.system, *guidance.texts])
            started.agents_md, started.notices = guidance.files, guidance.notices
        return await self._with_pins(started, caller)

    async def _with_pins(self, started: SessionStarted, caller: Caller) -> SessionStarted:
        """They come last, so that a change to them leaves the rest of the system text in the cache."""
        facts = []
        try:
            if caller.may("memory"):
                facts = await asyncio.wait_for(
                    self._registry.dependencies.memory.acting_for(caller).pinned(), ROLE_SECONDS
                )
        except HearthError, TimeoutError:
            started.notices.append("This chat has no pinned facts, because memory did not answer.")
        room, lines = PINNED_SHARE * await self._window() if facts else 0, []
        for fact in reversed(facts):
            text = " ".join(fact.text.split())
            if (cost := count_tokens(line := f'- "{text}"')) <= room:
                room -= cost
                lines.append(line)
                started.pinned.append(MemorySource(memory_id=fact.message_id, text=text, at=fact.at))
                started.private |= fact.private
        if lines:
            started.system += "\n\n" + PROMPTS.pinned.format(lines="\n".join(lines))
        if left_out := len(facts) - len(lines):
            started.notices.append(f"Pinned facts left out to keep the prompt short: {left_out}.")
        return started

    async def _window(self) -> int:
        return (await self._model()).context_length or min(self._settings.num_ctx, SMALLEST_USUAL_WINDOW)

    async def _model(self) -> RoleState:
        """A session can be opened while Ollama is down, or the first model is downloading."""
        with suppress(HearthError, TimeoutError):
            return await asyncio.wait_for(self._registry.dependencies.models.role("chat"), ROLE_SECONDS)
        return RoleState(role="chat", model=None)
