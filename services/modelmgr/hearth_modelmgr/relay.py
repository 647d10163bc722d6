"""Lets a container reach an Ollama that listens on the host's loopback, and opens no port to do so.

This runs in the host's network, and passes each connection on a Unix socket through to Ollama.
"""

import asyncio
import sys
from contextlib import suppress
from urllib.parse import urlsplit

from hearth_common.errors import InvalidError
from hearth_common.settings import Settings
from hearth_modelmgr.ollama import RELAY_HEADER

DESKTOP_HOST = "host.docker.internal"  # under Docker Desktop, the "host" network is a virtual machine's
CONNECT_SECONDS = 3
_DOWN = f"HTTP/1.1 502 Bad Gateway\r\n{RELAY_HEADER}: down\r\ncontent-length: 0\r\nconnection: close\r\n\r\n"


async def start_relay(settings: Settings) -> asyncio.Server:
    if sys.platform == "win32":
        raise InvalidError("The relay runs in a container, and needs Unix sockets.")
    if settings.ollama_socket is None:
        raise InvalidError("Set HEARTH_OLLAMA_SOCKET to where the relay should listen.")
    url = urlsplit(settings.ollama_url)
    hosts = [url.hostname, *([DESKTOP_HOST] if settings.ollama_is_local and settings.in_desktop_vm else [])]

    async def pass_on(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        for host in hosts:
            with suppress(OSError):
                opening = asyncio.open_connection(host, url.port or (443 if url.scheme == "https" else 80))
                from_ollama, to_ollama = await asyncio.wait_for(opening, CONNECT_SECONDS)
                await asyncio.gather(_copy(reader, to_ollama), _copy(from_ollama, writer))
                return
        with suppress(OSError):
            await reader.read(1 << 16)
            writer.write(_DOWN.encode())
        writer.close()

    return await asyncio.start_unix_server(pass_on, settings.ollama_socket)


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Closing is passed on too, since that is how a call is cancelled."""
    with suppress(OSError):
        while data := await reader.read(1 << 16):
            writer.write(data)
            await writer.drain()
    writer.close()
