"""Commands that run on, each on a terminal of its own. They end with their session, or with Hearth."""

from collections import defaultdict
from dataclasses import dataclass

from hearth_agent.shell.processes import Process
from hearth_common.errors import InvalidError, NotFoundError

MAX_RUNNING = 8


@dataclass
class Terminal:
    number: int
    command: str
    process: Process
    seen: int = 0
    """Bytes of its output that the model has had."""


class Terminals:
    def __init__(self) -> None:
        self._by_session: defaultdict[str, list[Terminal]] = defaultdict(list)

    def of(self, session_id: str) -> list[Terminal]:
        return self._by_session.get(session_id, [])

    def check_room(self, session_id: str) -> None:
        if sum(each.process.exit_code is None for each in self.of(session_id)) >= MAX_RUNNING:
            raise InvalidError(f"{MAX_RUNNING} commands are running in the background. Stop one first.")

    def add(self, session_id: str, command: str, process: Process) -> Terminal:
        terminal = Terminal(len(self.of(session_id)) + 1, command, process)
        self._by_session[session_id].append(terminal)
        return terminal

    def find(self, session_id: str, number: int) -> Terminal:
        if not 1 <= number <= len(terminals := self.of(session_id)):
            raise NotFoundError(f"There is no terminal {number}. This chat has {len(terminals)}.")
        return terminals[number - 1]

    async def close(self, session_id: str | None = None) -> None:
        """Without a session, all."""
        for each in [session_id] if session_id else list(self._by_session):
            for terminal in self._by_session.pop(each, []):
                await terminal.process.stop()
