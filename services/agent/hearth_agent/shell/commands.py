"""What a command line would do, as far as that can be told without running it."""

import os
import re
import shlex
from dataclasses import dataclass

from hearth_agent.shell.syntax import SHELLS, commands_in, is_one_command, plain_pipelines, redirections_in
from hearth_agent.workspace.boundaries import Workspace
from hearth_common.errors import ForbiddenError, InvalidError

MAX_COMMAND_BYTES = 100_000  # Linux takes 128 KiB in one argument

# No option makes one of these write a file or start another program.
_READERS = {"ls", "cat", "head", "tail", "wc", "pwd", "echo", "grep", "du", "df", "stat", "cut", "nl", "tr"}
_READERS |= {"whoami", "uname", "which", "basename", "dirname", "cmp", "true"}
# These change what the commands after them mean.
_SHELL_STATE = re.compile(
    r"cd|pushd|popd|export|declare|typeset|local|readonly|unset|set|shopt|alias|source|\.|eval|exec|hash"
    r"|enable|trap|read|mapfile|readarray|printf|let|getopts|builtin|command|time|umask|coproc|if|then|else"
    r"|elif|fi|for|while|until|do|done|case|esac|select|function|.*=.*"
)
_GIT = r"git (?:-[cC] \S+ |-\S+ )*"
_DANGERS = {
    "deletes whole folders or many files": r"rm (.* )?(-[a-zA-Z]*[rRf]|--recursive|--force|\S*\*)|shred "
    r"|find .*(-delete|-exec(dir)? rm)|xargs (.* )?rm\b|rsync .*--delete",
    "runs as another user": r"(sudo|su|doas|pkexec)( |$)",
    "can wipe a disk or a file": r"(mkfs\S*|fdisk|parted|wipefs|truncate) |dd .*of=|diskutil erase",
    "changes who may use many files": r"ch(mod|own|grp) (.* )?(-[a-zA-Z]*R|--recursive|0?777)",
    "throws away work in git": rf"{_GIT}(reset .*--hard|clean|restore|checkout (.* )?(--|\.|-f)( |$)"
    r"|stash (drop|clear)|branch .*-D|push .*(--force|-f\b|--delete| \+)|filter-branch|reflog expire)",
    "stops programs or the machine": r"(shutdown|reboot|halt|poweroff|killall|pkill|crontab -r)( |$)"
    r"|kill .*-1$",
}
_CHANGERS = {"rm", "rmdir", "mv", "tee", "sed", "truncate", "chmod", "ln", "touch"}
_ONLY_NAMES = re.compile(r"(echo|printf|git check-ignore|git rm .*--cached) ")
_RUNS_CODE = {*SHELLS, "python", "python3", "perl", "ruby", "node", "eval", "source"}
_UNTRACKED_EFFECT = re.compile(
    rf"(mkdir|rmdir|kill|pkill) "
    rf"|{_GIT}(?!-|(status|log|diff|show|blame|grep|shortlog|ls-\w+|rev-\w+)\b|branch$)"
)
_NETWORK = re.compile(
    r"(curl|wget|ssh|scp|sftp|ping|dig|nslookup|gh|npx|uvx|apt|apt-get|brew)( |$)"
    rf"|{_GIT}(clone|fetch|pull|push|ls-remote)\b"
    r"|(python3? -m |uv )?(pip3?|pipx|uv|npm|pnpm|yarn|cargo|go|gem|bundle|poetry|conda) "
    r"(install|i|ci|add|sync|update|upgrade|get|fetch|download)\b"
)


@dataclass(frozen=True)
class Command:
    subjects: tuple[str, ...]
    """It is allowed when each of these is: a program that only reads, or the exact text of anything else."""
    parts: tuple[str, ...]
    """It is refused when any of these is. The first stands for the whole."""
    dangers: tuple[str, ...]
    only_reads: bool
    uses_network: bool
    uses_git: bool
    has_untracked_effects: bool
    """It may change what a snapshot of the working directory does not show."""


def understand(line: str, workspace: Workspace) -> Command:
    if "\0" in line or not line.strip() or len(line.encode(errors="replace")) > MAX_COMMAND_BYTES:
        raise InvalidError(f"A command needs between 1 and {MAX_COMMAND_BYTES:,} bytes, and no zero byte.")
    commands, written = list(commands_in(line)), redirections_in(line)
    _refuse_blocked(commands, written, workspace)
    texts, programs = [" ".join(words) for words in commands], {words[0] for words in commands}
    dangers = [
        danger for danger, pattern in _DANGERS.items() if any(re.match(pattern, text) for text in texts)
    ]
    if programs & {"curl", "wget", "base64"} and programs & _RUNS_CODE:
        dangers.append("may run code that it downloads or decodes")
    if any(re.match(r"/dev/(?!null|std|tty|fd)|/etc/|/boot/", each) for each in written):
        dangers.append("uses a device or a system file")
    if re.search(r"(?<![\w:])([\w:]+) *\(\) *\{ *\1 *\| *\1", line):
        dangers.append("starts processes without end")
    subjects, only_reads = _subjects(line, workspace)
    return Command(
        subjects=subjects,
        parts=(
            shlex.join(commands[0]) if is_one_command(line) and commands else line.strip(),
            *map(shlex.join, commands),
            *programs,
        ),
        dangers=tuple(f"It {danger}." for danger in dangers),
        only_reads=only_reads,
        uses_network=any(map(_NETWORK.match, texts)),
        uses_git="git" in programs,
        has_untracked_effects=any(map(_UNTRACKED_EFFECT.match, texts)),
    )


def _subjects(line: str, workspace: Workspace) -> tuple[tuple[str, ...], bool]:
    pipelines = plain_pipelines(line) or []
    parsed = [[shlex.split(command) for command in pipeline] for pipeline in pipelines]
    if not parsed or any(_SHELL_STATE.fullmatch(words[0]) for pipeline in parsed for words in pipeline):
        return (line.strip(),), False
    subjects: list[str] = []
    for texts, pipeline in zip(pipelines, parsed, strict=True):
        reads_inside = all(_reads_inside(words, workspace) for words in pipeline)
        subjects += [words[0] for words in pipeline] if reads_inside else [" | ".join(texts)]
    return tuple(dict.fromkeys(subjects)), set(subjects) <= _READERS


def _reads_inside(words: list[str], workspace: Workspace) -> bool:
    def stays_inside(word: str) -> bool:
        follows_links = word.startswith(("--d", "--fi")) or re.match(
            r"-\w*[LD]" if words[0] != "grep" else r"-\w*[RS]", word
        )
        if follows_links or ("/" in word and word.startswith("-")):
            return False
        if not re.search(r"[*?]", word):
            return workspace.holds(workspace.resolve(word))
        if re.search(r"[*?].*/|(^|/)\.[*?.]|^/|\*\*", word):
            return False
        return all(workspace.holds(workspace.resolve(str(each))) for each in workspace.root.glob(word))

    arguments = [word for word in words[1:] if not re.fullmatch(r"2?>(&1|/dev/null)?|/dev/null", word)]
    return words[0] in _READERS and all(map(stays_inside, arguments))


def _refuse_blocked(commands: list[list[str]], written: list[str], workspace: Workspace) -> None:
    """A sandbox hides these anyway. This gives the reason, and covers the plain cases without one."""
    changing = [word for words in commands if words[0] in _CHANGERS for word in words[1:]]
    if any(".git" in word.split("/") for word in (*written, *changing)):
        raise ForbiddenError("Only git itself may change .git, since that cannot be undone.")
    opened = [word for words in commands if not _ONLY_NAMES.match(" ".join(words)) for word in words[1:]]
    for word in {*written, *(word for word in opened if not word.startswith(("--exclude", "--ignore")))}:
        name = re.sub(r"^\$\{?HOME\}?", "~", word.rpartition("=")[2].removeprefix("@"))
        if name and len(name) < 4096 and not re.match(r"/dev/|/proc/(?!.*/(environ|mem|root|cwd|fd))", name):
            path = workspace.resolve(name)
            if workspace.boundaries.access(path) == "hidden" and (word in written or os.path.lexists(path)):
                raise ForbiddenError(f"{word} is blocked: it may hold secrets, or is Hearth's own data.")
