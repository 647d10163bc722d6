"""How far indexing has come, and what the owner should know about the vault."""

import json

from hearth_common.search.indexer import Indexer
from hearth_common.tasks import in_thread
from hearth_common.wire.kb import VaultStatus
from hearth_kb.index.scanner import Scanner
from hearth_kb.reading.names import MAX_NAMED, listed
from hearth_kb.reading.view import View
from hearth_kb.vault import is_note

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MIN_FOREIGN_SHARE = 0.2
SHORT_QUEUE = 2000  # passages


async def vault_status(view: View, scanner: Scanner, indexer: Indexer) -> VaultStatus:
    await scanner.listed.wait()
    if not view.caller.is_owner:  # an unread note may be private, so a client learns only that there are some
        status = await in_thread(_counts, view, [])
        status.unread = int(not scanner.complete.is_set())
        status.pending += status.unread
        return status
    status = await in_thread(_counts, view, [path for path in scanner.unread if is_note(path)])
    problems = [*scanner.problems.values(), scanner.worker.problem, indexer.worker.problem]
    status.problem = next(filter(None, problems), None)
    await in_thread(_add_advice, status, view, indexer.english_only)
    return status


def _counts(view: View, unread: list[str]) -> VaultStatus:
    where, values = view.where()
    # A short queue is read from its own end. With a long one, a note's first passage is likely to tell.
    if view.database.query("SELECT 1 FROM vector_work LIMIT 1 OFFSET ?", SHORT_QUEUE):
        awaits = """EXISTS (SELECT 1 FROM passages WHERE id BETWEEN first_passage AND last_passage
            AND digest NOT IN (SELECT digest FROM vectors))"""
    else:
        awaits = "id IN (SELECT file FROM unembedded_documents CROSS JOIN sections ON sections.id = document)"
    ((indexed, waiting),) = view.database.query(
        f"""SELECT count(*), total({awaits}) FROM files
        WHERE {where} AND path NOT IN (SELECT value FROM json_each(?))""",
        *values,
        json.dumps(unread),
    )
    return VaultStatus(total=indexed + len(unread), pending=int(waiting) + len(unread), unread=len(unread))


def _add_advice(status: VaultStatus, view: View, english_only: bool) -> None:
    query = view.database.query
    skipped = [row[0] for row in query("SELECT problem FROM files WHERE kind = 'skipped' ORDER BY path")]
    if skipped and not status.problem:
        status.problem = f"Files left out: {len(skipped)}. {' '.join(skipped[:MAX_NAMED])}"
    if unparsed := [
        row[0] for row in query("SELECT path FROM files WHERE kind = 'note' AND problem NOT NULL")
    ]:
        status.notices.append(f"Private, because their front matter cannot be parsed: {listed(unparsed)}.")
    ((foreign,),) = query("SELECT 1 - avg(english) FROM files")
    if english_only and (foreign or 0) >= MIN_FOREIGN_SHARE:
        status.notices.append(
            "Many of your notes are not in English, which is all that this embedder knows. To search them "
            f"by meaning too, set HEARTH_EMBED_MODEL={MULTILINGUAL} (220 MB) and restart."
        )
