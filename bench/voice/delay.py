"""From the end of speech to the first audio: Hearth beside the plain pipeline, with the same models."""

import json
import sys
import time
from statistics import median

import httpx
import numpy as np

from bench.voice.people import by_turns
from hearth_agent.prompts import PROMPTS
from tests.support.talker import talking
from tests.support.voices import Person, silence

SILENCE_SECONDS = 1.0
BETWEEN_SECONDS = 2
HEARTH = Person("en_US-ljspeech-medium")
STAGES = ("Until the text is final", "The model", "Speech", "In all")


def transcribed(whisper, samples) -> str:
    segments, _ = whisper.transcribe(np.concatenate([silence(0.3), samples, silence(1)]), language="en")
    return "".join(segment.text for segment in segments).strip()


def plain(whisper, ollama: httpx.Client, model: str, options: dict, messages: list[str]):
    """It has Hearth's system text, which keeps replies short, but no tools, memory or notes to read."""
    history = [{"role": "system", "content": PROMPTS.system}]
    for person, message in by_turns(messages):
        speech, began = person.says(message), time.monotonic()
        history.append({"role": "user", "content": transcribed(whisper, speech)})
        heard = time.monotonic()
        request = {"model": model, "messages": history, "options": options, "keep_alive": 600}
        lines = ollama.post("/api/chat", json=request).raise_for_status().text.splitlines()
        reply = "".join(json.loads(line).get("message", {}).get("content", "") for line in lines)
        history.append({"role": "assistant", "content": reply})
        written = time.monotonic()
        HEARTH.says(reply)
        print(f"({len(reply.split())} words)", end=" ", file=sys.stderr)
        yield SILENCE_SECONDS + heard - began, written - heard, time.monotonic() - written


def hands_free(hearth, messages: list[str]):
    """Each message comes with the wake phrase. The model's stage ends at its first word."""
    session = hearth.session()
    speeches = [person.says(f"Hey Hearth, {message}") for person, message in by_turns(messages)]
    with talking(session) as talker:
        for speech in speeches:
            time.sleep(BETWEEN_SECONDS)
            _, ended = talker.say(speech)
            try:
                sent = talker.until("transcript", 10, sent=True)["at"]
            except AssertionError:
                print("One message did not wake it.", file=sys.stderr)
                continue
            audible = talker.until("audio", 300)["at"]
            end = session.events_after(0)[-1]
            talker.send("stop")
            if end.name == "error":
                print(f"One turn failed: {end.data['message']}", file=sys.stderr)
                continue
            first_text = end.data["stats"]["first_text_ms"] / 1000
            yield sent - ended, first_text, audible - sent - first_text


def medians(name: str, turns) -> list[float]:
    """From turn 2."""
    rows = [(*stages, sum(stages)) for stages in turns]
    print(name, *(f"{row[-1]:6.2f}" for row in rows), file=sys.stderr)
    return [median(column) for column in zip(*rows[1:], strict=True)]
