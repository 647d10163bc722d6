"""macOS's `say`, against a stand-in."""

import os

import pytest
from fastapi.testclient import TestClient

from hearth_common.clients import Peers
from hearth_common.settings import Settings
from hearth_voice.app import create_app
from tests.support.say import install_say


def speak(voice, text="Hello"):
    app = create_app(Settings(tts_voice=voice), Peers({"agent": "http://127.0.0.1:1"}, "secret"))
    with TestClient(app, headers={"authorization": "Bearer secret"}) as client:
        return client.post("/v1/audio/speech", json={"input": text, "response_format": "pcm"})


def test_say_speaks_text_that_stays_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.fspath(tmp_path))
    assert "Only macOS has `say`" in speak("say").text
    install_say(tmp_path)
    assert len(speak("say:Good News", "-o x [[[rate 1]]").content) == pytest.approx(48_000, abs=100)
    assert (tmp_path / "told").read_text() == "['-v', 'Good News']-o x  rate 1 "
    assert "Voice `Nobody' not found" in speak("say:Nobody").text
