"""What needs no speech model. The rest is in tests/live/test_conversation.py."""

import json

import pytest
from websockets import ConnectionClosed, InvalidStatus

from tests.support.scripted_ollama import says
from tests.support.talker import voice_socket


def refusal(hearth, *frames):
    """The last message before the socket is closed."""
    with voice_socket(hearth) as socket:
        for frame in frames:
            socket.send(json.dumps(frame) if isinstance(frame, dict) else frame)
        messages = []
        with pytest.raises(ConnectionClosed, match="1008"):
            while True:
                messages.append(json.loads(socket.recv(30)))
    return messages[-1]["message"]


def test_only_the_owner_may_connect_and_only_from_hearths_own_pages(hearth):
    owner = {"authorization": hearth.http.headers["authorization"]}
    client = {"authorization": hearth.client("chat").http.headers["authorization"]}
    for headers, status in [({}, 401), (client, 403), (owner | {"origin": "http://example.com"}, 403)]:
        with (
            pytest.raises(InvalidStatus, match=str(status)),
            voice_socket(hearth, additional_headers=headers),
        ):
            pass


def test_each_fault_is_named_and_text_chat_goes_on(unstarted, ollama, tmp_path):
    unstarted.variables["HF_HUB_CACHE"] = str(tmp_path / "no models")
    hearth = unstarted.start()
    session = hearth.session()
    assert refusal(hearth, bytes(64)).startswith("Begin with")
    assert "Invalid JSON" in refusal(hearth, "hello")
    assert "session_id" in refusal(hearth, {"type": "start", "session_id": "../x"})
    assert "session" in refusal(hearth, {"type": "start", "session_id": "gone"})
    assert "at most 32000 bytes" in refusal(hearth, bytes(32_002))
    assert "Could not load the Whisper model" in refusal(hearth, {"type": "start", "session_id": session.id})
    ollama.will(says("Hi."))
    assert session.say("Hello").text == "Hi."
