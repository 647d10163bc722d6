"""Examples of commands like the one that is wanted. A small model adapts one better than it recalls one."""

import re
import shlex
import tomllib
from importlib.resources import files
from pathlib import PurePath

from hearth_agent.policies.guided.intent_patterns import asks_to_remove
from hearth_agent.prompts import PROMPTS
from hearth_agent.tools.description_index import DescriptionIndex
from hearth_agent.workspace.path_mentions import ENDINGS, RUNNERS, Mention, masked

SHOWN = 2
FLOOR = 0.3

_RECIPES: dict[str, str] = tomllib.loads(
    files(__package__).joinpath("shell_examples.toml").read_text(encoding="utf-8")
)
_NAME = re.compile(r"\b(FILES|FILE|SCRIPT|NEW|FOLDER|RUN|EXT)\b")
_KIND_OF_FILE = re.compile(rf"(?<![\w.])\.?({ENDINGS})(?:s\b| files?\b)|(?<!\w)\.(\w+)\b", re.I)


async def recipes_for(words: str, named: list[Mention], matcher: DescriptionIndex) -> list[str]:
    """Those that use all of the message's names, and need no others. The nearest comes last."""
    names = _names(words, named)
    wanted = {_root(name) for name in names.keys() - {"EXT"}} | (names.keys() & {"FILES"})
    names.setdefault("FOLDER", ".")
    may_remove = asks_to_remove(words)

    def suits(command: str) -> bool:
        used = set(_NAME.findall(command))
        if command.startswith("rm ") and not may_remove:
            return False
        if re.search(r"(-r|mv) FOLDER|FOLDER/$", command) and "FOLDER" not in wanted:
            return False
        return used <= names.keys() and wanted <= used | set(map(_root, used))

    usable = {purpose: "" for purpose, command in _RECIPES.items() if suits(command)}
    nearest = await matcher.best(masked(words, named), usable, SHOWN, 0 if named else FLOOR)
    lines = [PROMPTS.recipe.format(purpose=each, command=_RECIPES[each]) for each in reversed(nearest)]
    return [_NAME.sub(lambda name: names.get(name[0], name[0].lower()), line) for line in lines]


def _names(words: str, named: list[Mention]) -> dict[str, str]:
    names = {each.kind.upper(): _quoted(each.path) for each in reversed(named)}
    paths = list(dict.fromkeys(each.path for each in named if each.kind == "file"))
    if len(paths) > 1:
        names["FILES"] = " ".join(map(_quoted, paths))
    if paths and (runner := RUNNERS.get(PurePath(paths[0]).suffix)):
        names |= {"SCRIPT": names["FILE"], "RUN": f"{runner} {names['FILE']}"}
    if kind := _KIND_OF_FILE.search(words):
        names["EXT"] = kind[kind.lastindex or 0]
    return names


def _root(name: str) -> str:
    return "FILE" if name in ("FILES", "SCRIPT", "RUN") else name


def _quoted(path: str) -> str:
    return shlex.quote(f"./{path}" if path.startswith("-") else path)
