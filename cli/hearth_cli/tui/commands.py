"""The slash commands. Each takes the rest of the line and returns what to show. Its docstring is help."""

import re
from collections.abc import Awaitable, Callable, Iterable
from typing import TYPE_CHECKING

from hearth_cli.chatting import inbox_line
from hearth_cli.connection import Json, events_in, route_of
from hearth_cli.tui import phrases
from hearth_cli.tui.chat import in_background
from hearth_common.errors import InvalidError, NotFoundError

if TYPE_CHECKING:
    from hearth_cli.tui.app import HearthApp

type Command = Callable[[HearthApp, str], Awaitable[str]]

LISTED = 10
KEYS = """Enter sends. Ctrl+J, Alt+Enter or \\ and Enter start a line. Tab completes. Up recalls.
@file attaches a file. !cmd runs a command and shares its output; !!cmd does not share it.
Ctrl+C stops the turn · Ctrl+D leaves · PgUp PgDn scroll · Ctrl+R reasoning
F2 copy mode · F4 full tool panels · F5 files · F6 F7 other file · F8 running command"""

COMMANDS: dict[str, Command] = {}


def command(function: Command) -> Command:
    COMMANDS["/" + function.__name__.rstrip("_")] = function
    return function


def _lines(lines: Iterable[str], if_none: str) -> str:
    return "\n".join(lines) or if_none


@command
async def help_(_: HearthApp, __: str) -> str:
    """Show this"""
    return "\n".join([*(f"{name:11}{each.__doc__}" for name, each in COMMANDS.items()), "", KEYS])


@command
async def new(app: HearthApp, _: str) -> str:
    """Start a new chat in this directory"""
    return await app.start_new_chat()


@command
async def clear(app: HearthApp, _: str) -> str:
    """The same as /new. The old chat is kept"""
    return await app.start_new_chat()


@command
async def exit_(app: HearthApp, _: str) -> str:
    """Leave"""
    app.exit()
    return ""


@command
async def tools(app: HearthApp, _: str) -> str:
    """List the tools"""
    found = await app.chat.items("/v1/agent/tools", working_dir=app.chat.folder or "")
    return "\n".join(f"{each['name']}: {each['description']}" for each in found)


@command
async def skills(app: HearthApp, _: str) -> str:
    """List the skills"""
    if not app.chat.log.started["skills"]:
        return "Skills are off in this chat."
    found = await app.chat.call("GET", "/v1/agent/skills", working_dir=app.chat.folder or "")
    lines = [*(f"{each['name']}: {each['description']}" for each in found["items"]), *found["problems"]]
    lines += [f"And those in {folder}" for folder in app.chat.log.started["skills_paths"]]
    return _lines(lines, 'There are none. Say "learn this as a skill: …".')


@command
async def agents(app: HearthApp, _: str) -> str:
    """List the AGENTS.md files that this chat has read"""
    return _lines(app.chat.log.started["agents_md"], "This chat has read no AGENTS.md.")


@command
async def stats(app: HearthApp, _: str) -> str:
    """Show this chat's counts and timings"""
    found = await app.chat.call("GET", "stats")
    last = {f"last turn's {name}": value for name, value in (found.pop("last_turn") or {}).items()}
    return "\n".join(
        f"{name.replace('_', ' ')}: {value}" for name, value in {"chat": app.chat.id, **found, **last}.items()
    )


@command
async def compact(app: HearthApp, _: str) -> str:
    """Give the model a summary in place of the chat so far"""
    app.say("Summarising…")
    await app.chat.call("POST", "compact")
    return "Summarised. You still see every message."


@command
async def model(app: HearthApp, name: str) -> str:
    """[ROLE|NAME] List models, switch this chat's role, or change the chat model"""
    state = await app.chat.call("GET", "/v1/modelmgr")
    if any(each["role"] == name for each in state["roles"]):
        return f"{(await app.chat.call('PUT', 'model', {'role': name}))['model']} answers in this chat."
    if name:
        await app.chat.call("PUT", "/v1/modelmgr/roles/chat", {"model": name})
        return f"{name} is now the chat model, in every chat."
    lines = [
        each["name"]
        + "".join(f"  {role['role']}" for role in state["roles"] if role["model"] == each["name"])
        for each in state["models"]
        if each["chats"]
    ]
    return _lines(lines, "No model is installed yet. /diagnose says more.")


@command
async def undo(app: HearthApp, _: str) -> str:
    """Take back the last change to files, to a note, or the last forgetting"""
    if not (undoable := app.chat.log.undoable):
        raise NotFoundError("This chat has nothing to undo.")
    if undoable[-1][0] == "files":
        await app.chat.call("POST", "undo", {"turn": undoable[-1][1]})
        return ""
    kind, number = undoable.pop()
    if kind == "note":
        return str((await app.chat.call("POST", "/v1/kb/undo", {"id": number}))["summary"])
    return f"Remembered again: {(await app.chat.call('POST', f'/v1/memory/{number}/restore'))['text']}"


@command
async def rate(app: HearthApp, verdict: str) -> str:
    """good|bad|none Rate the last reply, for `hearth eval export`"""
    ratings = {"good": "good", "bad": "bad", "none": None}
    if verdict.lower() not in ratings:
        raise InvalidError("Say /rate good, /rate bad or /rate none.")
    return await _rate_last(app, {"rating": ratings[verdict.lower()]})


@command
async def correct(app: HearthApp, reply: str) -> str:
    """TEXT Say what the last reply should have been, for the same"""
    if not reply:
        raise InvalidError("Give the reply as it should have been.")
    return await _rate_last(app, {"correction": reply})


@command
async def memory(app: HearthApp, words: str) -> str:
    """[WORDS] Show the latest facts, or search all that was said"""
    query = {"q": words} if words else {"kind": "fact", "state": "live"}
    found = await app.chat.items("/v1/memory" + "/search" * bool(words), limit=LISTED, **query)
    lines = (f"{each['id']:>5}  {each['at'][:10]}  {each.get('excerpt', each['text'])}" for each in found)
    return _lines(
        lines, "Nothing is remembered." if words else 'There are no facts yet. Say "remember that …".'
    )


@command
async def forget(app: HearthApp, what: str) -> str:
    """WORDS|ID Forget a fact. `hearth memory forget` erases for good"""
    if not what:
        raise InvalidError("Say what to forget: some of its words, or its id from /memory.")
    if not what.isdecimal():
        found = await app.chat.items("/v1/memory/search", q=what, kind="fact", limit=LISTED)
        meant = [each for each in found if all(word in each["text"].lower() for word in what.lower().split())]
        if len(meant) != 1:
            choices = (f"/forget {each['id']}  {each['text']}" for each in meant or found[:3])
            return "\n".join(["Nothing was forgotten." + " Which one?" * bool(found), *choices])
        what = meant[0]["id"]
    fact = await app.chat.call("POST", f"/v1/memory/{what}/forget")
    app.chat.log.undoable.append(("forgot", fact["id"]))
    return f"Forgot: {fact['text']} /undo brings it back."


@command
async def knowledge(app: HearthApp, words: str) -> str:
    """[WORDS] Search the notes"""
    if not words:
        status = await app.chat.call("GET", "/v1/kb/status")
        return (
            f"{status['total']:,} notes, {status['pending']:,} still being indexed. Add words to search them."
        )
    found = await app.chat.items("/v1/kb/search", q=words, limit=LISTED // 2)
    return _lines(
        (f"{each['path']} > {each['heading']}\n  {each['summary']}" for each in found), "Nothing was found."
    )


@command
async def plan(app: HearthApp, choice: str) -> str:
    """always|never|auto Choose whether this chat answers by plans"""
    choices = {"always": True, "never": False, "auto": None}
    if choice not in choices:
        raise InvalidError("Say /plan always, /plan never or /plan auto.")
    app.chat.plans = choices[choice]
    return f"Plans in this chat: {choice}."


@command
async def inbox(app: HearthApp, _: str) -> str:
    """Read what schedules and research have brought"""
    unread = [each for each in await app.chat.items("/v1/inbox") if not each["read"]]
    for item in unread:
        await app.chat.call("PATCH", f"/v1/inbox/{item['id']}", {"read": True})
    return _lines(
        (f"{inbox_line(each)}\n{each['text']}".strip() for each in reversed(unread)), "Nothing is unread."
    )


@command
async def queue(app: HearthApp, action: str) -> str:
    """[clear] Show the messages and the background work that are waiting"""
    if action == "clear":
        app.queued.clear()
    background = (await app.chat.call("GET", "/v1/modelmgr"))["background"]
    return _lines([*(f"Message: {each.text}" for each in app.queued), *background], "Nothing is waiting.")


@command
async def settings(app: HearthApp, change: str) -> str:
    """[NAME VALUE|default] Show the settings, or save one for Hearth's next start"""
    name, _, value = (each.strip() for each in change.partition(" "))
    known = {each["name"]: each for each in await app.chat.items("/v1/settings")}
    if name and name not in known:
        raise InvalidError(f"These can be set here: {', '.join(known)}.")
    if value:
        known[name] = await app.chat.call(
            "PUT", f"/v1/settings/{name}", {"value": None if value == "default" else value}
        )
    return "\n".join(
        f"{each['name']}: {each['value']}{' (from the next start)' * (each['value'] != each['running'])}"
        for each in known.values()
        if name in ("", each["name"])
    )


@command
async def authorize(app: HearthApp, action: str) -> str:
    """[revoke ID] Show the permission rules, or take one back"""
    if action:
        if not (named := re.fullmatch(r"revoke +([0-9a-zA-Z]+)", action)):
            raise InvalidError("Give `revoke` and the id of a rule. /authorize alone lists them.")
        await app.chat.call("DELETE", f"/v1/agent/rules/{named[1]}")
    lines = [
        f"{rule['id']}  {'allow' if rule['allow'] else 'deny'} {'here' if rule['session_id'] else 'always'}"
        f"  {rule['tool']}: {rule['subject'] or 'anything'}"
        for rule in await app.chat.items("/v1/agent/rules")
        if rule["session_id"] in (None, app.chat.id)
    ]
    lines += ["This chat was started with --yolo, so it never asks."] * app.chat.log.started["yolo"]
    return _lines(lines, "There are no rules, so Hearth asks each time.")


@command
async def diagnose(app: HearthApp, _: str) -> str:
    """Check Hearth, its models, notes, memory and MCP servers"""
    state = await app.chat.call("GET", "/v1/modelmgr")
    lines = [f"Hearth at {app.chat.hearth.url}: {(await app.chat.call('GET', '/health'))['status']}"]
    lines += [f"Loaded: {', '.join(state['resident']) or 'no model'}", *state["problems"]]
    lines += [f"{each['step']}…" for each in state["progress"]]
    lines += [f"{each['role']}: {each['note']}" for each in state["roles"] if each["note"]]
    for name, service in (("Notes", "kb"), ("Memories", "memory")):
        status = await app.chat.call("GET", f"/v1/{service}/status")
        lines.append(f"{name}: {status['total']:,}, {status['pending']:,} pending. {status['problem'] or ''}")
    servers = await app.chat.call("GET", "/v1/agent/mcp", working_dir=app.chat.folder or "")
    lines += [f"MCP {each['name']}: {each['status']} {each['problem'] or ''}" for each in servers["items"]]
    return "\n".join([*lines, *servers["problems"]])


@command
async def copy(app: HearthApp, which: str) -> str:
    """[all|N] Copy the last reply, the whole chat, or the Nth reply from the end"""
    replies = [turn.text for turn in app.chat.log.turns if turn.text]
    back = int(which) if which.isdecimal() else 1 if which in ("", "last", "all") else 0
    if not 0 < back <= len(replies):
        raise InvalidError(f"This chat has {len(replies)} replies. Give last, all, or a number up to that.")
    app.copy_to_clipboard(app.as_text() if which == "all" else replies[-back])
    return "Copied, if this terminal lets programs do so. If not, use F2."


@command
async def expand(app: HearthApp, which: str) -> str:
    """[all|N] Show a tool call in full; by default the last"""
    return await _unfold(app, which, full=True)


@command
async def collapse(app: HearthApp, which: str) -> str:
    """[all|N] Show it compactly again"""
    return await _unfold(app, which, full=False)


@command
async def phrases_(app: HearthApp, action: str) -> str:
    """[refresh|off|reset] Show the status phrases, have the model add some, or do without"""
    if action == "refresh":
        return _lines(
            app.phrases.add_from(await _ask_aside(app, phrases.REQUEST)), "The model gave none that would do."
        )
    if action in ("off", "on", "reset"):
        app.phrases.keep([] if action == "off" else list(phrases.OWN))
    return " · ".join(app.phrases.all) or "Status phrases are off. /phrases reset brings them back."


@command
async def wisdom(app: HearthApp, _: str) -> str:
    """A saying from the model"""
    return await _ask_aside(app, "Say one short, wise sentence about patience, craft or home.")


async def _rate_last(app: HearthApp, rating: Json) -> str:
    if not app.chat.log.turns:
        raise NotFoundError("This chat has no reply yet.")
    await app.chat.call("PUT", "rating", {"turn": app.chat.log.turns[-1].id, **rating})
    return ""


async def _unfold(app: HearthApp, which: str, *, full: bool) -> str:
    detail, calls = app.detail, app.chat.log.calls
    number = int(digits) if (digits := which.removeprefix("#")).isdecimal() else 0 if which else calls
    if which == "all":
        detail.tools, detail.exceptions = full, set()
    elif not 0 < number <= calls:
        raise InvalidError(f"This chat has {calls} tool calls. Give all, or the number beside one.")
    else:
        detail.exceptions = detail.exceptions - {number} | ({number} if full != detail.tools else set())
    await app.redraw(anew=True)
    return ""


async def _ask_aside(app: HearthApp, request: str) -> str:
    """In an unsaved chat of one model call, so that this one and memory stay as they are."""
    hearth, options = app.chat.hearth, {"save": False, "max_iterations": 1, "skills": False, "mcp": False}

    def ask() -> str:
        path, text = route_of(hearth.call("POST", "/v1/agent/session", options)["session_id"]), ""
        try:
            with hearth.open("POST", f"{path}/chat", {"content": request}) as response:
                for _, event in events_in(response):
                    if event["type"] in ("error", "permission_required"):
                        raise InvalidError(event.get("message", "The model gave no answer. Try again."))
                    text += event["content"] if event["type"] == "assistant_message" else ""
        finally:
            hearth.call("DELETE", path)
        return text.strip()

    app.say("Asking the model…")
    return await in_background(ask) or "The model gave no answer. Try again."
