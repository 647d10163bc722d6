"""Which chat `hearth` or `hearth ask` is in, and the options that both take."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from hearth_common.errors import InvalidError

Directory = Annotated[
    Path | None, typer.Option("--dir", "-C", help="The working directory.", resolve_path=True)
]
Session = Annotated[str | None, typer.Option("--session", metavar="ID", help="Continue this chat.")]
Resume = Annotated[bool, typer.Option("--resume", help="Continue the directory's latest chat.")]
Unsaved = Annotated[bool, typer.Option("--no-session", help="Neither save nor remember this chat.")]
Yolo = Annotated[bool, typer.Option("--yolo", help="Ask no permission in this new chat.")]
Iterations = Annotated[
    int | None, typer.Option("--max-iterations", min=1, help="The most model calls in a turn.")
]
NoSkills = Annotated[bool, typer.Option("--no-skills", help="Use no skills.")]
SkillsPaths = Annotated[
    list[Path] | None, typer.Option("--skills-path", resolve_path=True, help="A further folder of skills.")
]
NoAgentsMd = Annotated[bool, typer.Option("--no-agents-md", help="Read no AGENTS.md.")]
NoMcp = Annotated[bool, typer.Option("--no-mcp", help="Use no MCP servers.")]

_WRONG_ORDER = (
    "--dir, --yolo, --no-session and the like are settled when a chat starts, and not when it goes on."
)


@dataclass(frozen=True)
class ChatOptions:
    directory: Path | None = None
    session: str | None = None
    resume: bool = False
    unsaved: bool = False
    yolo: bool = False
    max_iterations: int | None = None
    no_skills: bool = False
    skills_paths: list[Path] | None = None
    no_agents_md: bool = False
    no_mcp: bool = False

    def __post_init__(self) -> None:
        if (self.session or self.resume) and (
            self._differences() or (self.session and (self.resume or self.directory))
        ):
            raise InvalidError(_WRONG_ORDER)

    @classmethod
    def among(cls, arguments: dict[str, Any]) -> ChatOptions:
        """Typer needs each option spelled out as a parameter of the command."""
        return cls(**{each.name: arguments[each.name] for each in fields(cls)})

    def afresh(self) -> ChatOptions:
        return replace(self, session=None, resume=False)

    def new_session(self) -> dict[str, Any]:
        return self._differences() | {"working_dir": self.directory and str(self.directory)}

    def _differences(self) -> dict[str, Any]:
        """From a session with the usual options."""
        given = {
            "yolo": self.yolo,
            "max_iterations": self.max_iterations,
            "skills_paths": list(map(str, self.skills_paths or ())),
        }
        off = {
            "save": self.unsaved,
            "skills": self.no_skills,
            "agents_md": self.no_agents_md,
            "mcp": self.no_mcp,
        }
        return {name: value for name, value in given.items() if value} | {
            name: False for name, is_off in off.items() if is_off
        }
