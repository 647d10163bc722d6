"""Text to speech with macOS's `say`."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from hearth_common.errors import UnavailableError
from hearth_voice.audio import Audio
from hearth_voice.decoding import decode

RATE = 22_050
PATIENCE_SECONDS = 120


class Say:
    language: str | None = None

    def __init__(self, name: str) -> None:
        """An empty `name` is the system's voice."""
        if not (program := shutil.which("say")):
            raise UnavailableError(
                "Only macOS has `say`. Set HEARTH_TTS_VOICE to a Piper voice, or unset it."
            )
        self._command = [program, *(["-v", name] if name else []), f"--data-format=LEI16@{RATE}", "-f", "-"]

    def pieces(self, text: str) -> Iterator[Audio]:
        with tempfile.TemporaryDirectory() as folder:  # `say` cannot write to a pipe
            file = Path(folder, "speech.wav")
            done = subprocess.run(
                [*self._command, "-o", file],
                input=text.encode(),
                capture_output=True,
                timeout=PATIENCE_SECONDS,
            )
            if done.returncode:
                cause = done.stderr.decode(errors="replace").strip()
                raise UnavailableError(f"`say` failed: {cause} Check HEARTH_TTS_VOICE against `say -v '?'`.")
            audio = decode(file.read_bytes(), RATE)
        yield audio
