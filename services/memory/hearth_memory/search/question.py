"""Reads a question for what ranking needs: its terms, whose words it is after, and when they were said."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, tzinfo

from hearth_common.database import Database
from hearth_common.search.keywords import MAX_TERMS, phrase_of, terms_of, words_of
from hearth_common.wire.memory import ASSISTANT, OWNER
from hearth_memory.facts.entities import names_among
from hearth_memory.search.periods import period_in
from hearth_memory.statements import is_personal

_WHEN = re.compile(r"^\W*(when|how long)\b|\b(what|which) (year|month|day|date)\b", re.I)
_OF_ASSISTANT = re.compile(r"\b(did|had|have) you\b|\byou (\w+ed|said|gave|told|wrote|sent)\b|\byour\b", re.I)
_OF_TALK = re.compile(
    r"(said|told|talk|discuss|mention|chat|ask|happen|remember|recall|remind|spe?[ao]k|conversation|earlier)\w{0,4}"
)


@dataclass(frozen=True)
class Question:
    text: str
    """To embed. A speaker's name has become "I", which is how that speaker would have put it."""
    terms: dict[str, str]
    """Each with its keyword query, which takes in the other names of an entity."""
    date_terms: list[str]
    speakers: list[str]
    """That it names, in order."""
    period: tuple[float, float] | None
    """Seconds since 1970."""
    asks_when: bool
    of_assistant: bool
    is_personal: bool

    @property
    def is_about_a_time(self) -> bool:
        """It has no topic, as in "what did I say last week?"."""
        return self.period is not None and not self.terms

    def covers(self, moment: float) -> bool:
        return self.period is not None and self.period[0] <= moment < self.period[1]


class QuestionReader:
    def __init__(self, database: Database, timezone: tzinfo | None) -> None:
        self._database = database
        self._timezone = timezone

    def read(self, query: str, *, with_aliases: bool) -> Question:
        period = period_in(query, datetime.now(UTC).astimezone(self._timezone))
        text, speakers = query, self._speakers_in(query)
        for name in speakers:
            text = re.sub(rf"(?i)\b{re.escape(name)}\b(['’]s?)?", lambda said: "my" if said[1] else "I", text)
        topic = text.replace(period.words, " ") if period else text
        terms = [term for term in terms_of(topic) if not _OF_TALK.fullmatch(term)]
        if not terms and not period:
            text, terms = query, terms_of(query) or words_of(query)
        phrases = {term: phrase_of(term) for term in terms[:MAX_TERMS]}
        for term, name, spelled in self._other_names(list(phrases)) if with_aliases else ():
            phrases[term] += f' OR "{name}"'
            text += f" ({spelled})"
        spans = [(self._moment(first), self._moment(end)) for first, end in (period.spans if period else ())]
        return Question(
            text=text,
            terms=phrases,
            date_terms=terms_of(period.words) if period else [],
            speakers=list(speakers.values()),
            period=next(filter(self._has_messages, spans), spans[0]) if spans else None,
            asks_when=bool(_WHEN.search(query)),
            of_assistant=bool(_OF_ASSISTANT.search(query)),
            is_personal=is_personal(query),
        )

    def _speakers_in(self, query: str) -> dict[str, str]:
        """By the word that names them: the whole name, or a first name."""
        words = [word for word in re.findall(r"\w+", query) if word[0].isupper() or terms_of(word)]
        rows = self._database.query(
            """SELECT value, (
                SELECT speaker FROM messages WHERE speaker >= value COLLATE NOCASE
                AND speaker < value || '!' COLLATE NOCASE LIMIT 1
            ) FROM json_each(?)""",
            json.dumps(list(dict.fromkeys(words))[:MAX_TERMS]),
        )
        return {
            speaker if speaker.lower() in query.lower() else word: speaker
            for word, speaker in rows
            if speaker and speaker.lower() not in (OWNER, ASSISTANT)
        }

    def _other_names(self, terms: list[str]) -> list[tuple[str, str, str]]:
        """For a term that ends a name, each other name of that entity alone: as terms, and spelled."""
        rows = self._database.query(
            """SELECT DISTINCT asked.terms, other.terms, other.name FROM live_aliases AS asked
            JOIN live_aliases AS other ON other.entity = asked.entity
            WHERE asked.terms IN (SELECT value FROM json_each(?1))
            AND other.terms NOT IN (SELECT value FROM json_each(?1))
            AND (SELECT count(*) FROM live_aliases WHERE terms = other.terms) = 1 LIMIT 8""",
            json.dumps(names_among(terms)),
        )
        return [(asked.split()[-1], other, spelled) for asked, other, spelled in rows]

    def _moment(self, day: date) -> float:
        return datetime.combine(day, time(), self._timezone).timestamp()

    def _has_messages(self, span: tuple[float, float]) -> bool:
        return bool(
            self._database.query("SELECT 1 FROM places WHERE moment >= ? AND moment < ? LIMIT 1", *span)
        )
