"""`hearth ask`: one turn from a shell."""

import json
import os
import signal
import stat
import sys
from pathlib import Path

import typer

from hearth_cli import chatting
from hearth_cli.chat_options import ChatOptions
from hearth_cli.connection import Connection, Json, events_in, route_of
from hearth_cli.entrance import required_entrance
from hearth_cli.plain import apply_style, aside, printable
from hearth_common.errors import HearthError, InvalidError, UnavailableError
from hearth_common.place import read_place

ARGUMENT_CHARACTERS = 300
EXIT_DENIED = 3
EXIT_NOT_DONE = 4


def _message_of(words: str, files: list[Path]) -> Json:
    """What is piped in is attached to the words, or without any, is the message."""
    attached = chatting.read_files(files)
    piped, origin = _piped(), "typed"
    if not words.strip():
        try:
            words, origin = piped.decode("utf-8-sig"), "piped"
        except UnicodeDecodeError:
            raise InvalidError("What was piped in is not UTF-8 text.") from None
    elif piped.strip():
        attached.append(("stdin", piped))
    if not words.strip():
        raise InvalidError("A message needs some characters. Give words, or pipe them in.")
    return {"content": words, "origin": origin, "attachments": chatting.attachments_of(attached)}


def ask_once(
    words: str, files: list[Path], options: ChatOptions, role: str | None, *, plan: bool | None, as_json: bool
) -> None:
    turn = _Turn(quiet=as_json, kept=not options.unsaved)
    for name in ("SIGTERM", "SIGHUP"):  # like Ctrl+C, they stop the turn
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        message = _message_of(words, files) | {"plan": plan}
        hearth = Connection(*required_entrance(read_place()))
        turn.run(hearth, chatting.open_chat(hearth, options), message, role)
    except (HearthError, OSError) as error:
        turn.report["error"] = {"code": getattr(error, "code", "invalid"), "message": str(error)}
        raise
    finally:
        if as_json:
            print(json.dumps(turn.report))
    if turn.report["denied"]:
        raise typer.Exit(EXIT_DENIED)
    if turn.report["corrected"] or (turn.last_outcome == "needs_input" and not turn.report["changes"]):
        raise typer.Exit(EXIT_NOT_DONE)


class _Turn:
    def __init__(self, *, quiet: bool, kept: bool) -> None:
        self._quiet = quiet
        self._kept = kept
        self._plan: list[str] = []
        self._live = sys.stdout.isatty() and not quiet  # a pipe gets only finished replies, so none twice
        self._follows_reply = False
        """Text directly after a finished reply may be a correction, so it is printed only when complete."""
        self.last_outcome: str | None = None
        self.report: Json = dict.fromkeys(("session_id", "reason", "stats", "error"))
        self.report |= {
            "text": "",
            "sources": [],
            "tools": [],
            "denied": [],
            "changes": [],
            "corrected": False,
        }

    def run(self, hearth: Connection, session_id: str, message: Json, role: str | None) -> None:
        path, self.report["session_id"] = route_of(session_id), session_id
        try:
            if role:
                hearth.call("PUT", f"{path}/model", {"role": role})
            with hearth.open("POST", f"{path}/chat", message) as response:
                for _, event in events_in(response):
                    self._note(event)
                    if event["type"] == "permission_required":
                        self._answer(hearth, event)
                    elif not self._quiet:
                        self._show(event)
        except KeyboardInterrupt, EOFError, BrokenPipeError:  # left alone, the turn would run on
            hearth.call("POST", f"{path}/cancel")
            self.report["reason"] = "cancelled"
            raise
        finally:
            if not self._kept:
                hearth.call("DELETE", path)
        if self.report["reason"] is None:
            raise UnavailableError("Hearth stopped before the reply was finished.")
        if self.report["reason"] != "stop":
            raise HearthError(chatting.UNFINISHED[self.report["reason"]], code=self.report["reason"])
        if sys.stderr.isatty() and self._kept and not self._quiet:
            aside(f"To continue: hearth ask --session {session_id} …")

    def _note(self, event: Json) -> None:
        report = self.report
        report["sources"] += event.get("sources", [])
        match event:
            case {"type": "assistant_message", "content": content}:
                report["text"] = "\n\n".join(filter(None, [report["text"], content]))
            case {"type": "tool_start"}:
                report["tools"].append({"name": event["name"], "args": event["args"]})
            case {"type": "tool_result", "outcome": outcome}:
                self.last_outcome = outcome
                if report["tools"] and "outcome" not in report["tools"][-1]:
                    report["tools"][-1] |= {key: event[key] for key in ("success", "outcome", "output")}
            case {"type": "completed"}:
                report |= {key: event[key] for key in ("reason", "stats", "changes", "corrected")}
            case {"type": "error"}:
                raise HearthError(event["message"], code=event["code"])

    def _show(self, event: Json) -> None:
        match event:
            case {"type": "iteration_start"}:
                self._follows_reply = False
            case {"type": "text_delta", "content": content} if self._live and not self._follows_reply:
                print(printable(content), end="", flush=True)
            case {"type": "assistant_message", "is_correction": True, "content": content}:
                correction = f"{chatting.CORRECTION_LABEL} {content.strip()}"
                print(apply_style(correction, "bold yellow", sys.stdout), flush=True)
            case {"type": "assistant_message", "content": content} if content:
                print("" if self._live and not self._follows_reply else printable(content), flush=True)
                self._follows_reply = not event["tool_calls"]
            case {"type": "context", "sources": sources, "notices": notices}:
                for line in (*map(_format_source, sources), *notices):
                    aside(line)
            case {"type": "status", "message": message} if sys.stderr.isatty():
                aside(f"{message}…")
            case {"type": "compaction_completed"}:
                aside(chatting.compaction_line(event))
            case {"type": "tool_output", "content": content}:
                aside(content, end="")
            case {"type": "plan_updated", "steps": steps}:
                lines = list(map(chatting.step_line, steps))
                for line in (each for each in lines if each not in self._plan):
                    aside(line)
                self._plan = lines
            case {"type": "files_changed"}:
                undo = f" To undo: hearth sessions undo {self.report['session_id']}"
                aside(chatting.changed_line(event) + undo * self._kept, "green")
            case {"type": "reply_discarded", "message": message}:
                aside(f"\n{message}", "yellow")
            case {"type": "tool_start", "name": name, "args": args}:
                aside(f"→ {name} {json.dumps(args, ensure_ascii=False)[:ARGUMENT_CHARACTERS]}")
            case {"type": "tool_result"}:
                _show_result(event)

    def _answer(self, hearth: Connection, request: Json) -> None:
        aside(f"Allow {request['tool']}?", "bold red" if request["dangerous"] else "bold")
        is_diff = request["details"].startswith("--- ")
        for line in request["details"].split("\n"):
            aside(f"  {line}", chatting.DIFF_STYLES.get(line[:1], "") if is_diff else "")
        for warning in request["warnings"]:
            aside(warning, "red" if request["dangerous"] else "yellow")
        key = "n"
        if (
            all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))
            and not self._quiet
        ):
            aside(chatting.keys_for(request), "")
            while (key := typer.getchar().lower()) not in chatting.ANSWERS:
                pass
        else:
            aside("Denied, because there is no terminal to ask at. --yolo allows without asking.", "yellow")
            self.report["denied"].append({"tool": request["tool"], "details": request["details"]})
        try:
            hearth.call("POST", f"/v1/agent/permission/{request['request_id']}", chatting.ANSWERS[key])
        except HearthError as error:  # it may have been answered in a browser
            aside(error.message)


def _show_result(result: Json) -> None:
    if result["job"]:
        aside(f"To follow it: hearth jobs watch {result['job']}", "green")
    elif receipt := result["receipt"]:
        aside(f"{receipt['summary']}. To undo: hearth kb undo {receipt['change']}", "green")
    elif result["memory"]:
        aside(result["output"], "green")
    elif result["outcome"] != "success":
        has_streamed = result["name"] == "bash" and result["outcome"] == "failed"  # All but the last line.
        aside(result["output"].rpartition("\n")[2] if has_streamed else result["output"], "yellow")
    elif result["change"] and result["change"]["kind"] == "schedule":
        aside(result["change"]["summary"], "green")
    else:
        for source in result["sources"]:
            aside(_format_source(source))


def _format_source(source: Json) -> str:
    return chatting.source_line(source) + (f" <{source['url']}>" if source.get("url") else "")


def _piped() -> bytes:
    """From a pipe or a file. A terminal, a socket or a device could keep it waiting for ever."""
    mode = os.fstat(sys.stdin.fileno()).st_mode if sys.stdin else 0
    is_given = stat.S_ISFIFO(mode) or stat.S_ISREG(mode)
    return sys.stdin.buffer.read(chatting.MAX_ATTACHED_BYTES + 1) if is_given else b""
