"""Reads an uploaded recording."""

import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby
from typing import TYPE_CHECKING

from hearth_common.errors import InvalidError
from hearth_voice.audio import Audio
from hearth_voice.extra import voice_extra

if TYPE_CHECKING:
    from av import AudioFrame
    from av.container import InputContainer

MAX_MINUTES = 30

# FFmpeg also reads playlists, and would open the files and URLs that they name.
_ONLY_THE_UPLOAD = {"format_whitelist": "wav,mp3,mov,matroska,ogg,flac,aac", "protocol_whitelist": "none"}
_UNREADABLE = "The file holds no audio that Hearth can read. Send WAV, MP3, M4A, WebM, Ogg, FLAC or AAC."


def decode(content: bytes, rate: int) -> Audio:
    with voice_extra():
        import av
        import numpy as np

    pieces, length = [], 0
    try:
        with av.open(io.BytesIO(content), "r", container_options=_ONLY_THE_UPLOAD) as container:
            for frame in _as_mono(_frames(container), rate):
                length += frame.samples
                if length > MAX_MINUTES * 60 * rate:
                    message = f"A recording may last at most {MAX_MINUTES} minutes. Send it in parts."
                    raise InvalidError(message, code="too_large", status=413)
                pieces.append(frame.to_ndarray()[0])
    except (av.FFmpegError, OSError, ValueError) as error:
        raise InvalidError(_UNREADABLE) from error
    if not pieces:
        raise InvalidError(_UNREADABLE)
    return Audio(np.concatenate(pieces, dtype=np.float32) / np.float32(2**15), rate)


def _frames(container: InputContainer) -> Iterator[AudioFrame]:
    from av import InvalidDataError

    if not container.streams.audio:
        return
    for packet in container.demux(container.streams.audio[0]):
        with suppress(InvalidDataError):  # a recording that was cut off or spliced is good elsewhere
            yield from packet.decode()


def _as_mono(frames: Iterator[AudioFrame], rate: int) -> Iterator[AudioFrame]:
    from av import AudioResampler

    # A resampler takes one kind of frame, and recordings that were joined hold several.
    for _, alike in groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.rate)):
        resampler = AudioResampler("s16", "mono", rate)
        for frame in chain(alike, [None]):
            yield from resampler.resample(frame)
