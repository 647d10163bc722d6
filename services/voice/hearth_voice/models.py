"""Finds and loads the models. One that is on disk is used without touching the network."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from hearth_common import hub
from hearth_common.errors import UnavailableError
from hearth_common.wire.modelmgr import Report
from hearth_voice.extra import voice_extra

if TYPE_CHECKING:
    from faster_whisper import WhisperModel
    from piper_tts import PiperVoice

VOICES = "rhasspy/piper-voices"
_WHISPER_FILES = ("config.json", "model.bin", "tokenizer.json", "vocabulary.*")
_VOICE_NAME = re.compile(r"(?P<locale>(?P<language>[a-z]+)_[A-Z]+)-(?P<speaker>\w+)-(?P<quality>\w+)")


def load_whisper(name: str, report: Report) -> WhisperModel:
    with voice_extra():
        from faster_whisper import WhisperModel

    fix = "Set HEARTH_WHISPER_MODEL to a faster-whisper name such as base, or to a converted model's folder."
    with _explained(f"the Whisper model {name}", fix):
        folder = _whisper_folder(name, report)
        (folder / "tokenizer.json").stat()  # without it, faster-whisper fetches another model's
        # "auto" would choose an NVIDIA card even where CUDA's libraries are missing.
        return WhisperModel(str(folder), device="cpu", compute_type="int8")


def _whisper_folder(name: str, report: Report) -> Path:
    from faster_whisper import download_model
    from faster_whisper.utils import _MODELS

    if folder := _whisper_on_disk(name):
        return folder
    hub.download(_MODELS.get(name, name), "model.bin", report)  # `download_model` would show no progress
    return Path(download_model(name))


def _whisper_on_disk(name: str) -> Path | None:
    from faster_whisper import download_model

    if (folder := Path(name).expanduser()).is_absolute() or folder.is_dir():
        return folder
    with suppress(FileNotFoundError):  # a download that was cut off leaves a folder too
        folder = Path(download_model(name, local_files_only=True))
        if all(any(folder.glob(pattern)) for pattern in _WHISPER_FILES):
            return folder
    return None


def awaits_download(whisper: str) -> bool:
    with voice_extra(), suppress(ValueError):  # loading it will say what is wrong with the name
        return _whisper_on_disk(whisper) is None
    return False


def load_voice(name: str, report: Report) -> PiperVoice:
    with voice_extra():
        import onnxruntime
        from piper_tts import PiperConfig, PiperVoice

    fix = (
        f"Set HEARTH_TTS_VOICE to a name from {VOICES} such as en_US-ljspeech-medium, "
        "or to an .onnx file with its .onnx.json beside it."
    )
    with _explained(f"the Piper voice {name}", fix):
        config = PiperConfig.from_dict(json.loads(_voice_file(name, ".json", report).read_bytes()))
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the chat model works too
        session = onnxruntime.InferenceSession(
            _voice_file(name, "", report), options, ["CPUExecutionProvider"]
        )
        voice = PiperVoice(session, config)
        voice.phonemize("a")  # some languages import a further package here
        return voice


def _voice_file(name: str, suffix: str, report: Report) -> Path:
    from huggingface_hub import try_to_load_from_cache

    if name.endswith(".onnx"):
        return Path(name + suffix).expanduser()
    if not (parts := _VOICE_NAME.fullmatch(name)):
        raise ValueError("that is not a voice's name")
    file = "/".join([*parts.group("language", "locale", "speaker", "quality"), f"{name}.onnx{suffix}"])
    cached = try_to_load_from_cache(VOICES, file)
    return Path(cached) if isinstance(cached, str) else hub.download(VOICES, file, report)


@contextmanager
def _explained(what: str, fix: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the errors of the hub and of the two runtimes have no common base
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise UnavailableError(f"Could not load {what}: {cause}. {fix}") from error
