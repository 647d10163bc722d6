"""Starts spoken turns, and says aloud what happens in them."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing, suppress

from hearth_common.clients import AgentClient
from hearth_common.errors import HearthError
from hearth_common.tasks import stop
from hearth_common.wire import events
from hearth_common.wire.agent import Draft, NewMessage
from hearth_voice.talk import phrases
from hearth_voice.talk.mouth import Mouth
from hearth_voice.talk.speakable import Clauses


class Narrator:
    def __init__(self, agent: AgentClient, session_id: str, mouth: Mouth, on_change: Callable[[], None]):
        self._agent = agent
        self._session_id = session_id
        self._mouth = mouth
        self._on_change = on_change
        self._following: asyncio.Task[None] | None = None
        self._clauses = Clauses()
        self.in_turn = False
        self.is_asking = False
        """The turn waits for a permission."""

    async def draft(self, words: str) -> None:
        with suppress(HearthError):  # if it matters, the turn will meet the same error
            await self._agent.draft(self._session_id, Draft(content=words, origin="spoken"))

    async def begin(self, words: str) -> None:
        """Returns once the message is stored."""
        turn = self._agent.chat(self._session_id, NewMessage(content=words, origin="spoken"))
        await anext(turn)
        self._clauses, self.in_turn = Clauses(), True
        self._following = asyncio.create_task(self._follow(turn))

    async def interrupt(self, *, any_turn: bool = False) -> None:
        """A turn that was typed is left to run, unless `any_turn`."""
        cancels = any_turn or self.in_turn
        await self.leave()
        self._mouth.clear()
        if cancels:
            await self._agent.cancel(self._session_id)

    async def leave(self) -> None:
        """The turn runs on."""
        if self._following:
            await stop(self._following)
        self.in_turn = self.is_asking = False

    async def _follow(self, turn: AsyncGenerator[events.Event]) -> None:
        try:
            async with aclosing(turn):
                async for event in turn:
                    self._tell(event)
                    self._on_change()
        except HearthError:
            self._mouth.say(phrases.FAILED)
        self.in_turn = self.is_asking = False
        self._on_change()

    def _tell(self, event: events.Event) -> None:
        match event:
            case events.TextDelta():
                self._say(self._clauses.feed(event.content))
            case events.AssistantMessage():
                self._say(self._clauses.finish())
                self._clauses = Clauses()
            case events.ReplyDiscarded() | events.Completed(reason="cancelled"):
                self._mouth.clear()
                self._clauses = Clauses()
            case events.PermissionRequired():
                self.is_asking = True
                action = phrases.ACTIONS.get(event.tool, phrases.OTHER_ACTION)
                self._say([phrases.PERMISSION.format(action=action), *[phrases.DANGEROUS] * event.dangerous])
            case events.PermissionResolved():
                self.is_asking = False
                self._mouth.clear()
            case events.Failed() | events.Completed(reason="max_iterations" | "no_progress"):
                self._mouth.say(phrases.FAILED)

    def _say(self, clauses: Iterable[str]) -> None:
        for clause in clauses:
            self._mouth.say(clause)
