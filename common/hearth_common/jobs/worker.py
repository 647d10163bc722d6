"""Runs one job under a lease. It keeps no state, and reaches data only through the services' HTTP APIs."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from hearth_common.clients import Client, Peers
from hearth_common.errors import HearthError, UnavailableError
from hearth_common.logs import request_id
from hearth_common.tasks import stop
from hearth_common.wire.jobs import Lease, Release

RENEW_SECONDS = 1.5  # also how soon a cancelled job stops

Handler = Callable[[Peers, Lease], Awaitable[None]]
"""Finishes the job through its owner's API. A HearthError with a status of 500 or more means: try again."""

log = logging.getLogger(__name__)


async def work_on(peers: Peers, owner_name: str, handler: Handler, job: str) -> None:
    request_id.set(f"job-{job}")
    # If the owner cannot be told anything, the lease lapses and the job is sent again.
    with suppress(HearthError):
        async with Client.to(owner_name, peers) as owner:
            lease = await owner.fetch(Lease, "POST", "/internal/jobs/claim", job=job)
            working = asyncio.create_task(_attempt(peers, owner, handler, lease))
            try:
                while not (await asyncio.wait([working], timeout=RENEW_SECONDS))[0]:
                    with suppress(UnavailableError):  # the owner may be back before the lease lapses
                        await owner.call("POST", "/internal/jobs/renew", lease)
                working.result()
            finally:
                await stop(working)


async def _attempt(peers: Peers, owner: Client, handler: Handler, lease: Lease) -> None:
    try:
        await handler(peers, lease)
        return
    except HearthError as error:
        message, retry = error.message, error.status >= 500 and error.code != "model_missing"
    except Exception as error:
        log.exception("A job failed")
        message, retry = f"Hearth hit a bug: {error}. Its log has the details.", False
    await owner.call("POST", "/internal/jobs/release", Release(error=message, retry=retry, **dict(lease)))
