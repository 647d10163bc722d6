"""AGENTS.md, from the working directory up to the git root, and the owner's global one."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from hearth_agent.prompts import PROMPTS
from hearth_agent.workspace.boundaries import Workspace
from hearth_agent.workspace.text_files import read_text
from hearth_agent.workspace.walking import project_folders
from hearth_common.errors import HearthError
from hearth_common.text import count_tokens, split_by_tokens

NAME = "agents.md"
WINDOW_SHARE = 0.12


@dataclass
class Guidance:
    texts: list[str] = field(default_factory=list)
    """The nearest comes last, and so has the last word."""
    files: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def named_in(folder: Path, name: str) -> Path | None:
    """In any letter case."""
    try:
        return min((folder / each for each in os.listdir(folder) if each.casefold() == name), default=None)
    except OSError:
        return None


def find(workspace: Workspace, home: Path) -> list[Path]:
    return [file for folder in (*project_folders(workspace.root), home) if (file := named_in(folder, NAME))]


def read(files: list[Path], workspace: Workspace, home: Path, window: int) -> Guidance:
    """The nearest is served first from the budget."""
    guidance, room = Guidance(), int(window * WINDOW_SHARE)
    top = project_folders(workspace.root)[-1]
    for file in files:
        try:
            if file.parent != home and not workspace.locate(str(file)).is_relative_to(top):
                raise HearthError("It is a link to a file outside the project.")
            text = read_text(file).strip()
        except (HearthError, OSError) as error:
            guidance.notices.append(f"{file} was left out. {error}")
            continue
        kept = next(split_by_tokens(text, room), "") if room > 0 else ""
        if kept != text:
            counts = f"{count_tokens(kept):,} of its {count_tokens(text):,} tokens"
            guidance.notices.append(f"The model has only the first {counts} of {file}. Shorten it.")
        room -= count_tokens(kept) if kept == text else room
        if kept:
            name = "the user" if file.parent == home else file.relative_to(top)
            guidance.texts.insert(0, PROMPTS.agents_md.format(name=name, text=kept.strip()))
            guidance.files.append(str(file))
    return guidance
