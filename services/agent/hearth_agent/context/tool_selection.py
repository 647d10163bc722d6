"""The tools and skills that a message has described beside it, beyond the session's fixed list."""

from collections.abc import Iterable
from dataclasses import dataclass

from hearth_agent.context.layout import Line
from hearth_agent.prompts import PROMPTS
from hearth_agent.session import Session
from hearth_agent.tools.description_index import DescriptionIndex
from hearth_agent.tools.registry import ToolRegistry, get_descriptions
from hearth_common.text import clip

SKILL_PREFIX = "skill "
MAX_SKILLS = 2
MAX_MCP_TOOLS = 3
MIN_SKILL_SCORE = 0.3  # a skill that is named in vain costs one line
DESCRIPTION_TOKENS = 50
NAME_LIST_TOKENS = 150


@dataclass(frozen=True)
class ToolMatches:
    skills: list[str]
    mcp_tools: list[str]


class ToolSelector:
    def __init__(self, registry: ToolRegistry, index: DescriptionIndex) -> None:
        self._registry = registry
        self._index = index

    def prepare(self, session: Session) -> None:
        """Start the session's MCP servers and embed the descriptions, ahead of its first message."""
        self._index.prepare(
            self._get_skills(session) | get_descriptions(self._registry.get_mcp_tools(session))
        )

    async def find_matches(
        self, session: Session, text: str, *, only_best_skill: bool = False
    ) -> ToolMatches:
        limits = (1,) if only_best_skill else (MAX_SKILLS, MIN_SKILL_SCORE)
        skills = await self._index.best(text, self._get_skills(session), *limits)
        mcp_tools = get_descriptions(self._registry.get_mcp_tools(session))
        return ToolMatches(skills, await self._index.best(text, mcp_tools, MAX_MCP_TOOLS))

    def describe_matches(
        self, session: Session, tool_names: Iterable[str], skill_names: Iterable[str]
    ) -> list[Line]:
        """Return a line for each that the prompt does not describe yet."""
        tools, skills = self._registry.get_tools(session), self._get_skills(session)
        texts = {
            name: PROMPTS.further_tool.format(tool=tools[name].summary)
            for name in tool_names
            if name in tools
        }
        for name in skill_names:
            description = clip(skills[name], DESCRIPTION_TOKENS)
            texts[SKILL_PREFIX + name] = PROMPTS.skill.format(name=name, description=description)
        return [
            Line(text, offers=key) for key, text in texts.items() if key not in session.transcript.offered
        ]

    def list_unknown_tools(self, session: Session, described: Iterable[str]) -> list[Line]:
        """Name the tools that the prompt has not mentioned: those of MCP servers, or all in an older chat."""
        transcript = session.transcript
        known = {*transcript.listed, *transcript.started.described_tools, *transcript.offered, *described}
        names = [name for name in self._registry.get_tools(session) if name not in known]
        if not names or (key := f"{len(self._registry.get_tools(session))} tools") in transcript.offered:
            return []
        return [Line(PROMPTS.further_tools.format(names=clip(", ".join(names), NAME_LIST_TOKENS)), topic=key)]

    def list_notices(self, session: Session) -> list[str]:
        """Return what the session's setup left out, with its first message only."""
        if len(session.transcript.said) > 1:
            return []
        _, skill_errors = self._registry.dependencies.skills_of(session)
        return [
            *session.transcript.started.notices,
            *skill_errors,
            *self._registry.list_server_notices(session),
        ]

    def _get_skills(self, session: Session) -> dict[str, str]:
        skills, _ = self._registry.dependencies.skills_of(session)
        return {name: skill.description for name, skill in skills.items()}
