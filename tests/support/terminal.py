"""The terminal client: in this process under Textual's pilot, or as a program on a real terminal."""

import asyncio
import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from contextlib import asynccontextmanager, contextmanager, suppress

from textual import events

from hearth_cli.chat_options import ChatOptions
from hearth_cli.chatting import open_chat
from hearth_cli.connection import route_of
from hearth_cli.tui.app import HearthApp
from hearth_common.place import Place

SIZE = (80, 24)


class Screen:
    def __init__(self, pilot):
        self.app, self.press = pilot.app, pilot.press
        self.resize = pilot.resize_terminal

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def until(self, condition, seconds=20):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, self.text
            await asyncio.sleep(0.03)

    async def shows(self, *texts):
        await self.until(lambda: all(each in self.text for each in texts))

    async def type(self, text):
        for character in text:
            self.app.post_message(events.Key("space" if character == " " else character, character))
        await asyncio.sleep(0.05)

    async def enter(self, text):
        await self.type(text)
        await self.press("enter")

    def paste(self, text):
        self.app.post_message(events.Paste(text))


@asynccontextmanager
async def client(hearth, size=(100, 40), **options):
    connection = hearth.connection()
    chosen = ChatOptions(**options)
    detail = connection.call("GET", route_of(open_chat(connection, chosen)))
    app = HearthApp(connection, Place(hearth.home, hearth.folder, None), chosen, detail, [])
    try:
        async with app.run_test(size=size) as pilot:
            yield Screen(pilot)
    finally:
        app.chat.leave(delete=False)


class Program:
    def __init__(self, process, terminal):
        self.process, self._terminal, self.written = process, terminal, b""

    def type(self, keys):
        os.write(self._terminal, keys.encode())

    def takes_single_keys(self):
        return not termios.tcgetattr(self._terminal)[3] & termios.ICANON

    def until(self, text, seconds=60):
        """Among what it writes from now on."""
        deadline, start = time.monotonic() + seconds, len(self.written)
        while text.encode() not in self.written[start:]:
            assert time.monotonic() < deadline, self.written[-2000:]
            self.read(0.1)

    def read(self, seconds):
        data = os.read(self._terminal, 2**16) if select.select([self._terminal], [], [], seconds)[0] else b""
        self.written += data
        return data


@contextmanager
def on_terminal(hearth, *arguments, **variables):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", *SIZE[::-1], 0, 0))
    environment = hearth.environment | {"TERM": "xterm-256color"} | variables
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen([*hearth.command, *arguments], cwd=hearth.folder, env=environment, **streams)
    try:
        yield Program(process, ours)
    finally:
        with suppress(subprocess.TimeoutExpired):
            process.wait(2)
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
