"""What a session's events add up to, for showing."""

from dataclasses import dataclass, field

from hearth_cli import chatting
from hearth_cli.connection import Json

LIVE_CHARACTERS = 4000


@dataclass
class Reply:
    text: str = ""
    reasoning: str = ""
    finished: bool = False
    is_correction: bool = False


@dataclass
class Call:
    number: int
    """Counted over the whole chat."""
    name: str
    args: Json
    task: str | None
    """The step of the plan that was under way."""
    output: str = ""
    result: Json | None = None


@dataclass
class Turn:
    id: int
    message: Json
    parts: list[Reply | Call] = field(default_factory=list)
    plan: list[Json] = field(default_factory=list)
    sources: dict[str, None] = field(default_factory=dict)
    notices: dict[str, str] = field(default_factory=dict)
    """Each with its style."""
    status: str | None = None
    request: Json | None = None
    end: Json | None = None
    rated: Json | None = None

    @property
    def calls(self) -> list[Call]:
        return [part for part in self.parts if isinstance(part, Call)]

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.parts if isinstance(part, Reply) and part.text)

    def open_reply(self) -> Reply:
        if not (self.parts and isinstance(last := self.parts[-1], Reply) and not last.finished):
            self.parts.append(last := Reply())
        return last


class Log:
    def __init__(self) -> None:
        self.started: Json = {}
        self.turns: list[Turn] = []
        self.last_id = 0
        self.calls = self.results = 0
        self.role = "chat"
        self.stats: Json = {}
        self.diffs: dict[str, list[str]] = {}
        """By file, the latest changed last. What a command has changed has none."""
        self.undoable: list[tuple[str, int]] = []
        """`files` with a turn, `note` with a change, or `forgot` with a fact."""

    @property
    def running(self) -> Turn | None:
        return self.turns[-1] if self.turns and not self.turns[-1].end else None

    def apply(self, event_id: int, event: Json) -> None:
        if event_id <= self.last_id:
            return
        self.last_id = event_id
        match event:
            case {"type": "session_started"}:
                self.started = event
            case {"type": "model_switched", "role": role}:
                self.role = role
            case {"type": "user_message", "replaces": replaces}:
                while replaces and self.turns and self.turns[-1].id >= replaces:
                    self.turns.pop()
                self.turns.append(Turn(event_id, event))
            case {"type": "rated", "turn": turn_id}:
                for turn in self.turns:
                    turn.rated = event if turn.id == turn_id else turn.rated
            case _ if self.turns:
                self.turns[-1].status = None
                self._advance(self.turns[-1], event)

    def _advance(self, turn: Turn, event: Json) -> None:
        match event:
            case {"type": "text_delta", "content": content}:
                turn.open_reply().text += content
            case {"type": "reasoning_delta", "content": content}:
                turn.open_reply().reasoning += content
            case {"type": "assistant_message"}:
                turn.open_reply()
                turn.parts[-1] = Reply(
                    event["content"], event["reasoning"], finished=True, is_correction=event["is_correction"]
                )
            case {"type": "reply_discarded", "message": message}:
                turn.status = message
                turn.open_reply()
                turn.parts.pop()
            case {"type": "context", "sources": sources, "notices": notices}:
                turn.sources |= dict.fromkeys(map(chatting.source_line, sources))
                turn.notices |= dict.fromkeys(notices, "dim")
            case {"type": "status", "message": message}:
                turn.status = message
            case {"type": "plan_updated", "steps": steps}:
                turn.plan = steps
            case {"type": "permission_required" | "permission_resolved"}:
                turn.request = event if "tool" in event else None
            case {"type": "tool_start", "name": name, "args": args} if name != "update_plan":
                self.calls += 1
                task = next((step["text"] for step in turn.plan if step["status"] != "done"), None)
                turn.parts.append(Call(self.calls, name, args, task))
            case {"type": "tool_output", "content": content} if turn.calls:
                turn.calls[-1].output = (turn.calls[-1].output + content)[-LIVE_CHARACTERS:]
            case {"type": "tool_result"} if turn.calls and not turn.calls[-1].result:
                self._finish_call(turn, event)
            case {"type": "files_changed", "paths": paths}:
                self.diffs |= {path: self.diffs.pop(path, []) for path in paths}
                self.undoable += [("files", event["turn"])] * (("files", event["turn"]) not in self.undoable)
                turn.notices[f"{chatting.changed_line(event)} /undo takes it back."] = "green"
            case {"type": "files_restored", "summary": summary}:
                self.undoable = [each for each in self.undoable if each != ("files", event["turn"])]
                self.diffs |= {path: [] for path in event["restored"]}
                turn.notices[summary] = "green"
            case {"type": "job_finished", "job": job}:
                turn.notices[job["message"] or f"Refining {job['path']} was {job['status']}."] = "green"
            case {"type": "compaction_completed"}:
                turn.notices[chatting.compaction_line(event)] = "dim"
                self.stats = self.stats | {"context_tokens": 0}
            case {"type": "completed" | "error"}:
                turn.end, turn.request = event, None
                self.stats = event["stats"] if event.get("stats", {}).get("context_tokens") else self.stats

    def _finish_call(self, turn: Turn, result: Json) -> None:
        turn.calls[-1].result = result
        self.results += 1
        turn.sources |= {chatting.source_line(each): None for each in result["sources"] if each.get("url")}
        if diff := result["diff"]:
            path = diff.partition("\n")[0].removeprefix("--- ")
            self.diffs[path] = [*self.diffs.pop(path, []), diff]
        if (receipt := result["receipt"]) and receipt["change"]:
            self.undoable.append(("note", receipt["change"]))
            turn.notices[f"{receipt['summary']}. /undo takes it back."] = "green"
        if memory := result["memory"]:
            self.undoable += [("forgot", memory["facts"][0])] * (memory["action"] == "forgot")
            turn.notices[result["output"]] = "green"
