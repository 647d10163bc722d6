from typing import Literal

from pydantic import AwareDatetime, Field

from hearth_common.wire.agent import SessionSummary
from hearth_common.wire.base import Wire
from hearth_common.wire.events import Event, TurnStats


class LoggedEvent(Wire):
    id: int
    at: AwareDatetime
    event: Event


class SessionDetail(SessionSummary):
    running: bool
    saved: bool
    events: list[LoggedEvent] = Field(description="The log, without the deltas of finished replies.")


class HistoryMessage(Wire):
    id: int
    role: Literal["user", "assistant"]
    content: str


class SessionStats(Wire):
    turns: int
    tool_calls: int
    compactions: int
    edits: int
    erasures: int
    output_tokens: int
    last_turn: TurnStats | None


class TerminalState(Wire):
    number: int
    command: str
    exit_code: int | None = Field(description="None while it runs.")
    output: str
    offset: int = Field(description="As `after`, it asks for only what follows.")


class Keys(Wire):
    keys: str = Field(max_length=4000, description="As typed: end a line with a newline.")
