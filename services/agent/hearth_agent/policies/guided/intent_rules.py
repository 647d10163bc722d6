"""Reads a message as a few steps. What it names limits what it can need, and a classifier picks among that.

A message that shows no sign of files, commands or notes is left to the model. The signs are English.
"""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from hearth_agent.language.english import POLITE, is_only_a_question
from hearth_agent.policies.guided.intent_patterns import is_about_notes, tool_asked_for
from hearth_agent.policies.guided.planned_calls import PlannedToolCall
from hearth_agent.workspace.boundaries import Workspace
from hearth_agent.workspace.path_mentions import ENDINGS, RUNNERS, Mention, Mentions, masked
from hearth_common.search.keywords import terms_of

MAX_CHARACTERS = 600
CHAT_MARGIN = 0.1  # a call that was not wanted costs more than one that is missed
OWN_THINGS_MARGIN = 0.25

Scorer = Callable[[str], Awaitable[dict[str, float]]]

_SIGNS_OF_WORK = re.compile(
    r"\b(files?|(sub)?folders?|director(y|ies)|repo|repository|git|(un)?commit(s|ted)?|branch|tests|disk"
    rf"|workspace|in here|shell|terminal|this (machine|computer|project)|installed|(?:{ENDINGS})s)\b"
    rf"|\B\*?\.({ENDINGS})\b|^{POLITE}(run|execute)\b",
    re.I,
)
_HOW_TO = re.compile(
    r"\b(how (do|can|would|should|does) (i|you|one|people|we)|how to|difference between|stands? for"
    r"|(what|which)('s| is)?( the)?( \w+)? command|is it (safe|possible|ok)|what (happens|would happen))\b",
    re.I,
)
_WROTE_DOWN = re.compile(r"\b(jot|jotted|wrote|written|write|noted)\b.*\bdown\b", re.I)
_OWN_THINGS = re.compile(
    r"\b(my (\w+ ){0,4}notes?|(my|the) vault|i (jot|jotted|wrote|noted)( \w+)? down|uncommitted"
    r"|(files?|folders?|in) here|this (folder|directory|repo|repository|machine))\b",
    re.I,
)
_NOT_TEXT = re.compile(r"\.(zip|tar|gz|tgz|xz|7z|bin|iso|mp3|mp4|mov|wav)$", re.I)
# Not "forget the blue one, make it red", which only changes the subject.
_FORGET = re.compile(
    rf"{POLITE}forget (?:that|about|(?:what|everything|all) (?:i (?:said|told you)|you know) about"
    r"|(?=my |where |who ))"
    r"\s*((?:[^.,;!?]|[.,]\S)+?)(?:,? please)?[.!?]?",
    re.I,
)
# What the user told is recalled anyway. What they asked, or were answered, has to be searched for.
_PAST_CHATS = re.compile(
    rf"(?=.*\b(yesterday|last \w+|ago|other day|(earlier|previous|other) chat|(in|on) (?-i:[A-Z\d])))"
    rf"\W*{POLITE}(what|which|when|remind me)\b.*\b(we (talk|discuss|chat|spe?[ao]k)|i ask"
    r"|you (say|said|tell|told|suggest|recommend|give|gave))",
    re.I,
)
# Without a time it means this chat, unless that has only just begun.
_PAST_REPLIES = re.compile(
    rf"\W*{POLITE}(what|which|when|where|who|how|why|remind me)\b[^.?!]*\b(did we (talk|discuss|decide)"
    r"|did you (say|tell|suggest|recommend|give|mention|propose|advise|come up)"
    r"|you (said|told|suggested|recommended|gave|mentioned|proposed|advised))\b",
    re.I,
)
_REMEMBER = re.compile(
    rf"{POLITE}(?:remember|don't (?:let me )?forget|keep in mind)(?: that|:|,)? "
    r"(?!when|what|how|the time)((?:[^.!?]|\.\S)+[.!]?)",
    re.I,
)
_LEARN = re.compile(
    rf"{POLITE}(learn|save|remember|create|make|add)\b[^.:]*\b(as a|a new|a|the) skill\b", re.I
)
_WEB = r"(?:the web|the internet|online)"
_WITH_ONE_ARGUMENT = {
    "web_search": (
        "query",
        re.compile(
            rf"{POLITE}(?:(?:search {_WEB}|web search)(?: for|:)? (.+)"
            rf"|(?:search for|look up|find) (.+) (?:on )?{_WEB})",
            re.I,
        ),
    ),
    "research": (
        "question",
        re.compile(
            rf"{POLITE}(?:research:?|do (?:some )?research (?:on|into|about)) "
            r"(?!(?:shows|suggests|says|is|has|was|papers?|methods?|on|in)\b)(.+)",
            re.I,
        ),
    ),
    "unschedule_task": (
        "which",
        re.compile(
            rf"{POLITE}(?:unschedule (.+)|stop reminding me (.+)|(?:cancel|delete|remove) (?:the |my )?"
            r"(?:(?:reminder|schedule|scheduled task) (.+)|(.+) (?:reminder|schedule)))",
            re.I,
        ),
    ),
}
_FETCH = re.compile(r"\b(fetch|read|open|summari[sz]e|what|look|check|get|tell)\b", re.I)
_URL = re.compile(r"https?://[^\s<>\"`]*[^\s<>\"`.,;:!?)']")
_SPELLED_OUT = re.compile(rf"{POLITE}(?:run|execute)(?: the command| this)?:? `([^`]+)`", re.I)
_THEN = re.compile(
    r"(?:(?:[,.]| and)+ (?:then|after that,?)|,? and) (?=(?:run|execute|commit|delete|rename|move|copy"
    r"|(?:add|append|change|set|update|remove|create)\b[^.]*\w\.\w)\b)",
    re.I,
)
_NEW_TITLE = re.compile(
    r"\bnote,? (?:called|titled|named) (?:[\"“']([^\"“”']+)[\"”']"
    r"|(.+?)(?=[:,]|\.(?: |$)| -| (?:with|that|saying|and|containing|listing|which)\b|$))",
    re.I,
)
_OLD_TITLE = re.compile(
    r"\b(?:my|the|our) ((?:(?!my |the |our |to |on |in )[\w'-]+ ){0,4}?[\w'-]+) note\b", re.I
)
_TITLES = {"create_note": _NEW_TITLE, "append_to_note": _OLD_TITLE}
# A note is written without asking, so the classifier's word alone is not enough for that.
_NOTE_SIGNS = {
    "find_note": re.compile(
        r"\?|\b(what|when|where|which|who|how|read|find|check|look|search|show|tell|pull)\b", re.I
    ),
    "new_note": re.compile(
        r"\bnote,? (called|titled|named)\b|\b(in|into|as) a (\w+ )?note\b|\bnew note\b", re.I
    ),
    "add_note": re.compile(rf"\b(?:to|on|in|onto|into) {_OLD_TITLE.pattern}", re.I),
}
_ABOUT_THE_WORKSPACE = re.compile(
    rf"\b(workspace|disk space|do i have|have i got)\b"
    rf"|^{POLITE}(run|execute|list|(make|create) .*(folder|director))",
    re.I,
)
_IT = re.compile(r"\b(?:(?:the|that|this) (?:file|script)|it)\b", re.I)
_ONE_ITEM_A_LINE = re.compile(r"\.(txt|md|csv|tsv|log|jsonl)$|(^|/)\.?\w+$", re.I)
_AT_THE_TOP = re.compile(
    r"\b(add|put|insert|stick)\w*\b.*\b(at|to) the (very )?(top|start|beginning)\b", re.I
)
_CHANGES = {"edit", "append", "remove", "write", "new_note", "add_note"}
_NOTE_TOOLS = {"find_note": "search_knowledge", "new_note": "create_note", "add_note": "append_to_note"}


@dataclass(frozen=True)
class Intent:
    text: str
    """The opening of the message, without what was pasted after it."""
    named_in: Callable[[str], list[Mention]]
    ordered: PlannedToolCall | None
    """What it orders in so many words."""
    is_work: bool
    """It may need files or commands."""
    may_need_notes: bool
    project: bool
    """The chat was given a working directory."""


def errand_in(
    message: str, workspace: Workspace | None, last_file: str | None, *, project: bool, opens_chat: bool
) -> Intent:
    """`last_file` is what "it" stands for, if the message names no other. A client has no workspace."""
    text = re.split(r"\n\s*\n|```", message[:MAX_CHARACTERS].replace("’", "'"))[0].strip()
    named_in: Callable[[str], list[Mention]] = Mentions(workspace).of if workspace else lambda _: []
    if not (named := named_in(text)) and last_file and _IT.search(text):
        named = named_in(text := _naming(last_file, text))
    has_file = any(each.kind == "file" for each in named)
    is_general = bool(_HOW_TO.search(text)) and not has_file
    about_notes = is_about_notes(masked(text, named)) or bool(_WROTE_DOWN.search(text))
    is_work = not is_general and bool(named or _SIGNS_OF_WORK.search(text))
    ordered = _ordered(
        message, text, is_about_files=bool(named) and not about_notes and (has_file or project)
    )
    if opens_chat and not (ordered or named) and _PAST_REPLIES.match(text):
        ordered = PlannedToolCall("recall", {"query": text})
    return Intent(text, named_in, ordered, is_work, about_notes and not (is_general or has_file), project)


async def steps_for(errand: Intent, score: Scorer) -> list[PlannedToolCall]:
    if errand.ordered or not (errand.is_work or errand.may_need_notes):
        return [errand.ordered] if errand.ordered else []
    steps: list[PlannedToolCall] = []
    earlier: list[Mention] = []
    for part in _THEN.split(errand.text):
        if not (named := errand.named_in(part)) and earlier:
            part = _naming(earlier[-1].path, part)
            named = errand.named_in(part)
        earlier += named
        scores = await score(masked(part, named))
        scores["chat"] += -OWN_THINGS_MARGIN if _OWN_THINGS.search(part) else CHAT_MARGIN
        need = max(_possible(errand, part, named), key=scores.__getitem__)
        steps += [step for step in _steps_of(need, part, named) if step not in steps]
    return steps


def _note_step(tool: str, words: str) -> PlannedToolCall:
    if tool == "write_claude_md":
        return PlannedToolCall(tool, {"file": "AGENTS.md" if "agents.md" in words.lower() else "CLAUDE.md"})
    title = _TITLES[tool].search(words) if tool in _TITLES else None
    return PlannedToolCall(tool, {"note": title[title.lastindex or 0]} if title else {})


def _naming(path: str, text: str) -> str:
    return _IT.sub(lambda _: f'"{path}"' if " " in path else path, text, count=1)


def _ordered(message: str, text: str, *, is_about_files: bool) -> PlannedToolCall | None:
    if (tool := tool_asked_for(message)) and (not is_about_files or tool == "write_claude_md"):
        return _note_step(tool, text)
    for name, (argument, order) in _WITH_ONE_ARGUMENT.items():
        if not is_about_files and (found := order.fullmatch(text.rstrip(".!? "))):
            return PlannedToolCall(name, {argument: found[found.lastindex or 0]})
    if _LEARN.match(text):
        return PlannedToolCall("learn_skill")
    if fact := _REMEMBER.fullmatch(text):
        return PlannedToolCall("remember", {"text": fact[1]})
    if (fact := _FORGET.fullmatch(text)) and terms_of(fact[1]):
        return PlannedToolCall("forget", {"query": fact[1]})
    if _PAST_CHATS.match(text):
        return PlannedToolCall("recall", {"query": text})
    if command := _SPELLED_OUT.match(message):
        return (
            None
            if re.fullmatch(r"\S+\.\w+", command[1])
            else PlannedToolCall("bash", {"command": command[1]})
        )
    url = _URL.search(text)
    return (
        PlannedToolCall("web_fetch", {"url": url[0]})
        if url and _FETCH.search(text) and not is_about_files
        else None
    )


def _possible(errand: Intent, text: str, named: list[Mention]) -> list[str]:
    kinds, needs = {each.kind for each in named}, []
    if "file" not in kinds:
        needs += ["chat"]
    elif not any(_NOT_TEXT.search(each.path) for each in named):
        needs += ["read", "edit", "append", "remove"]
    needs += ["write"] if "new" in kinds else []
    if errand.is_work and (
        errand.project or named or _OWN_THINGS.search(text) or _ABOUT_THE_WORKSPACE.search(text)
    ):
        needs += ["shell", "list", "grep"]
    needs += [need for need, sign in _NOTE_SIGNS.items() if errand.may_need_notes and sign.search(text)]
    return [need for need in needs if not (need in _CHANGES and is_only_a_question(text))]


def _steps_of(need: str, words: str, named: list[Mention]) -> list[PlannedToolCall]:
    """A file is read before it is edited or drawn on."""
    files, folders, new = (
        [each.path for each in named if each.kind == kind] for kind in ("file", "folder", "new")
    )
    reads = [PlannedToolCall("read", {"path": path}) for path in dict.fromkeys(files)]
    place = {"path": folders[0]} if folders else {}
    match need:
        case "read":
            return reads
        case "write":
            return [*reads, PlannedToolCall("write", {"path": new[-1]}, words=words)]
        case "edit" | "append" if _AT_THE_TOP.search(words):
            return [PlannedToolCall("append", {"path": files[-1], "at_start": True}, words=words)]
        case "append" if _ONE_ITEM_A_LINE.search(files[-1]) or files[-1].endswith(tuple(RUNNERS)):
            return [*reads[:-1], PlannedToolCall("append", {"path": files[-1]}, words=words)]
        case "edit" | "append" | "remove":
            return [
                *reads,
                PlannedToolCall("edit", {"path": files[-1]}, removes=need == "remove", words=words),
            ]
        case "shell":
            return [PlannedToolCall("bash", words=words)]
        case "grep":
            return [PlannedToolCall("grep", {"path": files[0]} if files else place)]
        case "list" if files or new:
            return [PlannedToolCall("glob", {"pattern": (files or new)[0].rpartition("/")[2]})]
        case "list" if re.search(
            rf"(?i)\b({ENDINGS}|python|markdown|text|named|called|find|where)s?\b", words
        ):
            return [PlannedToolCall("glob", place)]
        case "list":
            return [PlannedToolCall("list_dir", place or {"path": "."})]
    return [_note_step(_NOTE_TOOLS[need], words)] if need in _NOTE_TOOLS else []
