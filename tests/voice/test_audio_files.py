import io
import socket
import wave

import av
import numpy as np
import pytest

from hearth_common.errors import InvalidError
from hearth_voice.audio import Audio
from hearth_voice.decoding import decode
from hearth_voice.encoding import ENCODINGS, encode
from tests.support.speech import RECORDINGS, recording

RATE = 22_050
TONE = Audio(np.sin(np.arange(2 * RATE, dtype=np.float32) * 2 * np.pi * 440 / RATE) / 2, RATE)


def tone_as(extension):
    return recording(TONE.samples, RATE, *RECORDINGS[extension])


def assert_is_the_tone(audio, seconds=2):
    assert audio.seconds == pytest.approx(seconds, rel=0.06)
    assert np.abs(np.fft.rfft(audio.samples)).argmax() / audio.seconds == pytest.approx(440, abs=3)
    assert 0.2 < audio.samples.std() < 0.4


@pytest.mark.parametrize("extension", RECORDINGS)
def test_each_kind_of_recording_becomes_mono_at_the_asked_rate(extension):
    audio = decode(tone_as(extension), 16_000)
    assert (audio.rate, audio.samples.ndim, audio.samples.dtype) == (16_000, 1, np.float32)
    assert_is_the_tone(audio)


@pytest.mark.parametrize("extension", ["wav", "mp3", "webm", "aac"])
def test_a_recording_that_was_cut_off_is_read_as_far_as_it_goes(extension):
    content = tone_as(extension)
    assert 0.7 < decode(content[: len(content) // 2], 16_000).seconds < 1.3


def test_joined_recordings_of_different_rates_are_read_whole():
    joined = tone_as("mp3") + recording(TONE.samples, RATE, "mp3", "libmp3lame", 32_000, "mono")
    assert decode(joined, 16_000).seconds == pytest.approx(4, abs=0.2)


@pytest.mark.parametrize("extension", ["wav", "mp3", "m4a", "webm", "flac"])  # Ogg has checksums
def test_a_tag_that_is_not_utf8_does_no_harm(extension):
    content = tone_as(extension)
    assert b"Lavf" in content
    assert_is_the_tone(decode(content.replace(b"Lavf", b"Caf\xe9"), 16_000))


@pytest.mark.parametrize("content", [b"", b"Dear diary", b"%PDF-1.7" * 500, b"RIFF\0\0\0\0WAVE"], ids=len)
def test_what_is_not_audio_is_refused(content):
    with pytest.raises(InvalidError, match=r"no audio.*Send WAV"):
        decode(content, 16_000)


def test_a_video_without_sound_is_refused():
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as output:
        stream = output.add_stream("mpeg4", width=16, height=16)
        picture = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))
        output.mux(stream.encode(picture) + stream.encode(None))
    with pytest.raises(InvalidError, match="no audio"):
        decode(file.getvalue(), 16_000)


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile private.mp3\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nprivate.mp3\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nhttp://127.0.0.1:{port}/a.mp3\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_opens_no_file_and_no_url(playlist, tmp_path, monkeypatch):
    (tmp_path / "private.mp3").write_bytes(tone_as("mp3"))
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        with pytest.raises(InvalidError, match="no audio"):
            decode(playlist.format(port=server.getsockname()[1]).encode(), 16_000)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("name", "container", "codec"),
    [
        ("mp3", "mp3", "mp3"),
        ("opus", "ogg", "opus"),
        ("aac", "aac", "aac"),
        ("flac", "flac", "flac"),
        ("wav", "wav", "pcm_s16le"),
    ],
)
def test_speech_is_written_in_each_format(name, container, codec):
    content = encode([TONE], ENCODINGS[name])
    with av.open(io.BytesIO(content)) as file:
        assert (file.format.name, file.streams.audio[0].cctx.codec.canonical_name) == (container, codec)
    assert_is_the_tone(decode(content, 16_000))


def test_pcm_is_the_wav_without_its_header_at_24_khz():
    with wave.open(io.BytesIO(encode([TONE, TONE], ENCODINGS["wav"]))) as wav:
        assert wav.getparams()[:4] == (1, 2, 24_000, 96_000)
        assert wav.readframes(96_000) == encode([TONE, TONE], ENCODINGS["pcm"])


@pytest.mark.parametrize("speed", [0.25, 0.8, 4])
def test_speed_changes_the_length_and_not_the_pitch(speed):
    assert_is_the_tone(decode(encode([TONE], ENCODINGS["mp3"], speed), 16_000), seconds=2 / speed)
