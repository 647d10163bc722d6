"""`hearth worker`: takes jobs from Redis, one at a time."""

import logging
import os
import time
from typing import override

from redis import RedisError
from rq import SimpleWorker
from rq.serializers import JSONSerializer

from hearth_common.clients import peers_from
from hearth_common.jobs.redis_queue import open_queue
from hearth_common.logs import start_logging
from hearth_common.settings import Settings

RETRY_SECONDS = 2
WORKER_TTL_SECONDS = 30  # rq waits 15 s less than this for a job, and then tells Redis that it lives

log = logging.getLogger(__name__)


class _Worker(SimpleWorker):
    """Runs jobs in its own process: a fork can crash on macOS, and can outlive a worker that is killed."""

    max_connection_wait_time = RETRY_SECONDS

    @override
    def handle_warm_shutdown_request(self) -> None:
        """Does not wait for the job, which may take an hour. Its lease lapses, and it is sent again."""
        os._exit(0)  # inside a job, rq would take SystemExit for that job's failure and carry on


def work(settings: Settings) -> None:
    start_logging(settings.log_level)
    peers_from(settings)  # so that a mistake shows now, and not at the first job
    queue = open_queue(settings)
    while True:
        try:
            worker = _Worker(  # this already talks to Redis
                [queue], connection=queue.connection, serializer=JSONSerializer, worker_ttl=WORKER_TTL_SECONDS
            )
            worker.work(logging_level="WARNING")
        except RedisError as error:
            log.warning("Waiting for Redis: %s", error)
        time.sleep(RETRY_SECONDS)
