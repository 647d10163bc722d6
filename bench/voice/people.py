"""The synthetic speakers of the benchmark, and what they say."""

import random
from itertools import cycle, product
from pathlib import Path

from bench.locomo import locomo_messages
from hearth_common.text import sentences_of
from tests.support.voices import Person

VOICES = ("en_US-john-medium", "en_US-ljspeech-medium", "en_GB-cori-high")
PEOPLE = [Person(voice, pitch) for pitch, voice in product((1.0, 0.9, 1.12), VOICES)]
TUNED_ON = "26.json"


def by_turns(texts):
    return zip(cycle(PEOPLE), texts)


def everyday_sentences(data: Path) -> list[str]:
    files = [file for file in sorted(data.glob("locomo/*.json")) if file.name != TUNED_ON]
    said = {
        each for file in files for message in locomo_messages(file) for each in sentences_of(message["text"])
    }
    sentences = sorted(each for each in said if each.isascii() and len(each.split()) < 30)
    sentences = [each for each in sentences if any(map(str.isalnum, each))]
    random.Random(0).shuffle(sentences)
    return sentences
