"""Several apps served from one event loop."""

import asyncio
import errno
import logging
import os
import signal
import socket
import sys
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any, override

import uvicorn
from fastapi import FastAPI

from hearth_common.errors import HearthError
from hearth_common.logs import start_logging
from hearth_common.settings import Settings

KEEP_ALIVE_SECONDS = 3600  # longer than clients keep a connection, so none is closed as it is reused
PONG_SECONDS = 120  # a pong queues behind the audio that a busy machine has yet to hear
MAX_SOCKET_BYTES = 2**20  # a route has a lower limit of its own, and says so


def run(settings: Settings, main: Coroutine[Any, Any, None]) -> None:
    start_logging(settings.log_level)
    if sys.platform == "win32":
        asyncio.run(main)
    else:
        import uvloop

        uvloop.run(main)


def stop_signals() -> asyncio.Event:
    """Set when the process is told to end. Under nohup, SIGHUP stays ignored."""
    stopping, loop = asyncio.Event(), asyncio.get_running_loop()
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopping.set))
    return stopping


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            message = f"Port {port} on {host} is in use. Stop the program that has it, or set HEARTH_PORT."
        else:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
            message = f"Cannot listen on {host}, port {port}: {cause}. Check HEARTH_HOST and HEARTH_PORT."
        raise HearthError(message) from error


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@asynccontextmanager
async def serving(app: FastAPI, listener: socket.socket) -> AsyncIterator[None]:
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="websockets-sansio",
        ws_max_size=MAX_SOCKET_BYTES,
        ws_ping_timeout=PONG_SECONDS,
        ws_per_message_deflate=False,
        log_config=None,
        access_log=False,
        proxy_headers=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=0,  # turns outlive their streams, and clients reattach
    )
    server = _Server(config)
    async with app.router.lifespan_context(app):
        task = asyncio.create_task(server.serve([listener]))
        try:
            yield
        finally:
            logging.getLogger("uvicorn.error").disabled = True  # it would report each open stream as a fault
            server.stopping.set()
            await task


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.stopping = asyncio.Event()

    @override
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the launcher handles them, once for all servers

    @override
    async def main_loop(self) -> None:
        """Uvicorn's own would wake ten times a second, in each server."""
        await self.stopping.wait()
