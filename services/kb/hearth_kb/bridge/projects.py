"""Writes the file into a project's directory, and keeps it current for projects that are registered."""

import threading
from collections.abc import Callable
from pathlib import Path

from hearth_common.callers import Caller
from hearth_common.database import Database
from hearth_common.disk import write_whole, writing_to
from hearth_common.errors import ConflictError, ForbiddenError, HearthError, InvalidError, NotFoundError
from hearth_common.settings import Settings
from hearth_common.tasks import Worker, in_thread
from hearth_common.wire.kb import CANON, BridgeReply, BridgeRequest, Project
from hearth_kb.bridge.compose import compose
from hearth_kb.markdown.note import Note
from hearth_kb.marked import has_block, with_block
from hearth_kb.reading.view import ANY_CLIENT, View
from hearth_kb.vault import check_size


class Projects:
    def __init__(self, database: Database, view_for: Callable[[Caller], View], settings: Settings) -> None:
        self._settings = settings
        self._database = database
        self._view_for = view_for
        self._problems: dict[int, str] = {}
        self._writing = threading.Lock()
        self.worker = Worker(lambda: in_thread(self._refresh))

    def generate(self, request: BridgeRequest, caller: Caller) -> BridgeReply:
        if request.directory is None:
            return self._compose(request)
        if not caller.is_owner:
            raise ForbiddenError("Only the owner can write into a directory. Leave it out to get the text.")
        with self._writing:
            reply = self._write(self._file_for(request), request)
        self.worker.wake()
        return reply

    def registered(self) -> list[Project]:
        return [
            Project(
                id=row["id"],
                project=BridgeRequest.model_validate_json(row["request"]).project,
                file=row["file"],
                problem=self._problems.get(row["id"]),
            )
            for row in self._database.query("SELECT * FROM projects WHERE refresh ORDER BY id")
        ]

    def unregister(self, project: int) -> None:
        with self._writing, self._database.transaction() as connection:
            if not connection.execute(
                "UPDATE projects SET refresh = 0 WHERE id = ? AND refresh", (project,)
            ).rowcount:
                raise NotFoundError(f"There is no project {project}. GET /v1/kb/projects lists them.")

    def _refresh(self) -> None:
        problems = {}
        with self._writing:
            for row in self._database.query("SELECT * FROM projects WHERE refresh"):
                request = BridgeRequest.model_validate_json(row["request"])
                try:
                    self._write(self._file_for(request), request, only_if_marked=True)
                except HearthError as error:
                    problems[row["id"]] = error.message
        self._problems = problems

    def _compose(self, request: BridgeRequest) -> BridgeReply:
        return compose(self._view_for(ANY_CLIENT), self._view_for(Caller()), request)

    def _file_for(self, request: BridgeRequest) -> Path:
        """CLAUDE.md is often a symlink to AGENTS.md. One that leads out of the project is refused."""
        try:
            directory = Path(request.directory or "").expanduser()
            self._settings.check_reachable(directory)
            if not (directory.is_absolute() and directory.is_dir()):
                raise InvalidError(f"{directory} is not the full path of a directory that exists.")
            file = (directory / request.file).resolve()
        except (OSError, ValueError, RuntimeError) as error:
            raise InvalidError(f"{request.directory} cannot be used as a directory: {error}.") from error
        if not file.is_relative_to(directory.resolve()) or file.suffix.lower() != ".md":
            raise InvalidError(f"{directory / request.file} is a link to {file}, so it is not written.")
        vault = self._view_for(Caller()).vault
        if file.is_relative_to(vault.canon.root) and (vault.path_of(file) or CANON).startswith(CANON):
            raise ForbiddenError(f"{directory} is in canon, which is never written.", code="read_only")
        return file

    def _write(self, file: Path, request: BridgeRequest, *, only_if_marked: bool = False) -> BridgeReply:
        reply = self._compose(request)
        known = self._database.query("SELECT written FROM projects WHERE file = ?", str(file))
        last_written = known[0][0] if known else ""
        with writing_to(file):
            check_size(str(file), file.stat().st_size if file.exists() else 0)
            before = Note.decode(str(file), file.read_bytes() if file.exists() else b"")
            if only_if_marked and not has_block(before.text):
                raise ConflictError(f"Hearth's part of {file} has been removed, so it is not refreshed.")
            if only_if_marked and reply.content == last_written:
                return reply
            after = with_block(file, before.text, reply.content, last_written)
            if after != before.text:
                write_whole(file, before.encode(after))
        with self._database.transaction() as connection:
            connection.execute(
                """INSERT INTO projects VALUES (NULL, ?1, ?2, ?3, ?4)
                ON CONFLICT (file) DO UPDATE SET request = ?2, refresh = ?3, written = ?4""",
                (str(file), request.model_dump_json(), request.refresh, reply.content),
            )
        reply.written = str(file)
        return reply
