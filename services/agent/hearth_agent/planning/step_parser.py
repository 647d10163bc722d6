"""What the words of a request or a task show. The patterns are English."""

import re
from itertools import batched

from hearth_agent.language.english import POLITE
from hearth_common.wire.modelmgr import SpecialistName

MAX_CHARACTERS = 2000

_CHANGE = (
    "create|make|write|save|put|add|append|edit|change|set|update|fix|rename|move|copy|delete|remove|replace"
    "|sort|store|remember|implement|refactor"
)
_ACTION = "run|execute|commit|install|build|count|test|rerun"
_LOOKUP = "read|find|look|search|check|list|open|fetch|get|show|see"
_THOUGHT = "tell|summari[sz]e|explain|compare|suggest|draft|translate|report|give|work out|calculate"
_VERB = rf"(?:{_CHANGE}|{_ACTION}|{_LOOKUP}|{_THOUGHT})\b"
_LEAD = r"(?:(?:and|then|next|first|second|third|finally|lastly|also|after that|afterwards|now)\b,? *)"
_ITEM = re.compile(r"^ *(?:\d+[.)]|[-*•]) +|(?<= )\(?\d\) ", re.M)
_BREAK = re.compile(rf"(?:[.,;!] +{_LEAD}*|\n+ *{_LEAD}*| {_LEAD}+)(?={POLITE}{_VERB})", re.I)
_QUOTED = re.compile(r'"[^"\n]*"|“[^”\n]*”|`[^`\n]*`')
_JUST_DO = re.compile(
    rf"{POLITE}(?:do (?:these|this|the following)(?: steps| things)?(?: in order)?)?\W*", re.I
)
_QUALIFIES = re.compile(r":\s|\?\s+\S|\b(don['’]t|do not|never|only|if|unless|without|before)\b", re.I)
_POINTS_BACK = re.compile(
    r"\b(it|them|th(at|is|ose|ese)(?! (folder|directory|repo|project))|above|your)\b", re.I
)
_FINDS_OUT = re.compile(r"\b(check|see|whether|which|if|find|tell|report)\b", re.I)
_DEBUGS = re.compile(r"\b(fix|debug|repair|why|bug)\b", re.I)
_RESUME = re.compile(
    rf"{POLITE}(resume|(resume|continue|go on with|retry)( the| that)? plan)(,? please)?\W*", re.I
)


def steps_in(request: str) -> list[str]:
    """Its list items, or its orders in a row. What is in quotation marks is never split."""
    if len(request) > MAX_CHARACTERS or "```" in request:
        return [request]
    masked = _QUOTED.sub(lambda found: "_" * len(found[0]), request)
    is_list = len(_ITEM.findall(masked)) > 1
    bounds = [
        0,
        *(end for each in (_ITEM if is_list else _BREAK).finditer(masked) for end in each.span()),
        None,
    ]
    parts = [request[start:end] for start, end in batched(bounds, 2, strict=True)]
    parts = [re.sub(rf"^{_LEAD}*", "", part.strip(" ,;\r\n"), flags=re.I) for part in parts]
    if is_list and _JUST_DO.fullmatch(parts[0]):
        del parts[0]
    elif is_list or _QUALIFIES.search(masked):  # the steps may be talked about, or hold only on a condition
        return [request]
    elif not is_order(parts[0]):
        parts = [". ".join(parts[:2]), *parts[2:]]
    return [part[:1].upper() + part[1:] for part in parts if part]


def is_order(text: str) -> bool:
    return _opens(_VERB, text)


def points_back(step: str) -> bool:
    """As in "save that poem"."""
    return bool(_POINTS_BACK.search(step))


def naming(path: str, task: str) -> str:
    """In "copy it", "it" is the file that was last worked on. In "write it", it is what was found."""
    return re.sub(
        r"^((?:copy|move|rename|delete|run|sort) )it\b", lambda verb: verb[1] + path, task, flags=re.I
    )


def asks_for_change(task: str) -> bool:
    return _opens(_CHANGE, task)


def makes_a_file(task: str) -> bool:
    return _opens("create|make|write|save|put|copy|store|sort", task)


def finds_out(task: str) -> bool:
    """Then a command that fails has answered it too."""
    return bool(_FINDS_OUT.search(task))


def asks_to_resume(message: str) -> bool:
    return bool(_RESUME.fullmatch(message))


def specialist_for(task: str) -> SpecialistName:
    if _DEBUGS.search(task):
        return "debugger"
    return "researcher" if _opens(_LOOKUP, task) else "general" if _opens(_THOUGHT, task) else "executor"


def _opens(verbs: str, text: str) -> bool:
    return bool(re.search(rf"(?:^|[.:] ){POLITE}(?:{verbs})\b", text, re.I))
