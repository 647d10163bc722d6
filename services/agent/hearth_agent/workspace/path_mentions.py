"""The files and folders that a message names."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import PurePath
from typing import Literal

from hearth_agent.workspace.boundaries import Workspace
from hearth_agent.workspace.walking import searchable_files

NAMES_SEARCHED = 3000

ENDINGS = (
    "txt|md|csv|tsv|json|jsonl|ya?ml|toml|ini|cfg|conf|log|xml|html?|css|py|sh|js|ts|tsx|jsx|go|rs|rb|java|c|h"
    "|cpp|sql|tex|pdf|docx|png|jpe?g|gif|webp|mp3|mp4|mov|wav|zip|tar|gz|bak|tmp"
)
RUNNERS = {".py": "python3", ".sh": "bash", ".js": "node"}
_WORD = re.compile(r"`([^`]+)`|\"([^\"]+)\"|“([^”]+)”|([\w~./-]*[\w/])")
_NEW_NAME = re.compile(
    rf"(?!node\.js)[^`\"]*\w\.({ENDINGS})|Makefile|Dockerfile|\.[a-z]+(ignore|rc|config)", re.I
)
_FILE_WORD = re.compile(r" (file|script|list|log)\b", re.I)
_FOLDER_WORD = re.compile(r" (sub)?(folder|directory|dir)\b", re.I)
_LEADS_TO_FOLDER = re.compile(r"\b(in|into|to|under|inside|from|folder|directory) $", re.I)

Kind = Literal["file", "folder", "new"]


@dataclass(frozen=True)
class Mention:
    kind: Kind
    path: str
    span: tuple[int, int]


def masked(text: str, mentions: list[Mention]) -> str:
    """As the classifier's examples are written."""
    for each in reversed(mentions):
        is_script = each.kind == "file" and each.path.endswith(tuple(RUNNERS))
        text = text[: each.span[0]] + ("SCRIPT" if is_script else each.kind.upper()) + text[each.span[1] :]
    return text


class Mentions:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def of(self, text: str) -> list[Mention]:
        found = []
        for word in _WORD.finditer(text):
            name, lead, rest = word[word.lastindex or 0], text[: word.start()], text[word.end() :]
            if "\0" not in name and not lead.endswith(":") and (meant := self._one(name, lead, rest)):
                found.append(Mention(*meant, word.span()))
        return found

    def _one(self, name: str, lead: str, rest: str) -> tuple[Kind, str] | None:
        """An everyday word counts only beside one such as "file" or "folder"."""
        path = os.path.join(self._workspace.root, os.path.expanduser(name))  # noqa: PTH118
        looks_like_path = bool(re.search(r"[./]\w|\w/", name))
        may_be_folder = looks_like_path or _FOLDER_WORD.match(rest) or _LEADS_TO_FOLDER.search(lead[-12:])
        if may_be_folder and name.strip("./") and os.path.isdir(path):
            return "folder", name.rstrip("/")
        if (looks_like_path or not name.islower() or _FILE_WORD.match(rest)) and os.path.isfile(path):
            return "file", name
        if _NEW_NAME.fullmatch(name):
            is_new = re.search(r"\b(called|named|as|create|new file,?) $", lead, re.I)
            same = (
                []
                if is_new
                else [each for each in self._files if f"/{each}".casefold().endswith(f"/{name}".casefold())]
            )
            return ("file", same[0]) if len(same) == 1 else ("new", name)
        if _FILE_WORD.match(rest) or name.casefold() in ("readme", "changelog"):
            same = [each for each in self._files if PurePath(each).stem.casefold() == name.casefold()]
            return ("file", same[0]) if len(same) == 1 else None
        return None

    @cached_property
    def _files(self) -> list[str]:
        files = searchable_files(self._workspace, self._workspace.root)
        return [self._workspace.name_of(entry.path) for entry in islice(files, NAMES_SEARCHED)]
