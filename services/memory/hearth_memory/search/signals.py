"""Measures each message of a pool against the question. The ranker weighs what is measured here."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hearth_common.search.keywords import terms_of
from hearth_common.wire.memory import ASSISTANT, OWNER
from hearth_common.wire.modelmgr import WordVectors
from hearth_memory import traits
from hearth_memory.indexing import STATEMENT
from hearth_memory.search.pool import Keywords, Passages, Pool
from hearth_memory.search.question import Question

# What stands in for a vector that is missing.
UNRELATED_WORDS, SAME_WORD = 0.2, 0.7
UNRELATED_TEXTS, SAME_TERMS = 0.1, 0.6
DAY_SECONDS = 86_400
DAYS_AFTER, DAYS_BEFORE = 10, 3  # things are told after they happen more often than before

Values = NDArray[np.float64]


@dataclass(frozen=True)
class Signals:
    by_name: dict[str, Values]
    """Each has a value for every message."""
    coverage: Values
    """For every passage: the share of the question's terms that it holds."""
    fit: Values
    """For every passage: how well it matches, to choose among those of one message."""


class _Layout:
    """How a pool's passages belong to its messages, and its messages to their sittings."""

    def __init__(self, pool: Pool) -> None:
        self._firsts = np.flatnonzero(np.diff(pool.passages.messages, prepend=-1))
        sittings = np.array([row["sitting"] for row in pool.messages])
        self.places = np.array([row["place"] for row in pool.messages])
        self._keys = sittings * 2**24 + self.places
        _, self._sitting_firsts, self._sitting_of = np.unique(
            sittings, return_index=True, return_inverse=True
        )

    def by_message(self, values: Values) -> Values:
        return np.maximum.reduceat(values, self._firsts, axis=-1)

    def by_sitting(self, values: Values) -> Values:
        return np.maximum.reduceat(values, self._sitting_firsts, axis=-1)[..., self._sitting_of]

    def beside(self, values: Values, offset: int, missing: float = 0) -> Values:
        """The value of the message `offset` places later."""
        others = self._keys.searchsorted(self._keys + offset).clip(max=len(self._keys) - 1)
        return np.where(self._keys[others] == self._keys + offset, values[..., others], missing)


def measure(question: Question, keywords: Keywords, asked: WordVectors | None, pool: Pool) -> Signals:
    passages = pool.passages
    layout, ids = _Layout(pool), np.array(passages.ids)
    exact = np.array([each.hold(ids) for each in keywords.terms] or [ids < 0], float)
    weights = np.array([each.rarity for each in keywords.terms] or [1.0])
    weights /= weights.sum()
    soft = np.maximum(_word_likeness(question, asked, passages), SAME_WORD * exact)
    meaning = np.array([pool.similarities.get(digest, np.nan) for digest in passages.digests])
    meaning = np.where(np.isnan(meaning), np.maximum(UNRELATED_TEXTS, SAME_TERMS * weights @ exact), meaning)
    meaning = meaning.clip(0.01) if question.terms else np.full(len(ids), UNRELATED_TEXTS)
    dated = np.array([each.hold(ids) for each in keywords.dates] or [ids < 0]).mean(axis=0)

    roles = np.array([row["speaker"].lower() for row in pool.messages])
    replies = {row["message"] for row in pool.messages if row["speaker"].lower() == ASSISTANT}
    kinds = zip(passages.labels, passages.messages, strict=True)
    told = np.array([1 if STATEMENT in label or message in replies else 0.5 for label, message in kinds])
    signals = _of_wording(question, pool, layout, roles)
    signals |= _of_match(layout, weights, exact, soft, meaning, signals["answers"], told)
    for name in ("exact", "meaning"):  # owners ask about their own words in other words
        signals[f"{name}_of_owner"] = (signals[name] - 1) * (roles == OWNER)
    signals["holds_date"] = layout.by_message(dated**2)
    coverage = (exact.sum(axis=0) + dated * len(keywords.dates)) / max(
        1, len(keywords.terms + keywords.dates)
    )
    return Signals(signals, coverage, meaning + weights @ soft + dated / 4)


def _of_match(
    layout: _Layout,
    weights: Values,
    exact: Values,
    soft: Values,
    meaning: Values,
    answers: Values,
    told: Values,
) -> dict[str, Values]:
    """How well a message and those around it match: word for word, by like words, and by meaning.

    Each is a share of the best message's. `told` counts a question's words for less than a statement's.
    """
    signals = {
        "every_term": layout.by_message(exact).min(axis=0),
        "weakest": layout.by_message(soft).min(axis=0),
    }
    for name, by_term, by_weight in (
        ("exact", exact, weights),
        ("words", soft, weights),
        ("meaning", meaning[None], np.ones(1)),
    ):
        own = layout.by_message(by_term)
        best, usual = max(0.01, (by_weight @ own).max()), float(np.median(own))
        near = {offset: layout.beside(own, offset, usual) for offset in (-2, -1, 1, 2)}
        views = {
            "": own,
            "_told": layout.by_message(by_term * told),
            "_with_before": np.maximum(own, near[-1]),
            "_around": np.maximum.reduce([own, *near.values()]),
            "_sitting": layout.by_sitting(own),
        }
        if name != "exact":
            views |= {f"_at_{offset:+}": values for offset, values in near.items()}
            views["_asked"] = (near[-1] - usual) * answers
        signals |= {name + view: by_weight @ values / best for view, values in views.items()}
    return signals | {"words_best_of_sitting": layout.by_sitting(signals["words"])}


def _of_wording(
    question: Question, pool: Pool, layout: _Layout, roles: NDArray[np.str_]
) -> dict[str, Values]:
    table = np.frombuffer(b"".join(row["traits"] for row in pool.messages), "<f4")
    signals = dict(zip(traits.NAMES, table.reshape(len(pool.messages), -1).T.astype(float), strict=True))
    named = [speaker.lower() for speaker in question.speakers] or ["\0"]
    replies = roles == ASSISTANT
    for name in ("length", "fresh", "names"):  # those of a reply say nothing of its worth
        signals[name] = np.where(replies, signals[name].mean(), signals[name])
    within, near = np.zeros(len(roles), bool), np.zeros(len(roles))
    if question.period:
        moments, (first, end) = np.array([row["moment"] for row in pool.messages]), question.period
        within = (first <= moments) & (moments < end)
        days_off = np.maximum((moments - end) / DAYS_AFTER, (first - moments) / DAYS_BEFORE) / DAY_SECONDS
        near = np.exp(-days_off.clip(0, 50))
    more = {
        "answers": layout.beside(signals["has_question"], -1),
        "opens": layout.places == 0,
        "speaker": (roles == named[0]) * (len(named) == 1),
        "first_speaker": (roles == named[0]) * (len(named) > 1),
        "reply_about_owner": replies * (not question.of_assistant and question.is_personal),
        "reply": replies,
        "wanted_reply": replies * question.of_assistant,
        "owner_asks": (roles == OWNER) * signals["asks"],
        "when": signals["timely"] * question.asks_when,
        "in_period": within,
        "near_period": near,
    }
    return signals | {name: np.asarray(values, float) for name, values in more.items()}


def _word_likeness(question: Question, asked: WordVectors | None, passages: Passages) -> Values:
    """For each term and passage: the cosine to the passage's closest word, from their signs."""
    likeness = np.full((max(1, len(question.terms)), len(passages.ids)), UNRELATED_WORDS)
    if not asked or not asked.words:
        return likeness
    width = len(asked.signs) // len(asked.words)
    counts = np.array(passages.sign_bytes) // width
    if not (worded := counts > 0).any():
        return likeness
    signs = np.frombuffer(passages.signs, np.uint64)
    columns = np.ascontiguousarray(signs.reshape(counts.sum(), -1).T)
    firsts = (counts.cumsum() - counts)[worded]
    own = zip(asked.words, np.frombuffer(asked.signs, np.uint64).reshape(len(asked.words), -1), strict=True)
    by_term = {"".join(terms_of(word)): bits for word, bits in own}
    for row, term in enumerate(question.terms):
        if term in by_term:
            differing = np.bitwise_count(columns ^ by_term[term][:, None]).sum(axis=0, dtype=np.uint16)
            likeness[row, worded] = np.cos(np.minimum.reduceat(differing, firsts) * (np.pi / (8 * width)))
    return likeness
