import json

from fastapi import APIRouter, Response

from hearth_agent.container import Container
from hearth_agent.examples import example_of, notes_of
from hearth_agent.routes.sessions import JSONL
from hearth_common.errors import InvalidError
from hearth_common.service import CalledBy
from hearth_common.tasks import in_thread
from hearth_common.wire.agent import ChosenSessions, NewRating
from hearth_common.wire.events import Rated


def routes(container: Container) -> APIRouter:
    router, saved = APIRouter(), container.stores[0]

    @router.put("/session/{id}/rating")
    async def rate_reply(caller: CalledBy, id: str, given: NewRating) -> None:
        """In place of that turn's earlier rating. It changes nothing that the model is told."""
        correction = given.correction.strip()
        rated = Rated(turn=given.turn, rating="bad" if correction else given.rating, content=correction)
        container.turns.rate(container.sessions.open(id, caller), rated)

    @router.post("/examples", response_class=Response, responses={200: {"content": {JSONL: {}}}})
    async def export_examples(caller: CalledBy, chosen: ChosenSessions) -> Response:
        """A chat a line, for fine-tuning, without what is private or erased."""
        for session_id in chosen.sessions:
            if not container.sessions.open(session_id, caller).store.saved:
                raise InvalidError(f"The chat {session_id} is private, so it is not exported.")
        notes = await notes_of(container.registry.dependencies.kb)

        def lines() -> str:
            logs = filter(None, map(saved.condensed, dict.fromkeys(chosen.sessions or saved.rated())))
            examples = (example_of(log, notes, whole=bool(chosen.sessions)) for log in logs)
            return "".join(f"{json.dumps(example)}\n" for example in examples if example)

        return Response(await in_thread(lines), media_type=JSONL)

    return router
