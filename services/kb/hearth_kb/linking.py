"""Which file a link leads to, by Obsidian's rules."""

import posixpath
from collections.abc import Iterable

from hearth_common.wire.kb import CANON
from hearth_kb.markdown.tags import folded


def link_name(path_or_target: str) -> str:
    """The same for a file and for every link that could lead to it."""
    return _bare(path_or_target).rpartition("/")[2]


def folder_of(path: str) -> str:
    return posixpath.dirname(path.removeprefix(CANON))


def is_relative_path(target: str, source: str, path: str) -> bool:
    return _bare(posixpath.normpath(posixpath.join(folder_of(source), target))) == _bare(path)


def is_full_path(target: str, path: str) -> bool:
    return _bare(target).lstrip("/") == _bare(path)


def resolve(target: str, source: str, namesakes: Iterable[str]) -> str | None:
    """`namesakes` are the files with the target's `link_name`. Canon and the vault each prefer their own."""
    ranked = []
    here = f"{folder_of(source)}/"
    for path in namesakes:
        full, relative = is_full_path(target, path), is_relative_path(target, source, path)
        if full or relative or _bare(path).endswith(f"/{_bare(target)}"):
            abroad = path.startswith(CANON) != source.startswith(CANON)
            nearby = path.removeprefix(CANON).startswith(here)
            ranked.append((abroad, not full, not relative, not nearby, len(path), path))
    return min(ranked)[-1] if ranked else None


def _bare(path: str) -> str:
    return folded(path.removeprefix(CANON)).removesuffix(".md")
