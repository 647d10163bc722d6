"""Tells a chat how the jobs that it started have ended. kb cannot call the agent, so the agent asks."""

import asyncio

from hearth_agent.sessions import Sessions
from hearth_agent.store import SessionStore
from hearth_common.callers import Caller
from hearth_common.clients import KbClient
from hearth_common.errors import HearthError
from hearth_common.tasks import Worker
from hearth_common.wire.events import JobFinished
from hearth_common.wire.jobs import UNFINISHED

POLL_SECONDS = 1


class JobNews:
    def __init__(self, store: SessionStore, sessions: Sessions, kb: KbClient) -> None:
        self._store = store
        self._sessions = sessions
        self._kb = kb
        self.worker = Worker(self._catch_up)
        store.on_job = self.worker.wake

    async def _catch_up(self) -> None:
        while awaited := self._store.awaited_jobs():
            for job, session_id in awaited:
                try:
                    await self._tell(job, session_id)
                except HearthError as error:
                    if error.code != "not_found":
                        raise
                    self._store.forget_job(job)
            await asyncio.sleep(POLL_SECONDS)

    async def _tell(self, job_id: str, session_id: str) -> None:
        job = await self._kb.acting_for(self._sessions.open(session_id, Caller()).transcript.caller).job(
            job_id
        )
        session = self._sessions.open(session_id, Caller())  # it may have been deleted meanwhile
        if job.status not in UNFINISHED and not session.in_turn:
            session.append(JobFinished(job=job))
