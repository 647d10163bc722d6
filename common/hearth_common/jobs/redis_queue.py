"""Carries jobs to rq workers. Redis holds nothing that would be missed."""

import secrets

from redis import Redis, RedisError
from rq import Queue
from rq.serializers import JSONSerializer

from hearth_common.errors import InvalidError, UnavailableError
from hearth_common.settings import Settings
from hearth_common.tasks import in_thread

QUEUE = "hearth"


def open_queue(settings: Settings) -> Queue:
    if not settings.redis_url:
        raise InvalidError("Set HEARTH_REDIS_URL. Without it, each service runs its own jobs.")
    password = settings.redis_password.get_secret_value() if settings.redis_password else None
    connection = Redis.from_url(settings.redis_url, password=password, socket_connect_timeout=3)
    return Queue(QUEUE, connection=connection, serializer=JSONSerializer)  # the default, pickle, runs code


class RedisQueue:
    def __init__(self, settings: Settings, function: str) -> None:
        """`function` is the dotted name of what a worker calls with a job's id."""
        self._queue = open_queue(settings)
        self._function = function

    async def send(self, jobs: list[str]) -> None:
        try:
            await in_thread(self._send, jobs)
        except RedisError as error:
            raise UnavailableError(f"Jobs are waiting for Redis: {error}") from error

    async def close(self) -> None:
        self._queue.connection.close()

    def _send(self, jobs: list[str]) -> None:
        # rq's own recovery can take a quarter of an hour, so a job's lease decides, and each sending is new.
        waiting = {ticket.partition("-")[0] for ticket in self._queue.get_job_ids()} if jobs else set()
        for job in jobs:
            if job not in waiting:
                ticket = f"{job}-{secrets.token_hex(4)}"
                self._queue.enqueue(
                    self._function, job, job_id=ticket, job_timeout=-1, result_ttl=0, failure_ttl=3600
                )
