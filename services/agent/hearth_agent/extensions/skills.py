"""Skills as agentskills.io specifies them: a folder with a SKILL.md, of which only the opening is loaded."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import yaml

from hearth_agent.extensions.agents_md import named_in
from hearth_agent.workspace.boundaries import Workspace
from hearth_agent.workspace.text_files import read_text
from hearth_agent.workspace.walking import project_folders
from hearth_common.errors import HearthError, InvalidError

MAX_NAME_CHARACTERS = 64
MAX_DESCRIPTION_CHARACTERS = 1024
MAX_FILE_BYTES = 2**20

_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)---[ \t]*(?:\n|\Z)(.*)", re.DOTALL)
_BARE_DESCRIPTION = re.compile(r"^description: +(?=[^\"'>|\n].*: )", re.MULTILINE)


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str
    folder: Path


class Skills:
    def __init__(self, home: Path) -> None:
        self.own_folder = home / "skills"

    def found(self, workspace: Workspace, further: list[str]) -> tuple[dict[str, Skill], list[str]]:
        """By name, and why any was left out. Of two with one name, the nearer counts."""
        project = [
            each / name / "skills"
            for each in project_folders(workspace.root)
            for name in (".hearth", ".agents")
        ]
        skills: dict[str, Skill] = {}
        problems = []
        for folder in (*project, *map(Path, further), self.own_folder, Path.home() / ".agents" / "skills"):
            for file in _files_in(folder):
                try:
                    status = workspace.locate(str(file)).stat()
                    skill = _read(file, status.st_mtime_ns, status.st_size)
                    skills.setdefault(skill.name, skill)
                except (HearthError, OSError) as error:
                    problems.append(f"{file} was left out. {error}")
        return skills, problems

    def new_file(self, name: str, description: str, body: str) -> tuple[Path, str]:
        """Where a skill of the owner's goes, and its text."""
        facts = {
            "name": re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-"),
            "description": " ".join(description.split()),
        }
        _check(**facts)
        opening = yaml.safe_dump(
            facts, sort_keys=False, allow_unicode=True, width=2 * MAX_DESCRIPTION_CHARACTERS
        )
        return self.own_folder / facts["name"] / "SKILL.md", f"---\n{opening}---\n\n{body.strip()}\n"


def _files_in(folder: Path) -> list[Path]:
    with suppress(OSError):
        return [file for name in sorted(os.listdir(folder)) if (file := named_in(folder / name, "skill.md"))]
    return []


@lru_cache(maxsize=1024)
def _read(file: Path, _modified: int, size: int) -> Skill:
    if size > MAX_FILE_BYTES:
        raise InvalidError(f"It is over {MAX_FILE_BYTES >> 20} MB.")
    if not (parts := _FRONT_MATTER.match(read_text(file))):
        raise InvalidError("It has to open with a name and a description, between two lines of ---.")
    try:  # people write "Use when: …" without the quotes that YAML wants
        facts = yaml.load(_BARE_DESCRIPTION.sub("description: >-\n  ", parts[1]), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InvalidError(f"Its front matter is not YAML: {' '.join(str(error).split())}") from error
    pairs = facts.items() if isinstance(facts, dict) else ()
    texts = {key.lower(): " ".join(value.split()) for key, value in pairs if isinstance(value, str)}
    name, description = texts.get("name", "").lower(), texts.get("description", "")
    _check(name, description)
    if name != file.parent.name.lower():
        raise InvalidError(f"Its name, {name}, has to be that of its folder.")
    return Skill(name, description, parts[2].strip(), file.parent.resolve())


def _check(name: str, description: str) -> None:
    if not _NAME.fullmatch(name) or len(name) > MAX_NAME_CHARACTERS:
        raise InvalidError(
            f"A skill needs a name of up to {MAX_NAME_CHARACTERS} letters, digits and single hyphens."
        )
    if not 0 < len(description) <= MAX_DESCRIPTION_CHARACTERS:
        raise InvalidError(f"A skill needs a description of up to {MAX_DESCRIPTION_CHARACTERS:,} characters.")
