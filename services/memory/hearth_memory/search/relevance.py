"""How close a statement must be to a message to be recalled unasked. Set for the default embedder."""

import math

from hearth_common.search.keywords import is_relevant
from hearth_common.wire.memory import ASSISTANT, OWNER
from hearth_memory.search.hit import Hit
from hearth_memory.search.question import Question
from hearth_memory.statements import is_personal

# Low, because a miss costs more than a stray line. An allergy scores about 0.35 against asking for a snack.
MIN_RELEVANCE = 0.25
MIN_COVERAGE = 0.5
MIN_ON_TOPIC = 0.4
CHANCE_SPREAD = 0.09  # of the similarity between unrelated sentences
DOUBT = 1.35  # for one that ranks behind the leaders, or that like "That sounds great!" tells of nobody
STRANGER_DOUBT = 1.5  # for the words of someone else, whom the message does not name
LEADERS = 2  # messages
MIN_ANSWER = 0.3  # "A ThinkPad" is little like "What laptop do I use?", so there the ranking is trusted
MIN_CLEAR_ANSWER = 0.2  # and more so where one message is well ahead of all others
CLEAR_LEAD = 0.5  # in the ranker's score


def is_on_topic(hit: Hit) -> bool:
    return hit.coverage == 1 or is_relevant(hit.similarity, hit.coverage, MIN_ON_TOPIC, MIN_COVERAGE)


def worth_recalling(question: Question, hits: list[Hit], memories: int, *, asks: bool) -> list[Hit]:
    """They must beat chance: the best of n unrelated sentences scores about spread * sqrt(2 ln n)."""
    chance = CHANCE_SPREAD * math.sqrt(2 * math.log(max(1, memories)))
    leaders = list(dict.fromkeys(hit.message for hit in hits))[:LEADERS]
    wants_an_answer = asks and (question.is_personal or question.speakers)

    def floor_of(hit: Hit) -> float:
        if hit.speaker.lower() not in (OWNER, ASSISTANT) and hit.speaker not in question.speakers:
            return max(MIN_RELEVANCE, chance * STRANGER_DOUBT)
        if wants_an_answer and hit is hits[0] and _leads_clearly(hits):
            return MIN_CLEAR_ANSWER
        is_fact = hit.saved or hit.fact is not None
        if hit.message not in leaders:
            return max(MIN_RELEVANCE, chance * (1 if is_fact else DOUBT))
        floor = max(MIN_RELEVANCE, chance * (1 if is_fact or is_personal(hit.text) else DOUBT))
        return min(floor, MIN_ANSWER) if wants_an_answer else floor

    return [hit for hit in hits if is_relevant(hit.similarity, hit.coverage, floor_of(hit), MIN_COVERAGE)]


def _leads_clearly(hits: list[Hit]) -> bool:
    rivals = [hit.score for hit in hits if hit.message != hits[0].message]
    return bool(rivals) and hits[0].score - max(rivals) >= CLEAR_LEAD
