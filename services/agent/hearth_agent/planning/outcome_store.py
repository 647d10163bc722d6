"""How earlier requests and tasks went. It goes with its session, and with any erasure from that."""

from dataclasses import dataclass
from typing import Literal

from hearth_agent.receipts import list_calls
from hearth_agent.session import Session
from hearth_agent.tools.description_index import DescriptionIndex
from hearth_common.database import Database
from hearth_common.text import clip

RECENT = 200
SIMILAR = 0.7
TEXT_CHARACTERS = 300
ERROR_CHARACTERS = 160
ERROR_TOKENS = 50

type Kind = Literal["request", "task", "turn"]


@dataclass(frozen=True)
class Outcome:
    text: str
    way: str
    """For a request, `plan` or `loop`. For a task, its specialist."""
    worked: bool
    details: str


class OutcomeStore:
    def __init__(self, database: Database, matcher: DescriptionIndex) -> None:
        self._database = database
        self._matcher = matcher

    def note(self, session: Session, kind: Kind, outcome: Outcome) -> None:
        transcript = session.transcript
        if session.store.saved and transcript.caller.is_owner and not transcript.saw_private:
            row = (
                session.id,
                kind,
                outcome.text[:TEXT_CHARACTERS],
                outcome.way,
                outcome.worked,
                outcome.details,
            )
            with self._database.transaction(durable=False) as connection:
                connection.execute("INSERT INTO experience VALUES (?, ?, ?, ?, ?, ?)", row)

    def record_turn(self, session: Session) -> None:
        """Record the first failed call of the latest turn. A turn without one outdates such a record."""
        transcript, calls = session.transcript, list_calls(session.transcript.turn_log)
        failures = [
            f"{call.label}: {clip(call.result.output[-ERROR_CHARACTERS:], ERROR_TOKENS)}"
            for call in calls
            if call.result.outcome == "failed"
        ]
        if calls and not transcript.has_untrusted_content:
            self.note(
                session, "turn", Outcome(transcript.last_words, "loop", not failures, "".join(failures[:1]))
            )

    async def find_failure(self, session: Session, text: str) -> str:
        """Return what failed the last time that a request like `text` was made, if anything did."""
        if not session.transcript.caller.is_owner:
            return ""
        query = "SELECT text, details FROM experience WHERE kind = 'turn' ORDER BY rowid DESC LIMIT ?"
        latest = {row[0]: row[1] for row in reversed(self._database.query(query, RECENT))}
        failed = {request: "" for request, details in latest.items() if details}
        return "".join(latest[request] for request in await self._matcher.best(text, failed, 1, SIMILAR))

    async def like(self, session: Session, kind: Kind, text: str) -> list[Outcome]:
        """The outcomes for the most similar text, the latest first."""
        if not session.transcript.caller.is_owner:
            return []
        query = "SELECT text, way, worked, details FROM experience WHERE kind = ? ORDER BY rowid DESC LIMIT ?"
        outcomes = [Outcome(*row) for row in self._database.query(query, kind, RECENT)]
        best = await self._matcher.best(text, {each.text: "" for each in outcomes}, 1, SIMILAR)
        return [each for each in outcomes if each.text in best]
