"""Histories with questions: LoCoMo's conversations, and chats of one owner with an assistant."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from random import Random

from hearth_common.search.keywords import terms_of

HERE = Path(__file__).parent
KEYWORD_QUESTIONS = 30


@dataclass(frozen=True)
class History:
    name: str
    messages: list[dict]
    questions: list[tuple[str, set[str]]]
    """Each with the ids of its evidence."""

    def anonymous(self):
        """The questions still name people, and no message says who wrote it."""
        return replace(self, messages=[each | {"speaker": "someone"} for each in self.messages])

    def by_keywords(self):
        """Asks for some of its messages by one to three of their rarest words, as in a search box."""
        holders, random = defaultdict(set), Random(0)
        for message in self.messages:
            for term in terms_of(message["text"]):
                holders[term].add(message["id"])
        questions = []
        for message in random.sample(self.messages, KEYWORD_QUESTIONS):
            rarest = sorted(terms_of(message["text"]), key=lambda term: len(holders[term]))[:6]
            terms = random.sample(rarest, min(len(rarest), random.randint(1, 3)))
            if terms and len(evidence := set.intersection(*(holders[term] for term in terms))) <= 2:
                questions.append((" ".join(terms), evidence))
        return replace(self, questions=questions)


def locomo(data: Path) -> list[History]:
    """Categories 1 to 4, and the text of each turn without its picture."""
    histories = []
    for file in sorted((data / "locomo").glob("*.json")):
        content = json.loads(file.read_bytes())
        messages = [
            {
                "id": f"{file.stem}/{turn['dia_id']}",
                "conversation": f"{file.stem}/{key}",
                "speaker": turn["speaker"],
                "text": turn["text"],
                "at": datetime.strptime(
                    f"{content[f'{key}_date_time']} Z", "%I:%M %p on %d %B, %Y %z"
                ).isoformat(),
            }
            for key, turns in content.items()
            if re.fullmatch(r"session_\d+", key)
            for turn in turns
        ]
        ids = {message["id"] for message in messages}
        questions = [
            (
                each["question"],
                ids & {f"{file.stem}/{id}" for id in re.findall(r"D\d+:\d+", str(each["evidence"]))},
            )
            for each in content["qa"]
            if each["category"] <= 4
        ]
        histories.append(History(file.stem, messages, [each for each in questions if each[1]]))
    return histories


def chats() -> list[History]:
    """Written and labelled by a model that had not seen the source."""
    histories = []
    for file in sorted((HERE / "chats").glob("*.json")):
        content = json.loads(file.read_bytes())
        messages = [
            {"id": id, "conversation": chat["at"], "speaker": speaker, "text": text, "at": chat["at"]}
            for chat in content["chats"]
            for id, speaker, text in chat["messages"]
        ]
        questions = [(each["question"], set(each["evidence"])) for each in content["questions"]]
        histories.append(History(file.stem, messages, questions))
    return histories
