"""A model's `remember`, `update_fact` and `forget`. What is stored is in the owner's own words."""

import json
import sqlite3

from hearth_common.callers import Caller
from hearth_common.database import Database
from hearth_common.echoes import Echoes, stems_of
from hearth_common.errors import InvalidError, NotFoundError
from hearth_common.tasks import in_thread
from hearth_common.wire.memory import ASSISTANT, OWNER, Dictation, FactUpdate, Memory
from hearth_memory.facts.quotes import add_quote, hide
from hearth_memory.facts.store import FactStore
from hearth_memory.indexing import SAVED, STATEMENT, WITHDRAWN, statements_of
from hearth_memory.search.finder import Finder
from hearth_memory.search.hit import Hit
from hearth_memory.search.pool import Scope
from hearth_memory.statements import to_keep
from hearth_memory.store import MessageStore

RECENT_MESSAGES = 30
MIN_SAID_SHARE = 0.6  # a model may say "The user's" for "my", but a page may not put words in their mouth
MIN_MATCH_SIMILARITY = 0.45
MAX_FORGOTTEN = 10
CANDIDATES = 50

_THIRD_PERSON = stems_of("user users owner")


def _select_matches(hits: list[Hit]) -> list[Hit]:
    """Return the hits that hold every query term, or else the closest one, if it is similar enough."""
    close = [hit for hit in hits[:3] if (hit.similarity or hit.coverage) >= MIN_MATCH_SIMILARITY]
    return [hit for hit in hits if hit.coverage == 1] or close[:1]


class Dictations:
    def __init__(self, database: Database, messages: MessageStore, facts: FactStore, finder: Finder) -> None:
        self._database = database
        self._messages = messages
        self._facts = facts
        self._finder = finder

    def remember(self, dictation: Dictation) -> list[Memory]:
        recent = self._list_recent_messages(dictation.conversation)
        said = [(row["id"], to_keep(each) or each) for row in recent for each in statements_of(row)]
        wanted = stems_of(dictation.text) - _THIRD_PERSON
        missing, chosen = set(wanted), []
        while said and len(missing) > (1 - MIN_SAID_SHARE) * len(wanted):
            best = max(said, key=lambda each: len(missing & stems_of(each[1])))
            if not missing & stems_of(best[1]):
                break
            missing -= stems_of(best[1])
            chosen.append(best)
        if not chosen or len(missing) > (1 - MIN_SAID_SHARE) * len(wanted):
            raise InvalidError(
                "Nothing was saved. Only what the user has said can be remembered, in their words."
            )
        whole = [
            each for each in said if each not in chosen and set() < stems_of(each[1]) <= wanted & missing
        ]
        return self._facts.keep(chosen + whole)

    async def find_outdated(self, update: FactUpdate, caller: Caller) -> Hit:
        """Return the live statement that `update.old_text` means, other than the correction itself."""
        scope = Scope(caller.is_owner, label=STATEMENT)
        _, hits, _ = await self._finder.find(update.old_text, CANDIDATES, scope)
        latest_ids = [row["id"] for row in self._list_recent_messages(update.conversation)[:1]]
        hits = [hit for hit in hits if hit.state == "live" and hit.message not in latest_ids]
        if not (matches := _select_matches(hits)):
            raise NotFoundError("Nothing like old is remembered. To save a new fact, use remember.")
        return matches[0]

    def update_fact(self, update: FactUpdate, outdated: Hit) -> Memory:
        """A correction is often a fragment, such as "no, 241", so the model's wording is stored."""
        owner_text = " ".join(row["text"] for row in self._list_recent_messages(update.conversation))
        stems, old_stems = stems_of(update.text) - _THIRD_PERSON, stems_of(outdated.text)
        said_stems = stems & (stems_of(owner_text) | old_stems)
        if len(said_stems) < MIN_SAID_SHARE * len(stems) or said_stems <= old_stems < stems:
            raise InvalidError(
                "Nothing was changed. new may only hold what the user has said, in their words."
            )
        return self._facts.supersede(outdated.message, outdated.text, update.text, update.conversation)

    async def forget(self, dictation: Dictation, caller: Caller) -> list[Memory]:
        """Hides the statements that hold every term, or else the closest, and replies that repeat them."""
        _, hits, _ = await self._finder.find(
            dictation.text, CANDIDATES, Scope(caller.is_owner, label=STATEMENT)
        )
        hits = [hit for hit in hits if hit.state != "forgotten"]
        meant = _select_matches(hits)
        if not meant:
            raise NotFoundError("Nothing like that is remembered, so nothing was forgotten.")
        wordings = {hit.wording for hit in meant}
        if len(wordings) > MAX_FORGOTTEN:
            raise InvalidError(
                f"Over {MAX_FORGOTTEN} things match, so none was forgotten. Say which is meant."
            )
        meant = [hit for hit in hits if hit.wording in wordings]
        repeats = []
        for text in {hit.text for hit in meant}:
            echoes = Echoes([text])
            _, found, _ = await self._finder.find(text, CANDIDATES, Scope(caller.is_owner))
            repeats += [hit.message for hit in found if echoes.are_in(hit.text)]
        hidden = await in_thread(self._hide, meant, repeats, dictation.conversation)
        return list(self._messages.by_id("fact", hidden).values())

    def _list_recent_messages(self, conversation: str) -> list[sqlite3.Row]:
        """Return the owner's messages, newest first."""
        return self._database.query(
            """SELECT * FROM messages WHERE conversation = ? AND speaker = ? AND origin NOT IN (?, ?)
            ORDER BY id DESC LIMIT ?""",
            conversation,
            OWNER,
            WITHDRAWN,
            SAVED,
            RECENT_MESSAGES,
        )

    def _hide(self, hits: list[Hit], repeats: list[int], conversation: str) -> set[int]:
        with self._database.transaction() as connection:
            facts = {hit.fact or add_quote(connection, hit.message, hit.text)["fact"] for hit in hits}
            connection.execute(
                """UPDATE messages SET forgetting = ? WHERE forgetting IS NULL
                AND id IN (SELECT value FROM json_each(?)) AND (lower(speaker) = ? OR conversation = ?)""",
                (hide(connection, facts), json.dumps(repeats), ASSISTANT, conversation),
            )
        return facts
