"""Carries out a plan: all of its files or none, and only over the bytes that it was made from."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from hearth_common.disk import remove_drafts, sync_folder, write_whole, writing_to
from hearth_common.errors import ConflictError, HearthError
from hearth_common.tasks import Worker, in_thread
from hearth_common.wire.kb import Receipt
from hearth_kb.index.scanner import Scanner
from hearth_kb.markdown.note import version_of
from hearth_kb.reading.view import View
from hearth_kb.vault import INDEX_NOTE, Vault, check_size, same_file
from hearth_kb.writing.history import FileChange, History, Plan

PATIENCE_SECONDS = 5


class Writer:
    def __init__(self, vault: Vault, history: History, scanner: Scanner, publishers: list[Worker]) -> None:
        """`publishers` copy from public notes into other files."""
        self._vault = vault
        self._history = history
        self._scanner = scanner
        self._publishers = publishers
        self.one_at_a_time = asyncio.Lock()

    async def apply(self, view: View, make_plan: Callable[[], Plan]) -> Receipt:
        """When this returns, the change is on disk and keywords find it."""
        async with self.one_at_a_time:
            plan = await in_thread(make_plan)
            content = plan.files[0].after
            plan = replace(plan, files=[file for file in plan.files if file.before != file.after])
            change = await in_thread(self._carry_out, view, plan)
            await self._scanner.reindex([file.path for file in plan.files])
        if plan.private:  # it may have been public until now
            await asyncio.gather(*(publisher.finish(PATIENCE_SECONDS) for publisher in self._publishers))
        return Receipt(
            change=change,
            summary=plan.summary if change else f"{plan.path} was already like that",
            path=plan.path,
            version=None if content is None else version_of(content),
            url=self._vault.obsidian_url(plan.path),
            private=plan.private,
            undoes=plan.undoes,
        )

    def recover(self) -> None:
        """Takes back what a crash left half done. Nobody was told that it had worked."""
        remove_drafts((self._vault.notes.root / INDEX_NOTE).parent)
        for change in self._history.unfinished():
            with suppress(HearthError):  # the vault is not there now, so the next start tries again
                for file in (files := self._history.files(change)):
                    remove_drafts(self._vault.writable(file.path).parent)
                self._take_back(change, files)

    def _carry_out(self, view: View, plan: Plan) -> int | None:
        if not plan.files:
            self._history.finish(None, plan)
            return None
        for file in plan.files:
            self._vault.writable(file.path)
            check_size(file.path, len(file.after or b""))
        parts = plan.path.split("/")
        folders = ["/".join(parts[:depth]) for depth in range(len(parts) - 1, 0, -1)]
        new_folders = [folder for folder in folders if not self._vault.writable(folder).exists()]
        change = self._history.begin(plan, view.caller, new_folders)
        written: list[FileChange] = []
        try:
            self._write(view, plan, written)
            self._history.finish(change, plan)
        except BaseException:
            self._take_back(change, written)
            self._prune(new_folders)
            raise
        self._prune(plan.spare_folders)
        return change

    def _write(self, view: View, plan: Plan, written: list[FileChange]) -> None:
        files = {file.path: file for file in plan.files}
        if plan.moved_from:  # a rename keeps the file's dates, and Obsidian keeps its tab open
            old, new = files.pop(plan.moved_from), files[plan.path]
            source, target = self._vault.writable(old.path), self._vault.writable(new.path)
            for file in [old] if same_file(source, target) else [old, new]:
                self._expect(file, file.path)
            with writing_to(new.path):
                target.parent.mkdir(parents=True, exist_ok=True)
                source.rename(target)
            sync_folder(target.parent)
            written += [old, replace(new, after=old.before)]
            files[new.path] = replace(new, before=old.before)
        for file in files.values():
            if file.before != file.after:
                name = file.path if file.path == plan.path or view.caller.is_owner else "A linking note"
                self._expect(file, name)
                written.append(file)
                self._put(file.path, file.after, name)

    def _expect(self, file: FileChange, name: str) -> None:
        if self._vault.content(file.path) != file.before:
            raise ConflictError(
                f"{name} has been changed by someone else. Nothing was written; read it again."
            )

    def _put(self, path: str, content: bytes | None, name: str) -> None:
        file = self._vault.writable(path)
        with writing_to(name):
            if content is None:
                file.unlink()
                sync_folder(file.parent)
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                write_whole(file, content)

    def _take_back(self, change: int, files: list[FileChange]) -> None:
        """A file that someone has edited since is left alone."""
        for file in reversed(files):
            if self._vault.content(file.path) == file.after:
                self._put(file.path, file.before, file.path)
        self._history.abandon(change)

    def _prune(self, folders: list[str]) -> None:
        for folder in folders:
            with suppress(OSError, HearthError):  # it is not empty
                self._vault.writable(folder).rmdir()
