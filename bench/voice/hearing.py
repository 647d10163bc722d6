"""How well Hearth hears, over the WebSocket. All but the interruptions run faster than real time."""

import re
import threading
import time
from itertools import cycle, islice
from statistics import median

import numpy as np
from rapidfuzz.distance import Levenshtein

from bench.report import show
from bench.voice.delay import transcribed
from bench.voice.people import PEOPLE, by_turns
from tests.support.scripted_ollama import DONE, says, text
from tests.support.talker import talking
from tests.support.voices import RATE, clicks, noise, room, silence, to_pcm

SENTENCES = 108
PAUSE_SECONDS = 0.7
HISS = 0.004  # 22 dB below the speech
OTHER_SPEECH_SECONDS = 30 * 60
CALLS = [
    "",
    "what is on my list?",
    "remind me about the dentist.",
    "how far is the moon?",
    "I need some advice.",
]
NEAR_MISSES = [
    "Hey Harriet!",
    "Hey, how is it going?",
    "Hey, hurry up.",
    "Hey Arthur, look.",
    "Hey, have a seat.",
]
INTERRUPTIONS = ["Stop.", "Wait, that is not what I meant.", "Tell me something else instead."]
ECHOES = {"no echo": 0, "an echo 8 dB below the speaker": 0.2, "an echo as loud as the speaker": 0.5}


def _feed(talker, *parts) -> list[dict]:
    """What Hearth makes of the audio. The answer to an empty press shows that it is through with it."""
    samples, first = np.concatenate([silence(0.4), *parts, silence(1.8)]), len(talker.log)
    talker.send_audio(to_pcm(samples + noise(len(samples) / RATE, HISS, first)))
    talker.send("press")
    talker.send("release")
    talker.until("error", 120, code="no_speech")
    return talker.log[first:]


def _sent(log) -> list[str]:
    return [message["text"] for message in log if message.get("sent")]


def _woke(talker, *parts) -> bool:
    talker.send("stop")
    return any(message["type"] in ("ready", "transcript") for message in _feed(talker, *parts))


def _follow_up(talker, *parts) -> list[str]:
    call = PEOPLE[1].says("Hey Hearth.")
    while not _woke(talker, call):
        call = PEOPLE[1].says("Hey Hearth.")
    return _sent(_feed(talker, *parts))


def word_errors(session, whisper, sentences: list[str]) -> None:
    def words(said):
        return re.findall(r"[\w']+", said.lower())

    chosen, errors = sentences[:SENTENCES], np.zeros(2)
    with talking(session, live=False) as talker:
        for person, sentence in by_turns(chosen):
            speech = person.says(sentence)
            noisy = speech + noise(len(speech) / RATE, HISS)
            heard = (" ".join(_follow_up(talker, speech)), transcribed(whisper, noisy))
            errors += [Levenshtein.distance(words(sentence), words(each)) for each in heard]
    total = sum(len(words(each)) for each in chosen)
    show(f"Word error rate in {total} words", *(f"{each / total:.1%}" for each in errors))


def pauses(session, sentences: list[str]) -> None:
    """The halves are made apart, so the first sounds finished."""
    whole = 0
    with talking(session, live=False) as talker:
        for person, words in by_turns(islice((s.split() for s in sentences if s.count(" ") > 6), SENTENCES)):
            first, second = (person.says(" ".join(half)) for half in np.array_split(words, 2))
            whole += len(_follow_up(talker, first, silence(PAUSE_SECONDS), second)) == 1
    show(f"Whole after a pause of {PAUSE_SECONDS} s", f"{whole} of {SENTENCES}")


def wakes(session) -> None:
    with talking(session, live=False) as talker:
        hits = [_woke(talker, each.says(f"Hey Hearth, {call}")) for call in CALLS * 3 for each in PEOPLE]
        near = [_woke(talker, each.says(miss)) for miss in NEAR_MISSES for each in PEOPLE]
    show("Woken by", f"{sum(hits)} of {len(hits)} calls, and {sum(near)} of {len(near)} near misses")


def false_wakes(session, sentences: list[str]) -> None:
    seconds, count, speakers = 0.0, 0, iter(by_turns(sentences))
    with talking(session, live=False) as talker:
        for seed, gap in enumerate(cycle((0.3, 1.0, 1.5))):
            speech = [
                each for person, said in islice(speakers, 10) for each in (person.says(said), silence(gap))
            ]
            parts = [*speech, clicks(2, seed), noise(2, 0.05, seed)]
            count += _woke(talker, *parts)
            if (seconds := seconds + sum(map(len, parts)) / RATE) >= OTHER_SPEECH_SECONDS:
                break
    show(f"False wakes in {seconds / 60:.0f} minutes of other speech and noise", count)


def interruptions(hearth, ollama, sentences: list[str]):
    """In real time. The echo is of a room, with none of it cancelled as a browser would."""
    reply = " ".join(sentences[:20])
    for name, gain in ECHOES.items():
        delays, stutters, cancelled, own_turns = [], 0, 0, 0
        for seed, (person, words) in enumerate(zip(PEOPLE, np.repeat(INTERRUPTIONS, 3), strict=True)):
            replies = iter([[*text(reply), threading.Event(), DONE]])
            ollama.responders["test:1b"] = lambda _, replies=replies: next(replies, says("🙂"))
            session, speech = hearth.session(), person.says(str(words))
            with talking(session, echo=room(gain, 0.05 + 0.04 * seed, seed=seed)) as talker:
                talker.send("press")
                talker.say(PEOPLE[1].says("Tell me a story."))
                talker.send("release")
                talker.until("audio")
                time.sleep(4 + seed / 3)
                stutters, own_turns = (
                    stutters + len(talker.all("hush")),
                    own_turns + len(_sent(talker.log)) - 1,
                )
                began, _ = talker.say(np.concatenate([speech, silence(2)]))
                delays += [each["at"] - began for each in talker.all("hush") if each["at"] > began][:1]
            cancelled += hearth.get(f"{session.path}/stats")["last_turn"] is not None
            session.cancel()
        quick = sum(each <= 0.3 for each in delays)
        show(
            f"Spoken over {len(PEOPLE)} times with {name}",
            f"cancelled {cancelled}, silent within 300 ms {quick}, median {1000 * median(delays):.0f} ms. "
            f"Its own voice paused it {stutters} times, and began {own_turns} turns",
        )
