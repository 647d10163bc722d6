"""The two questions that the `fast` role is asked. An answer that makes no sense counts as none."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any, get_args

from hearth_common.clients import ModelClient
from hearth_common.errors import HearthError
from hearth_common.prompts import load_prompts
from hearth_common.search.keywords import terms_of
from hearth_common.text import without_reasoning
from hearth_common.wire.memory import Category, EntityKind
from hearth_common.wire.modelmgr import BROKEN_STREAM, CONTEXT_OVERFLOW, ChatChunk, ChatMessage, ChatRequest
from hearth_memory.facts.changes import is_date_word

PROMPTS = load_prompts("memory.toml")
SUBJECT_CHARACTERS = 50
MAX_NAMES = 4
REPLY_TOKENS = 120

_CAPITALISED = r"[A-ZÀ-ÞĀ-ŽА-Я](?:[^\W_]|-(?=\w))+"
_NAME = re.compile(rf"\b(?:(?:Dr|Mrs?|Ms|St)\.? )?{_CAPITALISED}(?: {_CAPITALISED}){{0,3}}")
_SUBJECT = re.compile(r"\w[\w ,'’&/-]+")


@dataclass(frozen=True)
class Filing:
    category: Category
    subject: str | None
    names: dict[str, EntityKind]


class Judge:
    def __init__(self, models: ModelClient) -> None:
        self._models = models
        self.seconds = 0.0
        """Of the model's time, so far."""

    async def filing_of(self, statement: str) -> Filing | None:
        """None for noise. The model fills in labels; it never words a fact, or a name."""
        names = _names_in(statement)
        properties: dict[str, Any] = {
            "subject": {"type": "string", "maxLength": SUBJECT_CHARACTERS},
            "category": {"enum": [*get_args(Category), "none"]},
        } | {name: {"enum": [*get_args(EntityKind), "other"]} for name in names}
        request = _request(
            PROMPTS["filing"]["system"], PROMPTS["filing"]["examples"], statement, REPLY_TOKENS
        )
        request.format = {"type": "object", "properties": properties, "required": list(properties)}
        try:
            fields = json.loads(without_reasoning((await self._ask(request)).message.content))
        except ValueError, RecursionError:
            return None
        if not isinstance(fields, dict) or fields.get("category") not in get_args(Category):
            return None
        subject = fields.get("subject")
        is_plain = (
            isinstance(subject, str) and len(subject) <= SUBJECT_CHARACTERS and _SUBJECT.fullmatch(subject)
        )
        kinds = {name: fields[name] for name in names if fields.get(name) in get_args(EntityKind)}
        return Filing(fields["category"], subject if is_plain else None, kinds)

    async def contradiction(self, old: str, new: str) -> float:
        """How sure the model is, from 0 to 1."""
        prompts = PROMPTS["comparing"]
        examples = [
            (prompts["question"].format(old=a, new=b), answer) for a, b, answer in prompts["examples"]
        ]
        request = _request(prompts["system"], examples, prompts["question"].format(old=old, new=new), 2)
        request.top_logprobs = 5
        reply = await self._ask(request)
        if reply.logprobs:
            return sum(
                math.exp(each.logprob) for each in reply.logprobs[0].top_logprobs if _is_yes(each.token)
            )
        return float(_is_yes(without_reasoning(reply.message.content)))

    async def _ask(self, request: ChatRequest) -> ChatChunk:
        try:
            reply = await self._models.chat_in_background(request)
        except HearthError as error:
            if error.code not in (BROKEN_STREAM, CONTEXT_OVERFLOW):  # those would recur for this text
                raise
            return ChatChunk()
        self.seconds += ((reply.prompt_eval_duration or 0) + (reply.eval_duration or 0)) / 1e9
        return reply


def _request(system: str, examples: list[tuple[str, str]], question: str, tokens: int) -> ChatRequest:
    messages = [ChatMessage(role="system", content=system)]
    for asked, answer in examples:
        messages += [ChatMessage(role="user", content=asked), ChatMessage(role="assistant", content=answer)]
    messages.append(ChatMessage(role="user", content=question))
    return ChatRequest(model="fast", messages=messages, options={"temperature": 0, "num_predict": tokens})


def _is_yes(answer: str) -> bool:
    return answer.strip(" .\n").lower() == "yes"


def _names_in(statement: str) -> list[str]:
    """A capital at the start shows nothing, so there a name must be followed by what a person does or has."""
    names = []
    for match in _NAME.finditer(statement):
        name = re.sub(r"^(My|Our|The|Actually|Also) ", "", match[0])
        opens = match.start() == 0 and name == match[0]
        acts = re.match(r"['’]s|, (my|our)\b| (and I|is|was|has|\w+([^s]s|ed))\b", statement[match.end() :])
        if terms_of(name) and not is_date_word(name) and (acts or not opens):
            names.append(name)
    return list(dict.fromkeys(names))[:MAX_NAMES]
