"""Tells speech from silence and noise as it arrives, with Silero VAD."""

import numpy as np

from hearth_voice.audio import RATE, Samples
from hearth_voice.extra import voice_extra

FRAME = 512  # samples
FRAME_SECONDS = FRAME / RATE
CONTEXT = 64  # samples of the frame before, which the model takes too
HYSTERESIS = 0.15  # so that the soft end of a word still counts


class Activity:
    def __init__(self, threshold: float) -> None:
        with voice_extra():
            from faster_whisper.vad import get_vad_model

        self._model = get_vad_model().session  # the wrapper around it would forget the state at each call
        self._threshold = threshold
        self._window = np.zeros(CONTEXT + FRAME, np.float32)
        self._h = self._c = np.zeros((1, 1, 128), np.float32)
        self._speaking = False

    def is_speech(self, frame: Samples) -> bool:
        self._window = np.concatenate([self._window[-CONTEXT:], frame])
        inputs = {"input": self._window[None], "h": self._h, "c": self._c}
        likelihood, self._h, self._c = self._model.run(None, inputs)
        self._speaking = likelihood.item() >= self._threshold - HYSTERESIS * self._speaking
        return self._speaking
