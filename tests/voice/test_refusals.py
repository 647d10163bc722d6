import subprocess
import sys

import numpy as np
import pytest
from fastapi.testclient import TestClient

from hearth_common.clients import Peers
from hearth_common.settings import Settings
from hearth_voice.app import create_app
from tests.support.speech import RECORDINGS, recording

SILENCE = recording(np.zeros(8000), 8000, *RECORDINGS["wav"])


@pytest.fixture(autouse=True)
def offline_with_no_models(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.chdir(tmp_path)


def post(route, settings, **request):
    app = create_app(Settings(**settings), Peers({"agent": "http://127.0.0.1:1"}, "secret"))
    with TestClient(app, headers={"authorization": "Bearer secret"}) as client:
        reply = client.post(f"/v1/audio/{route}", **request)
    return f"{reply.status_code} {reply.json()['error']['message']}"


def transcribe(content=SILENCE, model="base", **fields):
    return post("transcriptions", {"whisper_model": model}, files={"file": content}, data=fields)


def speak(voice="en_US-ljspeech-medium", **fields):
    return post("speech", {"tts_voice": voice}, json={"input": "Hello."} | fields)


def test_a_bad_upload_is_refused_before_a_model_is_needed():
    assert transcribe(b"Dear diary").startswith("400 The file holds no audio")
    assert transcribe(stream="true") == "400 Hearth sends a transcript whole. Leave out `stream`."
    assert "'srt' or 'vtt'" in transcribe(response_format="xml")
    assert "at most 4096 characters" in transcribe(prompt="a" * 4097)


def test_a_small_file_that_lasts_too_long_is_refused():
    content = recording(np.zeros(1801 * 1000), 1000, "flac", "flac", 1000, "mono")
    assert len(content) < 1_000_000
    assert transcribe(content) == "413 A recording may last at most 30 minutes. Send it in parts."


def test_bad_text_is_refused_before_a_model_is_needed():
    assert speak(input=" \n").startswith("400 There is nothing to say")
    assert speak(input="a" * 4097) == "413 `input` may hold at most 4096 characters. Send it in parts."
    assert "speed: Input should be less than or equal to 4" in speak(speed=5)
    assert "'wav' or 'pcm'" in speak(response_format="midi")
    assert "stream_format" in speak(stream_format="sse")


@pytest.mark.parametrize(
    ("model", "cause"), [("base", "Hugging Face"), ("huge", "expected one of"), (".", "tokenizer.json")]
)
def test_a_missing_model_names_the_cause_and_the_setting(model, cause):
    refusal = transcribe(model=model)
    assert refusal.startswith(f"503 Could not load the Whisper model {model}:")
    assert cause in refusal
    assert "Set HEARTH_WHISPER_MODEL" in refusal


@pytest.mark.parametrize(
    ("voice", "cause"),
    [("en_GB-cori-high", "Hugging Face"), ("alloy", "not a voice's name"), ("gone.onnx", "No such file")],
)
def test_a_missing_voice_names_the_cause_and_the_setting(voice, cause):
    refusal = speak(voice)
    assert refusal.startswith(f"503 Could not load the Piper voice {voice}:")
    assert cause in refusal
    assert "Set HEARTH_TTS_VOICE" in refusal


@pytest.mark.parametrize(
    ("module", "call"), [("av", transcribe), ("faster_whisper", transcribe), ("piper_tts", speak)]
)
def test_a_missing_extra_says_how_to_install_it(monkeypatch, module, call):
    monkeypatch.setitem(sys.modules, module, None)
    refusal = call()
    assert refusal.startswith("503 Speech needs the extra")
    assert 'pip install ".[voice]"' in refusal


def test_starting_imports_no_heavy_library():
    script = "import sys, hearth_voice.app; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    heavy = {"av", "faster_whisper", "huggingface_hub", "numpy", "onnxruntime", "piper_tts"}
    assert not heavy & set(imported)
