"""Tells Hearth's own voice, come back through the microphone, from someone who speaks over it.

A room changes how loud each band is, but the pattern of a voice's harmonics survives it. Where that pattern
matches what was played a moment ago, there is an echo, and only sound well above the echo is someone else.
Time is counted in the microphone's frames, so nothing depends on a clock or on a known delay.
"""

from collections import deque

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hearth_voice.audio import Samples
from hearth_voice.talk.activity import FRAME

LONGEST_DELAY = 32  # frames, which is a second: enough for a wireless speaker
COMPARED = 40  # frames
BINS = slice(4, 132)  # 125 Hz to 4 kHz
BANDS = 8
ENVELOPE_BINS = 9  # wider than the gap between two harmonics
MATCH = 0.25  # another voice correlates less than this
REVERB = 0.65  # of a sound's amplitude that may be left one frame later
HEADROOM = 2.8  # how much louder than expected an echo may be
FOREIGN_SHARE = 0.22  # of a frame's energy
# Between words, little is left of a frame's energy. So that no rustle then counts, these are added to it.
BACKGROUND_SHARE = 0.2  # of the echo's
NOISE_MARGIN = 8  # times the room's
FLOOR = 0.01

_TAPER = np.hanning(FRAME).astype(np.float32)
_SILENT = np.zeros(BINS.stop - BINS.start, np.float32)
_NEIGHBOURS = abs(np.subtract.outer(*[np.arange(len(_SILENT))] * 2)) <= ENVELOPE_BINS // 2
_WITHOUT_ENVELOPE = (np.eye(len(_SILENT)) - _NEIGHBOURS / _NEIGHBOURS.sum(0)).astype(np.float32)


class Echo:
    def __init__(self) -> None:
        self._to_play: deque[Samples] = deque()
        self._played = deque([_SILENT] * (COMPARED + LONGEST_DELAY), COMPARED + LONGEST_DELAY)
        self._heard = deque([_SILENT] * COMPARED, COMPARED)
        self._rest = np.zeros(0, np.float32)
        self._frames_since_played = LONGEST_DELAY
        self._frames_possible = self._frames_played = 0
        self._delay: int | None = None
        self._was_heard = False

    @property
    def exists(self) -> bool:
        """It has been heard on this connection, or too little has been played to rule that out."""
        return self._was_heard or self._frames_played < COMPARED

    @property
    def is_possible(self) -> bool:
        return self._frames_since_played < LONGEST_DELAY

    def will_play(self, samples: Samples) -> None:
        """After whatever is still playing."""
        samples = np.concatenate([self._rest, samples])
        whole = len(samples) // FRAME * FRAME
        self._to_play.extend(_spectrum(samples[:whole].reshape(-1, FRAME)))
        self._rest = samples[whole:]

    def hush(self) -> None:
        self._to_play.clear()

    def hear(self, frame: Samples) -> None:
        """Takes every frame of the microphone, in order."""
        self._frames_since_played = 0 if self._to_play else self._frames_since_played + 1
        self._frames_played += bool(self._to_play)
        self._played.append(self._to_play.popleft() if self._to_play else _SILENT)
        self._heard.append(_spectrum(frame))
        self._delay = self._delay if self.is_possible else None
        self._frames_possible = self._frames_possible + 1 if self.is_possible else 0

    def explains_it(self) -> bool:
        """Of the newest frame."""
        if not self.is_possible:
            return False
        heard, played = np.array(self._heard), np.array(self._played)
        since_playing = heard.copy()
        since_playing[: -self._frames_possible] = (
            0  # the question before it is louder, and would hide a match
        )
        matches = _matches(since_playing, played)
        if matches.max() > MATCH:
            self._delay, self._was_heard = int(matches.argmax()), True
        return self._delay is not None and _foreign_share(heard, played, self._delay) < FOREIGN_SHARE


def _spectrum(frames: Samples) -> Samples:
    return abs(np.fft.rfft(frames * _TAPER))[..., BINS].astype(np.float32)


def _matches(heard: Samples, played: Samples) -> Samples:
    """For each delay, how well the harmonics agree. Only the loud parts of what was heard count."""
    weights = np.minimum(heard @ _NEIGHBOURS / (heard.max() + FLOOR), 1)
    ours = np.log(heard + FLOOR) @ _WITHOUT_ENVELOPE
    theirs = sliding_window_view(np.log(played + FLOOR) @ _WITHOUT_ENVELOPE, heard.shape)[::-1, 0]
    agreement = np.einsum("tf,dtf->d", weights * ours, theirs)
    spread = np.einsum("tf,dtf,dtf->d", weights, theirs, theirs) * (weights * ours**2).sum()
    return np.asarray(agreement / np.sqrt(spread + 1))


def _foreign_share(heard: Samples, played: Samples, delay: int) -> float:
    """Of the newest frame's energy, the part that the echo cannot account for."""
    ringing = played.copy()
    for frame in range(1, len(ringing)):
        ringing[frame] = np.maximum(ringing[frame], REVERB * ringing[frame - 1])
    ringing[:-1] = np.maximum(ringing[:-1], played[1:])  # the delay is not a whole number of frames
    expected = ringing[LONGEST_DELAY - delay :][:COMPARED]
    heard_bands, expected_bands = (
        np.linalg.norm(each.reshape(COMPARED, BANDS, -1), axis=2) for each in (heard, expected)
    )
    gains = _usual(heard_bands / (expected_bands + FLOOR), expected_bands)
    limit = HEADROOM * np.repeat(gains, len(_SILENT) // BANDS) * (expected[-1] + FLOOR)
    energy = heard[-1] ** 2
    background = BACKGROUND_SHARE * np.mean(((gains * expected_bands) ** 2).sum(1)) + NOISE_MARGIN * _noise(
        heard
    )
    return float(energy[heard[-1] > limit].sum() / (energy.sum() + background + FLOOR))


def _noise(heard: Samples) -> float:
    energies = (heard**2).sum(1)
    return float(energies[energies > 0].min(initial=energies.max()))


def _usual(ratios: Samples, weights: Samples) -> Samples:
    return np.quantile(ratios, 0.6, axis=0, weights=weights + FLOOR**2, method="inverted_cdf")
