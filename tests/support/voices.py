"""Synthetic speakers, and rooms for them to speak in. All audio is float samples at 16 kHz."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from piper_tts import SynthesisConfig

from hearth_voice.audio import RATE, Audio
from hearth_voice.encoding import ENCODINGS, encode
from hearth_voice.models import load_voice

LOUDNESS = 0.05  # root mean square, as a browser's gain control leaves speech


@cache
def _piper(name):
    return load_voice(name, lambda _: None)


@dataclass(frozen=True)
class Person:
    voice: str = "en_US-john-medium"
    pitch: float = 1.0
    """Above 1 they are higher and quicker."""
    steady: bool = False
    """They say the same words the same way each time."""

    def says(self, text):
        """From the first sound to the last."""
        manner = SynthesisConfig(noise_scale=0, noise_w_scale=0) if self.steady else None
        chunks = _piper(self.voice).synthesize(text, manner)
        pieces = [Audio(each.audio_float_array, round(each.sample_rate * self.pitch)) for each in chunks]
        samples = from_pcm(encode(pieces, ENCODINGS["pcm"], rate=RATE))
        loud = np.flatnonzero(abs(samples) > 0.02 * abs(samples).max())
        samples = samples[loud[0] : loud[-1]]
        return samples * LOUDNESS / samples.std()


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def noise(seconds, loudness, seed=0):
    return np.random.default_rng(seed).normal(0, loudness, round(seconds * RATE)).astype(np.float32)


def clicks(seconds, seed=0):
    """Like typing."""
    samples, random = silence(seconds), np.random.default_rng(seed)
    for start in random.integers(0, len(samples) - 400, round(5 * seconds)):
        samples[start : start + 400] = random.normal(0, 0.3, 400) * np.exp(-np.arange(400) / 60)
    return samples


def room(gain, delay, reverb=0.3, seed=0):
    """The impulse response from a small loudspeaker to a microphone. Both times are in seconds."""
    length = round(reverb * RATE)
    response = np.random.default_rng(seed).normal(size=length) * 0.001 ** (np.arange(length) / length)
    response[0] = np.linalg.norm(response)  # as much comes directly as from the walls
    return np.concatenate([silence(delay), gain * response / np.linalg.norm(response)])


def through(response, samples):
    length = len(samples) + len(response)
    size = 1 << length.bit_length()
    return np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size))[:length].astype(np.float32)


def from_pcm(pcm):
    return np.frombuffer(pcm, "<i2") / np.float32(2**15)


def to_pcm(samples):
    return (samples.clip(-1, 1) * (2**15 - 1)).astype("<i2").tobytes()
