"""A TCP relay in front of Ollama that keeps the chat requests passing through it, byte for byte."""

import re
import socket
import socketserver
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import httptools


class _Relay(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        parser = httptools.HttpRequestParser(self)
        with socket.create_connection(self.server.upstream) as upstream, suppress(OSError):
            for end in (upstream, self.request):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._pass_back, args=[upstream], daemon=True).start()
            while data := self.request.recv(1 << 16):
                parser.feed_data(data)  # first, since the reply is filed by its request
                upstream.sendall(data)
            upstream.shutdown(socket.SHUT_RDWR)

    def _pass_back(self, upstream: socket.socket) -> None:
        with suppress(OSError):
            while data := upstream.recv(1 << 16):
                self.request.sendall(data)
                if self.url == b"/api/chat" and (took := re.search(rb'"total_duration":(\d+)', data)):
                    self.server.nanoseconds[b'"num_predict":1' in self.body.replace(b" ", b"")] += int(
                        took[1]
                    )

    def on_url(self, url: bytes) -> None:
        self.url, self.body = url, b""

    def on_body(self, body: bytes) -> None:
        self.body += body

    def on_message_complete(self) -> None:
        if self.url == b"/api/chat":
            self.server.chats.append(self.body)


class Recorder(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, ollama_url: str) -> None:
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url, address = f"http://127.0.0.1:{self.server_address[1]}", urlsplit(ollama_url)
        self.upstream, self.chats = (address.hostname, address.port), []
        self.nanoseconds = Counter()
        """That Ollama reports, by whether the call only read ahead."""

    def clear(self) -> None:
        self.chats.clear()
        self.nanoseconds.clear()

    def seconds(self, turns: int) -> tuple[float, float]:
        """A turn's share of reading ahead, and of answering."""
        return self.nanoseconds[True] / 1e9 / turns, self.nanoseconds[False] / 1e9 / turns


@contextmanager
def recorder(ollama_url: str):
    with Recorder(ollama_url) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
