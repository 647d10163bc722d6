"""Recordings made on the spot, and a real Whisper model."""

import io
import subprocess
import tempfile
import venv
from pathlib import Path

import av
import numpy as np

from tests.support.real_ollama import CACHE

# By file extension: the container, the codec, the sample rate and the channels.
RECORDINGS = {
    "wav": ("wav", "pcm_s16le", 8_000, "mono"),
    "mp3": ("mp3", "libmp3lame", 44_100, "mono"),  # the encoder in PyAV 19.2 fails on stereo at this rate
    "m4a": ("ipod", "aac", 32_000, "stereo"),
    "webm": ("webm", "libopus", 48_000, "stereo"),
    "ogg": ("ogg", "libopus", 24_000, "mono"),
    "flac": ("flac", "flac", 96_000, "stereo"),
    "aac": ("adts", "aac", 22_050, "mono"),
}


def recording(samples, rate, container, codec, file_rate, layout):
    """A file's bytes, from mono float samples."""
    frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], format="flt", layout="mono")
    frame.sample_rate, frame.pts = rate, 0
    file = io.BytesIO()
    with av.open(file, "w", format=container) as output:
        stream = output.add_stream(codec, rate=file_rate, layout=layout)
        output.mux(stream.encode(frame) + stream.encode(None))
    return file.getvalue()


def whisper(size="tiny"):
    """The folder of one of OpenAI's models in faster-whisper's format. Only converting it needs torch."""
    folder = CACHE / f"whisper-{size}"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            venv.create(scratch, with_pip=True)
            tools, converted = Path(scratch, "bin"), Path(scratch, "converted")
            packages = ["torch==2.13.0", "transformers", "ctranslate2"]
            subprocess.run([tools / "pip", "install", "--quiet", "--no-compile", *packages], check=True)
            options = [
                "--model",
                f"openai/whisper-{size}",
                "--quantization",
                "int8",
                "--output_dir",
                converted,
            ]
            copied = ["--copy_files", "tokenizer.json", "preprocessor_config.json"]
            subprocess.run([tools / "ct2-transformers-converter", *options, *copied], check=True)
            converted.rename(folder)
    return folder
