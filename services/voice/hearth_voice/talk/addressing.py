"""Decides which words of an utterance, if any, are meant for Hearth."""

from dataclasses import dataclass

from rapidfuzz import fuzz

from hearth_voice.talk import phrases
from hearth_voice.talk.wake import WakePhrase, words_after, words_of

OWN_WORDS_MATCH = 80  # of 100
ANSWER_WORDS = 2  # once Hearth has finished, so few may be an answer that repeats a word of its question
ECHO_SECONDS = 0.7  # an echo that got through ends within this, because the audio was stopped for it


@dataclass
class Addressing:
    wake: WakePhrase
    is_addressed: bool
    over_speech: bool = False
    """It began while Hearth was speaking."""
    echoes: bool = False
    """The microphone may pick up Hearth's voice."""
    lately_said: str = ""
    """What could still be heard of Hearth when it began."""
    was_woken: bool = False

    def listen_for_call(self, text: str) -> None:
        if not self.is_addressed and self.wake.find(text):
            self.is_addressed = self.was_woken = True

    def words(self, text: str, spoken_seconds: float) -> str:
        if not self.is_addressed or (self._is_own(text, spoken_seconds) and not self.is_stop(text)):
            return ""
        call = self.wake.find(text)
        return words_after(call, text) if call and (self.was_woken or call.start == 0) else text

    def is_stop(self, text: str) -> bool:
        """Words of Hearth's own may have come in with it."""
        words = [word for word in words_of(text) if word not in phrases.AROUND_A_STOP]
        own = set(words_of(self.lately_said)) - {"stop"} if self.echoes and self.over_speech else set()
        others = [word for word in words if word not in own]
        return any(" ".join(dict.fromkeys(each)) in phrases.STOPS for each in (words, others))

    def _is_own(self, text: str, spoken_seconds: float) -> bool:
        if self.over_speech and self.echoes and spoken_seconds < ECHO_SECONDS:
            return True
        words, own = words_of(text), words_of(self.lately_said)
        if not own or (len(words) <= ANSWER_WORDS and not self.over_speech):
            return False
        heard, said = (f" {' '.join(each)} " for each in (words, own))
        likeness = fuzz.partial_ratio if len(heard) <= len(said) else fuzz.ratio
        return likeness(heard, said) >= OWN_WORDS_MATCH


def is_unfinished(text: str) -> bool:
    return bool(phrases.UNFINISHED.intersection(words_of(text)[-1:])) and not text.endswith("?")
