"""Keeps the index in step with the files."""

import asyncio
import logging
import threading
from collections.abc import Callable, Iterable
from itertools import islice

from hearth_common.errors import HearthError, UnavailableError
from hearth_common.tasks import Worker, in_thread
from hearth_kb.index.entries import entry_for
from hearth_kb.index.store import Found, IndexStore
from hearth_kb.vault import Vault, is_note

BATCH = 100  # files in one transaction, which is also how long a fresh edit can wait behind a backlog
MANY_CHANGES = 500  # past this, listing everything is quicker than looking at each

log = logging.getLogger(__name__)


class Scanner:
    def __init__(self, vault: Vault, store: IndexStore) -> None:
        self._vault = vault
        self._store = store
        self._suspect = {folder.prefix for folder in vault.folders}
        self._indexing = threading.Lock()
        self._settled = asyncio.Event()
        self.worker = Worker(self._catch_up)
        self.listeners: list[Callable[[], None]] = []
        """Called when the index has changed and has caught up."""
        self.listed = asyncio.Event()
        """Set once the folders have been looked at, after which `unread` can be trusted."""
        self.complete = asyncio.Event()
        """Set once the index has caught up."""
        self.unread: dict[str, None] = {}
        """Files that are new, changed or gone. The last is the most urgent."""
        self.problems: dict[str, str] = {}

    def suspect(self, paths: Iterable[str]) -> None:
        """Each is a file or a folder that may have changed."""
        self._suspect.update(paths)
        if len(self._suspect) > MANY_CHANGES:
            self._suspect = {folder.prefix for folder in self._vault.folders}
        self._settled.clear()
        self.worker.wake()

    async def settle(self, *, rescan: bool) -> None:
        """Waits for the index to catch up: with what the watcher has seen, or with every file."""
        self.suspect(folder.prefix for folder in self._vault.folders if rescan)
        await self._settled.wait()
        if self.worker.problem:
            raise UnavailableError(f"The vault's index cannot be updated: {self.worker.problem}")

    async def reindex(self, paths: list[str]) -> None:
        await in_thread(self._index, paths)
        self._tell_listeners()

    async def _catch_up(self) -> None:
        changed = False
        try:
            while self._suspect or self.unread:
                suspect, self._suspect = self._suspect, set()
                for under in suspect:
                    for path in await self._differences(under):
                        self.unread.pop(path, None)
                        self.unread[path] = None
                self.listed.set()
                if batch := list(islice(reversed(self.unread), BATCH)):
                    await in_thread(self._index, batch)
                    changed = True
                    for path in batch:
                        del self.unread[path]
            self.complete.set()
        finally:
            self.listed.set()
            self._settled.set()
        if changed:
            self._tell_listeners()

    async def _differences(self, under: str) -> list[str]:
        """The most recently edited last, and after them those that are gone."""

        def compare() -> list[str]:
            with self._indexing:  # or Hearth's own write, being indexed now, would count as a change
                found, known = self._vault.listing(under), self._store.stamps(under)
            changed = [path for path, entry in found.items() if known.get(path) != entry.stamp]
            return [*sorted(changed, key=lambda path: found[path].modified), *(known.keys() - found.keys())]

        prefix = self._vault.folder_of(under).prefix
        self.problems.pop(prefix, None)
        try:
            return await in_thread(compare)
        except UnavailableError as error:  # a drive that is unplugged keeps its index
            self.problems[prefix] = error.message
            return []

    def _index(self, paths: list[str]) -> None:
        with self._indexing:
            self._store.replace(paths, [found for path in paths if (found := self._look_at(path))])

    def _look_at(self, path: str) -> Found | None:
        entry = self._vault.entry(path)
        if entry is None or entry.problem or not is_note(path):
            return entry and Found(path, entry)
        try:
            note = self._vault.read(path)
            return Found(path, entry._replace(problem=note.front_matter.problem), entry_for(note))
        except HearthError as error:
            problem = error.message
        except Exception:  # one odd note must not keep the others out
            log.exception("A note could not be indexed")
            problem = f"{path} hit a bug in Hearth. Its log has the details."
        return Found(path, entry._replace(problem=problem))

    def _tell_listeners(self) -> None:
        for listener in self.listeners:
            listener()
