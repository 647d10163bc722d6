"""Real speech models in real time, over the WebSocket and in Chromium. The chat model is scripted."""

import io
import re
import threading
import time
import wave

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium, click
from tests.support.hearth import Hearth, wait_for
from tests.support.scripted_ollama import DONE, ScriptedOllama, calls, says, text
from tests.support.speech import whisper
from tests.support.talker import talking
from tests.support.voices import RATE, Person, clicks, noise, room, silence, to_pcm

OWNER = Person(steady=True)
STORY = (
    "Once upon a time, a baker lived beside a wide river. Every morning she carried bread across the bridge. "
    "One winter the water froze, and the whole village came out to skate on it."
)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with ScriptedOllama() as ollama:
        models = {
            "chat_model": "test:1b",
            "turn_policy": "native",
            "embed_model": "ollama:embed",
            "whisper_model": whisper(),
        }
        with Hearth(tmp_path_factory.mktemp("voice"), ollama_url=ollama.url, **models) as hearth:
            yield hearth.start(), ollama
            assert "Traceback" not in hearth.output, hearth.output


@pytest.fixture
def session(served):
    return served[0].session()


@pytest.fixture
def ollama(served):
    served[1].replies.clear()
    return served[1]


def asked(session):
    return [content.lower() for role, content in session.messages() if role == "user"]


def endless(reply):
    return [*text(reply, " "), threading.Event(), DONE]


def test_a_conversation_needs_the_wake_phrase_once_and_keeps_the_cache(session, ollama):
    ollama.will(says("Sunny."), says("You are welcome."))
    with talking(session) as talker:
        talker.say(np.concatenate([OWNER.says("My secret number is seven."), silence(1.2)]))
        talker.say(OWNER.says("Hey Hearth."))
        talker.until("ready")
        talker.say(
            np.concatenate([OWNER.says("What is the weather"), silence(0.7), OWNER.says("in London?")])
        )
        talker.until("state", state="speaking")
        talker.until("state", state="listening")
        talker.say(np.concatenate([clicks(1), noise(1, 0.05), silence(1), OWNER.says("Thank you.")]))
        talker.until("saying", text="You are welcome.")
    weather, thanks = asked(session)
    assert re.fullmatch(r"what.*weather.*london.?", weather)
    assert "thank you" in thanks
    first, second = (chat["messages"] for chat in ollama.chats[-2:])
    assert second[: len(first)] == first
    assert "secret" not in f"{ollama.read_aheads}{ollama.embedded}{talker.all('transcript')}"
    assert session.events_after(0)[1].data["origin"] == "spoken"


def test_speech_is_prefilled_before_the_utterance_ends(session, ollama):
    ollama.read_aheads.clear()
    with talking(session, hands_free=False) as talker:
        talker.send("press")  # The utterance stays open, however long transcribing takes.
        talker.say(OWNER.says("What is the weather in London?"))
        wait_for(lambda: any("weather" in step["messages"][-1]["content"] for step in ollama.read_aheads), 60)
        assert asked(session) == []


def test_speech_begins_while_the_model_writes_and_stops_when_spoken_over(session, ollama):
    ollama.will(endless(f"<think>Plan it.</think>{STORY}"), says("Dragons, then."))
    with talking(session) as talker:
        talker.say(OWNER.says("Hey Hearth, tell me a story."))
        talker.until("audio")
        talker.say(OWNER.says("Actually, make it about dragons."), wait=False)
        talker.until("hush")
        talker.until("saying", text="Dragons,")
    assert talker.spoken.startswith("Once upon a time,")
    assert "dragon" in asked(session)[1]
    assert session.events_after(0).all("completed")[0]["reason"] == "cancelled"


def test_its_own_voice_starts_no_turn_but_a_real_stop_stops_it(session, ollama):
    ollama.will(endless(STORY))
    with talking(session, echo=room(gain=0.2, delay=0.15)) as talker:
        talker.say(OWNER.says("Hey Hearth, tell me a story."))
        talker.until("audio")
        time.sleep(5)
        assert session.hearth.get(session.path)["running"]
        talker.say(OWNER.says("Stop."))
        talker.until("state", state="idle")
    assert len(asked(session)) == 1
    assert session.events_after(0).one("completed")["reason"] == "cancelled"


def test_a_permission_is_announced_and_cannot_be_given_aloud(session, ollama):
    ollama.will(calls("write", path="list.txt", content="eggs"), says("Written."))
    with talking(session) as talker:
        talker.say(OWNER.says("Hey Hearth, write eggs to a file."))
        talker.until("saying", text="I need your permission to write a file. Please answer on the screen.")
        talker.say(OWNER.says("Yes, go ahead and do that."))
        talker.until("saying", text="Please answer on the screen.")
        (request,) = session.hearth.get(f"{session.path}/permissions")["items"]
        session.hearth.post(f"/v1/agent/permission/{request['request_id']}", allow=True)
        talker.until("saying", text="Written.")
    assert len(asked(session)) == 1


def test_an_utterance_that_is_too_long_is_handed_back(session):
    speech = to_pcm(np.concatenate([OWNER.says("Please open the window."), silence(121)]))
    with talking(session, hands_free=False) as talker:
        talker.send("press")
        talker.send_audio(speech)
        problem = talker.until("error")
    assert (problem["code"], asked(session)) == ("too_long", [])
    assert "window" in problem["unsent"]


def as_wav(samples):
    file = io.BytesIO()
    with wave.open(file, "wb") as recording:
        recording.setparams((1, 2, RATE, 0, "NONE", ""))
        recording.writeframes(to_pcm(samples))
    return file.getvalue()


# Keeps what the page hands to the loudspeaker.
RECORD_PLAYING = """
window.played = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when) {
  played.push(...this.buffer.getChannelData(0));
  start.call(this, when);
};
"""


def test_chromium_hears_a_wav_file_and_plays_the_answer(served, ollama, tmp_path):
    hearth, microphone = served[0], tmp_path / "microphone.wav"
    question = OWNER.says("Hey Hearth, what should I do about the smoke?")
    microphone.write_bytes(as_wav(np.concatenate([silence(3), question, silence(60)])))
    ollama.will(says("**Open** the kitchen window.\n```sh\nreboot\n```"))
    flags = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    with (
        talking(hearth.session()),
        chromium(*flags, f"--use-file-for-fake-audio-capture={microphone}") as browser,
    ):
        page = browser.new_page()
        page.add_init_script(RECORD_PLAYING)
        page.goto(hearth.url + hearth.post("/v1/signin-links")["path"])
        click(page, "Voice")
        click(page, "Hands-free")
        bar = page.get_by_role("region", name="Voice")
        expect(bar).to_contain_text("Say “Hey Hearth”")
        page.wait_for_function("() => document.querySelector('[role=meter]').ariaValueNow > 30")
        expect(bar).to_contain_text("Listening…", timeout=30_000)
        wait_for(lambda: page.evaluate("played.length") > 2 * RATE)
        expect(page.get_by_role("main")).to_contain_text(re.compile("smoke.*Open the kitchen window", re.S))
        assert "/chat/" in page.url
        played = as_wav(np.array(page.evaluate("played")))
    heard = hearth.http.post("/v1/audio/transcriptions", files={"file": played}).json()["text"].lower()
    assert len({"open", "kitchen", "window", "screen"} & set(re.findall(r"\w+", heard))) >= 3, heard
    assert "reboot" not in heard
