"""Two readings of a command line: a strict one for what is allowed, a wide one for what is flagged."""

import re
import shlex
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

MAX_NESTING = 4
MAX_WRAPPED_WORDS = 24

SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish"}
_TAKE_CODE = {*SHELLS, "eval", "su", "watch", "trap"}
_WRAPPERS = {"sudo", "doas", "env", "xargs", "nohup", "time", "timeout", "nice", "command", "builtin", "exec"}
_WRAPPERS |= {"setsid", "stdbuf", "busybox", "find", "watch", "parallel", "eval"}

_WORD = r"""(?:[\w@%+=:,./*?-]|'[^'\x00-\x1f]*'|"[^"$`\\!\x00-\x1f]*")++"""
_COMMAND = rf"{_WORD}(?:[ \t]++(?!2>){_WORD})*+(?:[ \t]++(?:2>&1|2?> ?/dev/null)(?![^\s;|&]))*+"
_PIPELINE = re.compile(rf"[ \t\n]*+({_COMMAND}(?:[ \t]*+\|[ \t]*+{_COMMAND})*+)[ \t]*+(?:&&|\|\||;|\n|\Z)")


def plain_pipelines(line: str) -> list[list[str]] | None:
    """Each as the text of its commands. None if bash would substitute, redirect or group anything."""
    pipelines, position, line = [], 0, line.rstrip(" \t\n")
    while position < len(line):
        if not (found := _PIPELINE.match(line, position)):
            return None
        pipelines.append(re.findall(_COMMAND, found[1]))
        position = found.end()
    return pipelines or None


def commands_in(line: str, depth: int = 0) -> Iterator[list[str]]:
    """The words of each command that may run, however it is chained, substituted or wrapped."""
    for node in _nodes(line):
        if node.type == "command" and (name := node.child_by_field_name("name")):
            words = [_word(each) for each in (name, *node.children_by_field_name("argument"))]
            wraps = PurePosixPath(words[0]).name in _WRAPPERS
            for start in range(min(len(words), MAX_WRAPPED_WORDS) if wraps else 1):
                yield (command := [PurePosixPath(words[start]).name, *words[start + 1 :]])
                if command[0] in _TAKE_CODE and depth < MAX_NESTING:
                    yield from commands_in("\n".join(each for each in command[1:] if " " in each), depth + 1)


def is_one_command(line: str) -> bool:
    return sum(node.type == "command" for node in _nodes(line)) == 1


def redirections_in(line: str) -> list[str]:
    redirections = (node for node in _nodes(line) if node.type == "file_redirect")
    return [_word(each) for node in redirections for each in node.children_by_field_name("destination")]


def _nodes(line: str) -> Iterator[Node]:
    waiting = [_parser().parse(line.replace("\\\n", "").encode(errors="replace")).root_node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children)


def _word(node: Node) -> str:
    text = (node.text or b"").decode(errors="replace")
    try:
        return " ".join(shlex.split(text))
    except ValueError:
        return text


@cache
def _parser() -> Parser:
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))
