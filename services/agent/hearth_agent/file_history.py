"""Notes what each turn does to files, tells the session, and takes it back on request."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

from hearth_agent.belongings import Belongings
from hearth_agent.session import Session
from hearth_agent.workspace.boundaries import Workspace
from hearth_agent.workspace.snapshots import KEPT_DAYS, Snapshots, State, Survey, survey
from hearth_agent.workspace.undo import Change, differences, restore
from hearth_common.errors import ConflictError
from hearth_common.tasks import in_thread, running
from hearth_common.wire.events import FilesChanged, FilesRestored

PATHS_LISTED = 50
PATHS_NAMED = 5
HEARTBEAT_SECONDS = 1


class FileHistory:
    def __init__(self, snapshots: Snapshots) -> None:
        self._snapshots = snapshots
        self._meanwhile: dict[object, set[Change]] = {}
        """For each running command, what other calls have changed."""

    @asynccontextmanager
    async def watching_paths(
        self, session: Session, workspace: Workspace, paths: list[str]
    ) -> AsyncIterator[None]:
        before = await in_thread(self._snapshots.of_paths, paths)
        try:
            yield
        finally:
            changes = differences(before, await in_thread(self._snapshots.of_paths, paths))
            self._record(
                session,
                workspace,
                session.store.belongings.begin_changes(session.id, session.turn_id),
                changes,
            )

    @asynccontextmanager
    async def watching_folder(
        self, session: Session, workspace: Workspace, found: Survey
    ) -> AsyncIterator[None]:
        """What was changed counts however the command ends."""
        before = await in_thread(self._snapshots.of_folder, workspace.root, found)
        number = session.store.belongings.begin_changes(session.id, session.turn_id)
        others = self._meanwhile[key := object()] = set()
        try:
            async with running(self._beat(workspace)):
                yield
        finally:
            changes = differences(before, await in_thread(self._after_command, workspace, before))
            del self._meanwhile[key]
            theirs = {(change.path, change.after) for change in others}
            self._record(
                session,
                workspace,
                number,
                [each for each in changes if (each.path, each.after) not in theirs],
            )

    def recover(self, session: Session, workspace: Workspace) -> None:
        """For a command that ran when Hearth was killed. What was written after that is the owner's."""
        for number in session.store.belongings.unfinished_changes(session.id):
            changes = []
            if last := self._snapshots.last_of(workspace.root):
                before, alive_at = last
                changes = [
                    change
                    for change in differences(before, self._after_command(workspace, before))
                    if not change.after or os.lstat(change.path).st_ctime < alive_at + 2 * HEARTBEAT_SECONDS
                ]
            self._record(session, workspace, number, changes)

    async def undo(self, session: Session, workspace: Workspace, turn: int | None) -> FilesRestored:
        belongings = session.store.belongings
        turn = turn or next(reversed(session.transcript.changed_turns), 0)
        if not (changes := belongings.changes(session.id, turn)):
            raise ConflictError(
                f"This chat has no such change to files from the last {KEPT_DAYS} days to undo."
            )
        made, left = await in_thread(restore, self._snapshots, changes)
        redo = session.last_id + 1
        belongings.finish_changes(belongings.begin_changes(session.id, redo), made)
        restored, kept = [workspace.name_of(each.path) for each in made], [*map(workspace.name_of, left)]
        summary = f"Undid the changes to {_named(restored)}." if restored else "Nothing was undone."
        if kept:
            summary += f" Could not undo {_named(kept)}: changed again since, or there is no copy."
        event = FilesRestored(
            turn=turn, summary=summary, restored=restored[:PATHS_LISTED], kept=kept[:PATHS_LISTED], redo=redo
        )
        session.append(event)
        return event

    async def sweep(self, belongings: Belongings) -> None:
        """At the start, when no call can be about to need a copy."""
        changes = belongings.changes_since(datetime.now(UTC) - timedelta(days=KEPT_DAYS))
        needed = {version.content for each in changes for version in (each.before, each.after) if version}
        await in_thread(self._snapshots.sweep, needed)

    async def _beat(self, workspace: Workspace) -> None:
        while True:
            self._snapshots.touch(workspace.root)
            await asyncio.sleep(HEARTBEAT_SECONDS)

    def _after_command(self, workspace: Workspace, before: State) -> State:
        """What a survey no longer meets may only have gone out of its sight, so it is looked up by name."""
        found = survey(workspace)
        after = {} if found.too_large else self._snapshots.of_folder(workspace.root, found)
        return after | self._snapshots.of_paths(before.keys() - after.keys())

    def _record(self, session: Session, workspace: Workspace, number: int, changes: list[Change]) -> None:
        session.store.belongings.finish_changes(number, changes)
        for others in self._meanwhile.values():
            others.update(changes)
        if changes:
            paths = [workspace.name_of(change.path) for change in changes[:PATHS_LISTED]]
            session.append(FilesChanged(turn=session.turn_id, paths=paths, total=len(changes)))


def _named(paths: list[str]) -> str:
    more = len(paths) - PATHS_NAMED
    return ", ".join(paths[:PATHS_NAMED]) + (f" and {more:,} more" if more > 0 else "")
