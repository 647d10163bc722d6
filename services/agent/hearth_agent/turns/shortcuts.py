"""Messages that code can answer at once. The patterns are English."""

import os
import platform
import re
import shutil
from collections.abc import Callable
from datetime import datetime
from importlib.metadata import version

import psutil

from hearth_agent.language.english import POLITE
from hearth_agent.session import Session
from hearth_agent.tools.builtin.schedules import listed
from hearth_agent.tools.registry import ToolRegistry

MAX_CHARACTERS = 80
INBOX_ITEMS = 10

Shortcut = Callable[[ToolRegistry, Session], str]

_SHOW = r"(?:(?:list|show|show me|what are|check)(?: all)?(?: my| your| the)? |my )"
_ASKS = r"(?:what(?:'?s| is) |tell me )(?:the |today's )?(?:current )?"


def _time(registry: ToolRegistry, _: Session) -> str:
    return f"It is {datetime.now(registry.dependencies.schedules.zone()):%H:%M}."


def _date(registry: ToolRegistry, _: Session) -> str:
    now = datetime.now(registry.dependencies.schedules.zone())
    return f"It is {now:%A}, {now.day} {now:%B %Y}."


def _schedules(registry: ToolRegistry, _: Session) -> str:
    return listed(registry.dependencies.schedules)


def _inbox(registry: ToolRegistry, _: Session) -> str:
    items = registry.dependencies.inbox.recent(None, None, INBOX_ITEMS)
    lines = (
        f"- {each.title} ({each.kind}, {each.status}{'' if each.read else ', unread'})" for each in items
    )
    return "\n".join(lines) or "Your inbox is empty."


def _skills(registry: ToolRegistry, session: Session) -> str:
    skills, problems = registry.dependencies.skills_of(session)
    lines = [*(f"- `{name}`: {skill.description}" for name, skill in skills.items()), *problems]
    return "\n".join(lines) or "There are no skills. Say “learn this as a skill: …”."


def _tools(registry: ToolRegistry, session: Session) -> str:
    return "\n".join(f"- `{name}`: {tool.description}" for name, tool in registry.get_tools(session).items())


def _system(registry: ToolRegistry, _: Session) -> str:
    memory, disk = psutil.virtual_memory(), shutil.disk_usage(registry.dependencies.boundaries.default_folder)
    return "\n".join(
        [
            f"- {platform.system()} {platform.release()} on {platform.machine()}, {os.cpu_count()} cores",
            f"- Memory: {memory.available / 1e9:.1f} of {memory.total / 1e9:.1f} GB free",
            f"- Disk: {disk.free / 1e9:.0f} of {disk.total / 1e9:.0f} GB free",
            f"- Hearth {version('hearth-assistant')} on Python {platform.python_version()}",
        ]
    )


_FOR_ALL = {
    _time: rf"what time is it|{_ASKS}time|current time|tell me what time it is",
    _date: rf"what (?:day|date) is (?:it|today)|{_ASKS}date|today's date",
    _tools: rf"{_SHOW}tools|what tools do you have",
}
_FOR_THE_OWNER = {
    _schedules: rf"{_SHOW}(?:scheduled tasks|schedules?|reminders)|list tasks|what(?:'s| is) scheduled",
    _inbox: rf"(?:{_SHOW}|what(?:'s| is) in my )?inbox",
    _skills: rf"{_SHOW}skills|what skills do you have",
    _system: rf"{_SHOW}?system (?:info|information|status)|sysinfo",
}
_PATTERNS = {
    shortcut: re.compile(rf"{POLITE}(?:{pattern})(?: right now| now| today)?(?:,? please)?\W*", re.I)
    for shortcut, pattern in (_FOR_ALL | _FOR_THE_OWNER).items()
}


def shortcut_for(session: Session, words: str) -> Shortcut | None:
    text = " ".join(words.replace("’", "'").split()) if len(words) <= MAX_CHARACTERS else ""
    usable = _PATTERNS if session.transcript.caller.is_owner else _FOR_ALL
    return next((shortcut for shortcut in usable if _PATTERNS[shortcut].fullmatch(text)), None)
