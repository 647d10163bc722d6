"""Writes speech in the formats of OpenAI's API."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, cast

from hearth_voice.audio import Audio
from hearth_voice.extra import voice_extra
from hearth_voice.schemas import SpeechFormat

if TYPE_CHECKING:
    from av import AudioFrame

RATE = 24_000  # `pcm` has no header, so clients count on this


class Encoding(NamedTuple):
    container: str
    codec: str
    media_type: str


ENCODINGS: dict[SpeechFormat, Encoding] = {
    "mp3": Encoding("mp3", "libmp3lame", "audio/mpeg"),
    "opus": Encoding("ogg", "libopus", "audio/ogg"),
    "aac": Encoding("adts", "aac", "audio/aac"),
    "flac": Encoding("flac", "flac", "audio/flac"),
    "wav": Encoding("wav", "pcm_s16le", "audio/wav"),
    "pcm": Encoding("s16le", "pcm_s16le", "audio/pcm"),
}
_BITS_A_SECOND = 64_000  # for the lossy ones
_SLOWEST_TEMPO = 0.5  # of one `atempo` filter


def encode(pieces: Sequence[Audio], encoding: Encoding, speed: float = 1.0, rate: int = RATE) -> bytes:
    """Joins one or more pieces of the same rate."""
    with voice_extra():
        import av

    file = io.BytesIO()
    with av.open(file, "w", format=encoding.container) as output:
        stream = cast(av.AudioStream, output.add_stream(encoding.codec, rate=rate, layout="mono"))
        stream.cctx.bit_rate = _BITS_A_SECOND
        for frame in _at_speed(pieces, speed):
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return file.getvalue()


def _at_speed(pieces: Sequence[Audio], speed: float) -> Iterator[AudioFrame]:
    """Keeps the pitch. Piper's own `length_scale` is not proportional to the length that results."""
    import av.filter
    import numpy as np

    samples = np.concatenate([piece.samples for piece in pieces])
    frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
    frame.sample_rate, frame.pts = pieces[0].rate, 0
    if speed == 1:
        yield frame
        return
    tempos = [speed] if speed >= _SLOWEST_TEMPO else [_SLOWEST_TEMPO, speed / _SLOWEST_TEMPO]
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_abuffer(format="flt", layout="mono", sample_rate=frame.sample_rate),
        *(graph.add("atempo", str(tempo)) for tempo in tempos),
        graph.add("abuffersink"),
    ).configure()
    graph.push(frame)
    graph.push(None)
    with suppress(av.EOFError):
        while True:
            yield cast(av.AudioFrame, graph.pull())
