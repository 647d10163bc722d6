"""Checks the vault, the disk, the databases, and the stores that hold vectors and carry jobs."""

import os
import shutil

from hearth_common.errors import HearthError
from hearth_common.salvage import condemn, is_sound, losses
from hearth_common.settings import Settings
from hearth_common.tasks import in_thread
from hearth_common.wire.doctor import Finding
from hearth_kb.parts import Parts

LOW_BYTES = 10**9


async def check(parts: Parts, settings: Settings) -> list[Finding]:
    stores = [await _vectors(parts, settings), await in_thread(_jobs, settings)]
    return [_vault(parts), _disk(settings), *await in_thread(_databases, settings), *stores]


def _vault(parts: Parts) -> Finding:
    folder = parts.vault_choice.folder
    if not folder.is_dir():
        message = f"{folder} is not there. Connect its drive, or correct HEARTH_VAULT."
        return Finding(name="Vault", message=message, level="failed")
    problem = next(iter(parts.scanner.problems.values()), None)
    if not os.access(folder, os.W_OK):
        problem = f"{folder} is read-only, so no note can be changed. Give your user write access."
    return Finding(name="Vault", message=problem or f"{folder}", level="warning" if problem else "ok")


def _disk(settings: Settings) -> Finding:
    free = shutil.disk_usage(settings.home).free
    message = f"{free / 1e9:.1f} GB are free for {settings.home}."
    if free < LOW_BYTES:
        return Finding(
            name="Disk", message=f"{message} Make room, or nothing more can be saved.", level="warning"
        )
    return Finding(name="Disk", message=message)


def _databases(settings: Settings) -> list[Finding]:
    """Those of every service."""
    findings = [Finding(name="Databases", message=each, level="warning") for each in losses(settings.home)]
    for path in sorted(settings.home.glob("*.db")):
        if not is_sound(path):
            findings.append(Finding(name="Databases", message=condemn(path), level="failed"))
    return findings or [Finding(name="Databases", message="None is damaged.")]


async def _vectors(parts: Parts, settings: Settings) -> Finding:
    kind = "The server answers." if settings.qdrant_url else "The embedded engine works."
    try:
        await parts.indexer.probe()
    except HearthError as error:
        return Finding(name="Qdrant", message=error.message, level="failed")
    return Finding(name="Qdrant", message=kind)


def _jobs(settings: Settings) -> Finding:
    if not settings.redis_url:
        return Finding(name="Redis", message="Not used: each service runs its own jobs.")
    from redis import RedisError
    from rq import Worker

    from hearth_common.jobs.redis_queue import open_queue

    queue = open_queue(settings)
    try:
        with queue.connection:
            workers = Worker.count(queue=queue)
    except RedisError as error:
        return Finding(name="Redis", message=f"{error} Start it, and check HEARTH_REDIS_URL.", level="failed")
    if not workers:
        return Finding(name="Redis", message="No worker takes its jobs. Run `hearth worker`.", level="failed")
    return Finding(name="Redis", message=f"It answers. Workers: {workers}.")
