"""Lists the vault's checkboxes. The index selects candidate notes, and only those are parsed."""

from collections.abc import Iterator
from itertools import islice

from hearth_common.wire.base import Page, page_of
from hearth_common.wire.kb import CANON, Task
from hearth_kb.markdown.tasks import DONE_STATUSES, find_tasks
from hearth_kb.reading.templates import TemplateDirectories
from hearth_kb.reading.view import View

CURSOR_PATTERN = r"^[0-9]{1,9}:"
"""A cursor is `LINE:PATH` of the last task of the previous page."""

_STATUS_GLOBS = {None: "?", True: f"[{DONE_STATUSES}]", False: f"[^{DONE_STATUSES}]"}


def list_tasks(view: View, done: bool | None, limit: int, cursor: str | None) -> Page[Task]:
    """Ordered by path and line. `done=None` selects both states."""
    cursor_line, _, cursor_path = (cursor or "0:").partition(":")
    tasks = (
        task
        for path in _select_candidate_paths(view, done, cursor_path)
        if view.sees(path)
        for task in find_tasks(view.read(path))
        if done in (None, task.done) and (path != cursor_path or task.line > int(cursor_line))
    )
    return page_of(list(islice(tasks, limit + 1)), limit, lambda task: f"{task.line}:{task.path}")


def _select_candidate_paths(view: View, done: bool | None, first_path: str) -> Iterator[str]:
    where, parameters = view.where()
    # The second GLOB matches a passage that was split at the space in `[ ]`.
    query = f"""SELECT path FROM files WHERE {where} AND path >= ? AND path NOT GLOB '{CANON}*' AND EXISTS (
        SELECT 1 FROM passages WHERE passages.id BETWEEN first_passage AND last_passage
        AND instr(text, '[') AND (text GLOB ? OR text GLOB '*[[]')
    ) ORDER BY path"""
    rows = view.database.query(query, *parameters, first_path, f"*[[]{_STATUS_GLOBS[done]}]*")
    templates = TemplateDirectories(view.vault.notes.root)
    return (row["path"] for row in rows if not templates.contains(row["path"]))
