"""Extracts reminder and schedule requests from a message, for models that cannot select a tool.

A false match creates a schedule that nobody asked for, so a doubtful message yields no request.
"""

import re
from typing import Any

from hearth_agent.language.english import POLITE
from hearth_agent.schedules.instants import has_time_part
from hearth_agent.schedules.parsed_phrase import ParsedPhrase
from hearth_agent.schedules.phrases import parse_phrase
from hearth_agent.schedules.vocabulary import DAYS, STOP_WORDS
from hearth_agent.schedules.zones import extract_zone
from hearth_common.errors import InvalidError

MAX_CHARACTERS = 600
MAX_PHRASE_WORDS = 12
MAX_CLAUSES = 12

type Arguments = dict[str, Any]

_REMINDER = re.compile(rf"{POLITE}(?:remind me|set (?:me )?a reminder(?: for)?)\b[,:]? *(.*)", re.I)
_TIMER = re.compile(rf"{POLITE}(?:set|start) a timer for (.+)", re.I)
_SCHEDULE = re.compile(rf"{POLITE}schedule (?:a task|this|a job)\b[,:]? *(.+)", re.I)
_TASK_VERB = r"check|summari[sz]e|run|fetch|back ?up|send me"
_COMMAND = re.compile(
    rf"{POLITE}(?:{_TASK_VERB}|(?:tell|give|show) me|list|search|look up|research|write|add|update|review)\b",
    re.I,
)
# In "check the job that runs every hour" and "check this: I run daily", the time belongs to another clause.
_SINGLE_CLAUSE_COMMAND = re.compile(
    rf"{POLITE}(?:{_TASK_VERB})\b"
    r"(?!.*(?:[:,;.?] |[\"“]|\b(?:that|which|who|why|how|to|if|whether|is|i|we|you|he|she|they)\b))",
    re.I,
)
_SUBJECT_PREFIX = re.compile(r"(to|that|about|of)\b *|$", re.I)
_RECALL = re.compile(
    r"\b(what|how|who|where|which|why|had|saw|was|were|did|said|went|i|we|you|he|she|they|name)\b", re.I
)
_REPEATS = re.compile(
    r"\b(every|each|hourly|on \w+days)\b|\b((dai|week|month)ly|weekdays|weekends)\b.* at\b", re.I
)
_TIME_PREFIX = re.compile(
    r"(at|on|in|every|each|next|this|today|tonight|tomorrow|weekdays|weekends|(hour|dai|week|month)ly"
    rf"|for|until|starting|({'|'.join(DAYS)})s?|\d+([:.]\d\d)?[ap]m|\d+:\d\d)\W*$",
    re.I,
)
# After one of these, a time is part of a noun phrase: "a table for Friday", "Black Friday".
_NOUN_PREFIXES = {"for", "about", "of", "the", "my", "a", "from", "last", "black", "good", "cyber", "easter"}
# Next to a time, these modify it. They join the phrase, so that the grammar rejects it as a whole.
_TIME_MODIFIER = re.compile(
    r"(except|but|before|after|until|till|starting|(?-i:[A-Z]{1,3}T)|(UTC|GMT)\b\S*)\W*$", re.I
)
_CLAUSE_SEPARATOR = re.compile(r"(,? and(?: then| also)? |[,;.] (?:then |also )?)", re.I)


def requested(message: str) -> list[Arguments]:
    """Return the arguments of one `schedule_task` call for each request in `message`."""
    text = re.sub(r"(,? please)?[.!? ]*$", "", message.strip()[:MAX_CHARACTERS], count=1, flags=re.I)
    if len(message) > MAX_CHARACTERS or "\n" in text:
        return []
    if (timer := _TIMER.fullmatch(text)) and _try_parse(when := f"in {timer[1]}"):
        return [{"prompt": f"Your timer for {timer[1]} is up", "when": when, "reminder": True}]
    if reminder := _REMINDER.fullmatch(text):
        return _parse_reminders(reminder[1])
    schedule = _SCHEDULE.fullmatch(text)
    if not (schedule or _REPEATS.search(text) or "remind me" in text.lower()):
        return []
    when, subject = _split_time(schedule[1] if schedule else text)
    if reminder := _REMINDER.fullmatch(subject):  # "In 10 minutes, remind me …"
        return _parse_reminders(f"{when} {reminder[1]}")
    command = _COMMAND if text.startswith(when) else _SINGLE_CLAUSE_COMMAND
    is_request = schedule or (_REPEATS.search(when) and command.match(subject))
    return [{"prompt": subject.removeprefix("to "), "when": when}] if when and subject and is_request else []


def answers_when(message: str) -> bool:
    return len(message) < MAX_CHARACTERS and _try_parse(message) is not None


def _parse_reminders(text: str) -> list[Arguments]:
    """`text` follows "remind me". A clause with its own time and subject starts another reminder."""
    first_clause, *tokens = _CLAUSE_SEPARATOR.split(text)
    if len(tokens) > 2 * MAX_CLAUSES:
        return []
    texts = [first_clause]
    for separator, clause in zip(tokens[::2], tokens[1::2], strict=True):
        body = match[1] if (match := _REMINDER.fullmatch(clause)) else clause
        if _is_complete(body) and _is_complete(texts[-1]):
            texts.append(body)
        elif match or _has_second_time(texts[-1], clause):
            return []
        else:
            texts[-1] += separator + clause
    reminders = [reminder for body in texts if (reminder := _parse_reminder(body))]
    times = [_try_parse(reminder["when"]) or ParsedPhrase() for reminder in reminders]
    # In "tomorrow at 9am to … and at 5pm to …", the second reminder may share the date of the first.
    may_share_date = any(map(_has_day, times)) and not all(_has_day(time) or time.delay for time in times)
    return reminders if len(reminders) == len(texts) and not may_share_date else []


def _parse_reminder(text: str) -> Arguments | None:
    when, subject = _split_time(text)
    prefix = _SUBJECT_PREFIX.match(subject)
    if prefix is None:
        return None
    preposition, prompt = (prefix[1] or "").lower(), subject[prefix.end() :]
    if not when and preposition != "to":
        return None
    if preposition in ("about", "of") and text.lower().startswith(preposition):
        # A trailing time may describe the subject: "about the meeting on Friday".
        time = _try_parse(when) or ParsedPhrase()
        is_future = time.delay or time.repeats or time.days_ahead is not None
        if _RECALL.search(prompt) or not (is_future or (time.clock_times and preposition == "about")):
            return None
    return {"prompt": prompt or "Reminder", "when": when, "reminder": True}


def _is_complete(text: str) -> bool:
    when, subject = _split_time(text)
    return bool(when and re.match(r"(to|that|about) \S", subject, re.I))


def _has_second_time(text: str, clause: str) -> bool:
    """Whether `clause` has a time that conflicts with the one in `text`, which is already complete."""
    when = _split_time(f"to {clause}")[0]
    return bool(when) and _is_complete(text) and not _can_extend(_split_time(text)[0], when)


def _split_time(text: str) -> tuple[str, str]:
    """Return the words of `text` that specify the time, at any position, and the other words."""
    words, time_indexes, index = text.split(), set[int](), 0
    while index < len(words):
        length = _count_time_words(words, index)
        span = range(index, index + length)
        known = " ".join(words[position] for position in sorted(time_indexes))
        if length and _can_extend(known, " ".join(words[index : span.stop])):
            neighbors = (position for position in (index - 1, span.stop) if 0 <= position < len(words))
            time_indexes |= {*span, *(other for other in neighbors if _TIME_MODIFIER.match(words[other]))}
        index += length or 1
    when = " ".join(word for index, word in enumerate(words) if index in time_indexes)
    subject = " ".join(word for index, word in enumerate(words) if index not in time_indexes)
    return when.strip(",:"), subject.strip(",: ")


def _count_time_words(words: list[str], start: int) -> int:
    if start and (not _TIME_PREFIX.match(words[start]) or words[start - 1].lower() in _NOUN_PREFIXES):
        return 0
    for end in range(min(len(words), start + MAX_PHRASE_WORDS), start, -1):
        if words[end - 1].lower() in STOP_WORDS - {"day"}:
            continue
        time = _try_parse(" ".join(words[start:end]).rstrip(":"))
        if time is None or (start and words[start].lower() == "for" and time.duration is None):
            continue
        is_single_run = not time.repeats and (time.has_date or time.has_time or time.delay)
        if not (time.duration and is_single_run):  # in "at 5pm for 2 hours", the duration is the subject's
            return end - start
    return 0


def _can_extend(known: str, phrase: str) -> bool:
    """In "at 9am to book the train at 5pm", the second time belongs to the subject."""
    old, new = _try_parse(known) or ParsedPhrase(), _try_parse(phrase) or ParsedPhrase()
    if (new.has_end or new.starting) and not new.repeats:
        return old.repeats and not (new.duration and has_time_part(new.duration))
    has_conflict = (old.clock_times and new.clock_times) or (_has_day(old) and _has_day(new))
    return not (known and (old == ParsedPhrase() or old.delay or new.delay or has_conflict))


def _has_day(time: ParsedPhrase) -> bool:
    return time.has_date or time.repeats


def _try_parse(phrase: str) -> ParsedPhrase | None:
    """Also returns a phrase with conflicts, so that no part of it is used on its own."""
    try:
        parsed = parse_phrase(extract_zone(phrase)[0])
    except ValueError, OverflowError, InvalidError:
        return None
    return None if parsed.unknown_words or parsed in (ParsedPhrase(), ParsedPhrase(repeats=True)) else parsed
