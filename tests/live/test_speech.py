"""Piper speaks and Whisper listens, through a real Hearth and OpenAI's own client."""

import re
from contextlib import contextmanager

import numpy as np
import openai
import pytest

from tests.support.hearth import Hearth
from tests.support.scripted_ollama import ScriptedOllama
from tests.support.speech import RECORDINGS, recording, whisper

SENTENCE = "Please open the window and turn on the light in the kitchen."
RATE = 24_000


@contextmanager
def connected(folder, **variables):
    with ScriptedOllama() as ollama:
        models = {
            "chat_model": "test:1b",
            "turn_policy": "native",
            "embed_model": "ollama:embed",
            "whisper_model": whisper(),
        }
        with Hearth(folder, variables=variables, ollama_url=ollama.url, **models) as hearth:
            token = (hearth.start().home / "token").read_text()
            with openai.OpenAI(base_url=f"{hearth.url}/v1", api_key=token, max_retries=0) as client:
                yield client.audio
            assert "Traceback" not in hearth.output, hearth.output


@pytest.fixture(scope="module")
def audio(tmp_path_factory):
    with connected(tmp_path_factory.mktemp("speech")) as audio:
        yield audio


@pytest.fixture(scope="module")
def spoken(audio):
    return np.frombuffer(say(audio, response_format="pcm").content, "<i2") / 2**15


def say(audio, text=SENTENCE, **options):
    return audio.speech.create(model="tts-1", voice="alloy", input=text, **options)


def hear(audio, content, **options):
    return audio.transcriptions.create(model="whisper-1", file=content, **options)


def wav(samples):
    return recording(samples, RATE, "wav", "pcm_s16le", RATE, "mono")


def assert_is_the_sentence(text):
    """Piper never says it the same way twice, and the smallest Whisper may miss a word."""
    assert len({"open", "window", "turn", "light", "kitchen"} & set(re.findall(r"\w+", text))) >= 4, text


@pytest.mark.parametrize("extension", RECORDINGS)
def test_each_kind_of_recording_is_understood(audio, spoken, extension):
    file = (f"speech.{extension}", recording(spoken, RATE, *RECORDINGS[extension]))
    assert_is_the_sentence(hear(audio, file).text)


def test_speech_is_mp3_unless_asked_otherwise(audio):
    speech = say(audio)
    assert speech.response.headers["content-type"] == "audio/mpeg"
    assert_is_the_sentence(
        hear(audio, speech.content, response_format="text", language="en", prompt="At home.")
    )


def test_speed_shortens_speech(audio, spoken):
    fast = say(audio, response_format="pcm", speed=2).content
    assert len(fast) / 2 == pytest.approx(len(spoken) / 2, rel=0.25)


def test_a_wikilink_is_read_as_words_and_a_mark_alone_is_no_error(audio):
    assert_is_the_sentence(hear(audio, say(audio, f"[[{SENTENCE}]]").content).text)
    assert hear(audio, say(audio, "...").content).text == ""


def test_times_count_the_silence_before_speech(audio, spoken):
    content = wav(np.concatenate([np.zeros(5 * RATE), spoken]))
    heard = hear(audio, content, response_format="verbose_json", timestamp_granularities=["word"])
    assert (heard.language, heard.duration) == ("en", pytest.approx(5 + len(spoken) / RATE, abs=0.01))
    assert 4 < heard.segments[0].start < 5.5
    assert_is_the_sentence(" ".join(word.word for word in heard.words))
    assert re.match(r"1\n00:00:0[45],\d{3} --> ", hear(audio, content, response_format="srt"))
    assert re.match(r"WEBVTT\n\n00:00:0[45]\.\d{3} --> ", hear(audio, content, response_format="vtt"))


@pytest.mark.parametrize("noise", [0, 0.05])
def test_silence_and_noise_give_no_text(audio, noise):
    content = wav(np.random.default_rng(0).normal(0, noise, 5 * RATE))
    assert hear(audio, content, prompt="Thank you for watching.").text == ""


def test_the_client_shows_why_a_request_was_refused(audio, spoken):
    with pytest.raises(openai.BadRequestError, match=r"does not know the language.*de, el, en"):
        hear(audio, wav(spoken), language="elvish")


@pytest.mark.usefixtures("spoken")
def test_models_that_are_on_disk_need_no_network(tmp_path):
    with connected(tmp_path, HF_HUB_OFFLINE="1") as audio:
        assert_is_the_sentence(hear(audio, say(audio).content).text)
