"""A client of `WS /v1/voice`, with a microphone and a loudspeaker that keep real time."""

import json
import threading
import time
from contextlib import contextmanager, suppress

import numpy as np
from websockets import ConnectionClosed
from websockets.sync.client import connect

from tests.support.hearth import wait_for
from tests.support.voices import RATE, from_pcm, noise, silence, through, to_pcm

FRAME = 512
HISS = noise(FRAME * 100 / RATE, 0.002).reshape(-1, FRAME)


def voice_socket(hearth, **options):
    options.setdefault("additional_headers", {"authorization": hearth.http.headers["authorization"]})
    return connect(
        f"{hearth.url.replace('http', 'ws')}/v1/voice",
        proxy=None,
        max_queue=None,
        ping_interval=None,
        **options,
    )


@contextmanager
def talking(session, echo=None, live=True, **start):
    """`echo` is a room between the loudspeaker and the microphone. If not `live`, there is none."""
    with voice_socket(session.hearth) as socket:
        talker = Talker(socket, echo)
        talker.send("start", **{"session_id": session.id, "hands_free": True, **start})
        threads = [threading.Thread(target=target) for target in (talker.receive, talker.record)[: 1 + live]]
        threads[0].start()
        talker.until("state", 600)
        for thread in threads[1:]:
            thread.start()
        try:
            yield talker
        finally:
            socket.close()
            for thread in threads:
                thread.join()


class Talker:
    def __init__(self, socket, echo):
        self._socket = socket
        self._echo = echo
        self._lock = threading.Lock()
        self._air = self._to_play = silence(0)
        self._frames, self._began, self._read = 0, None, 0
        self.log = []
        """Each message, with `at`. Audio has the type `audio`."""

    def send(self, kind, **fields):
        self._socket.send(json.dumps({"type": kind, **fields}))

    def send_audio(self, pcm):
        """All at once."""
        for start in range(0, len(pcm), 2 * RATE):
            self._socket.send(pcm[start : start + 2 * RATE])

    def say(self, samples, *, wait=True):
        """Returns when the sound began and when it ended, as `time.monotonic` counts."""
        wait_for(lambda: self._began)
        with self._lock:
            self._mix(samples)
            began = self._began + self._frames * FRAME / RATE
        ended = began + len(samples) / RATE
        time.sleep(max(0, ended - time.monotonic()) * wait)
        return began, ended

    def until(self, kind, seconds=20, **fields):
        """The next such message. Those before it are passed over."""

        def found():
            while self._read < len(self.log):
                self._read += 1
                if (message := self.log[self._read - 1]).items() >= {"type": kind, **fields}.items():
                    return message
            return None

        try:
            return wait_for(found, seconds)
        except AssertionError:
            raise AssertionError([each for each in self.log if each["type"] != "audio"]) from None

    def all(self, kind):
        return [message for message in self.log if message["type"] == kind]

    @property
    def spoken(self):
        return " ".join(message["text"] for message in self.all("saying"))

    def receive(self):
        with suppress(ConnectionClosed):
            for data in self._socket:
                message = json.loads(data) if isinstance(data, str) else {"type": "audio", "pcm": data}
                self.log.append(message | {"at": time.monotonic()})
                with self._lock:
                    if message["type"] == "hush":
                        self._to_play = silence(0)
                    elif message["type"] == "audio" and self._echo is not None:
                        self._to_play = np.concatenate([self._to_play, from_pcm(data)])

    def record(self):
        self._began = time.monotonic()
        with suppress(ConnectionClosed):
            while True:
                with self._lock:
                    played, self._to_play = self._to_play[:FRAME], self._to_play[FRAME:]
                    if len(played):
                        self._mix(through(self._echo, played))
                    self._mix(HISS[self._frames % len(HISS)])
                    frame, self._air = self._air[:FRAME], self._air[FRAME:]
                    self._frames += 1
                time.sleep(max(0, self._began + self._frames * FRAME / RATE - time.monotonic()))
                self._socket.send(to_pcm(frame))

    def _mix(self, samples):
        self._air = np.pad(self._air, (0, max(0, len(samples) - len(self._air))))
        self._air[: len(samples)] += samples
