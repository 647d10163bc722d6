"""A session as JSONL: a header, then one line for each event and for each stored output or attachment."""

import json
from collections.abc import Iterator
from itertools import pairwise

from pydantic import TypeAdapter, ValidationError

from hearth_agent.belongings import Item
from hearth_agent.editing import standing
from hearth_agent.schemas import LoggedEvent
from hearth_agent.session import Session
from hearth_agent.transcript import Transcript
from hearth_common.errors import InvalidError
from hearth_common.wire import events

HEADER = {"format": "hearth-session", "version": 1}

_LINE: TypeAdapter[LoggedEvent | Item] = TypeAdapter(LoggedEvent | Item)


def exported(session: Session) -> Iterator[str]:
    yield json.dumps(HEADER)
    for line in (*session.store.condensed(session.id), *session.store.belongings.items(session.id)):
        yield json.dumps(line.model_dump(mode="json"))


def parsed(content: bytes) -> tuple[events.SessionStarted, list[LoggedEvent], list[Item]]:
    """The first event, the others, and what the session had stored."""
    lines = [(number, line) for number, line in enumerate(content.splitlines(), start=1) if line.strip()]
    log: list[LoggedEvent] = []
    items: dict[int, Item] = {}
    for place, (number, line) in enumerate(lines):
        try:
            fields = json.loads(line)
            if place == 0:
                _check_header(fields)
            elif isinstance(entry := _LINE.validate_python(fields), Item):
                items[entry.number] = entry
            else:
                log.append(entry)
            json.dumps(fields, ensure_ascii=False).encode()
        except ValidationError as error:
            raise InvalidError(
                f"Line {number} is not an event of a session. Nothing was imported."
            ) from error
        except (ValueError, RecursionError) as error:
            raise InvalidError(
                f"Line {number} is not JSON in UTF-8, or is cut off. Nothing was imported."
            ) from error
    if not log or not isinstance(started := log[0].event, events.SessionStarted) or log[0].id != 1:
        raise InvalidError("The file does not start with a session. Nothing was imported.")
    _check_order(log, items)
    return started, [each for each in map(_unbound, log[1:]) if each], list(items.values())


def _check_header(fields: object) -> None:
    if not isinstance(fields, dict) or fields.get("format") != HEADER["format"]:
        raise InvalidError("That is not a session that Hearth exported: its first line is not the header.")
    if fields.get("version") != HEADER["version"]:
        raise InvalidError("A newer Hearth exported that session. Upgrade this one.")


def _check_order(log: list[LoggedEvent], items: dict[int, Item]) -> None:
    images = {number: item.content for number, item in items.items() if item.kind == "image"}
    transcript = Transcript(images.__getitem__)
    try:
        for earlier, logged in pairwise(log):
            replaces = logged.event.replaces if isinstance(logged.event, events.UserMessage) else None
            in_order = earlier.id < logged.id < 2**40 and (replaces is None or 1 < replaces < logged.id)
            if not in_order or isinstance(logged.event, events.SessionStarted):
                raise LookupError
        for logged in standing(log):
            transcript.apply(logged.event)
    except LookupError, ValueError:
        raise InvalidError(
            f"Event {logged.id} does not follow from those before it. Nothing was imported."
        ) from None


def _unbound(logged: LoggedEvent) -> LoggedEvent | None:
    """Without what an undo would take: here, the same number may stand for another change."""
    if isinstance(event := logged.event, events.ToolResult):
        event.receipt = event.memory = event.job = None
    return (
        None if isinstance(event, events.FilesChanged | events.FilesRestored | events.JobFinished) else logged
    )
