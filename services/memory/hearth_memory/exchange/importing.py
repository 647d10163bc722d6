"""Reads an export, zipped or not, a piece at a time. What came before a fault in it stays imported."""

import codecs
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import tzinfo
from itertools import batched, chain
from typing import IO, Any

import ijson
from pydantic import ValidationError

from hearth_common.database import Database
from hearth_common.errors import InvalidError
from hearth_common.wire.memory import MAX_FILE_BYTES, ImportProgress, Message
from hearth_memory.exchange import assistants, own
from hearth_memory.store import add_messages, in_zone

MAX_DEPTH = 200
BATCH = 500  # messages; while one is stored, a chat's own wait
NOT_AN_EXPORT = "That is not an export of ChatGPT, Claude or Hearth. Give the zip, or its conversations.json."


_NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_MEMBER = re.compile(r"(?!__MACOSX)(.*/)?conversations(-\d+)?\.json", re.I)


def imported(database: Database, file: IO[bytes], timezone: tzinfo | None) -> Iterator[ImportProgress]:
    """Each step stores a batch. The last is `done`, or has an `error`."""
    progress = ImportProgress()
    try:
        for items in _lists_in(file, progress):
            first = next(items, None)
            if isinstance(first, dict) and first.get("format") == own.HEADER["format"]:
                yield from _import_own(database, first, items, progress)
            elif first is not None:
                yield from _import_conversations(database, chain([first], items), progress, timezone)
        if not progress.messages:
            raise InvalidError(f"No message was found. {NOT_AN_EXPORT}")
        progress.read, progress.done = progress.size, True
    except (ijson.JSONError, UnicodeError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        cause = str(error.args[0] if error.args else error).strip().partition("\n")[0][:100]
        progress.error = f"The file is cut off, damaged or not JSON in UTF-8 ({cause}). Download it again."
    except ValidationError as error:
        fault = error.errors()[0]
        place = f"Item {progress.conversations + 1} has a fault at {'.'.join(map(str, fault['loc']))}"
        progress.error = f"{place}: {fault['msg']}." if progress.conversations else NOT_AN_EXPORT
    except InvalidError as error:
        progress.error = error.message
    yield progress


def _lists_in(file: IO[bytes], progress: ImportProgress) -> Iterator[Iterator[Any]]:
    if not zipfile.is_zipfile(file):
        progress.size = file.seek(0, os.SEEK_END)
        file.seek(0)
        yield _items(file, progress)
        return
    with zipfile.ZipFile(file) as archive:
        members = sorted((each for each in archive.infolist() if _MEMBER.fullmatch(each.filename)), key=str)
        progress.size = sum(each.file_size for each in members)
        if progress.size > MAX_FILE_BYTES:
            raise InvalidError(f"The conversations in that zip take over {MAX_FILE_BYTES >> 30} GB.")
        for member in members:
            with archive.open(member) as stream:
                yield _items(stream, progress)


def _items(stream: IO[bytes], progress: ImportProgress) -> Iterator[Any]:
    before = progress.read
    if stream.read(3) != codecs.BOM_UTF8:
        stream.seek(0)
    depth, builder = 0, ijson.ObjectBuilder()
    for event, value in ijson.basic_parse(stream, use_float=True):  # `ijson.items` has no limit on nesting
        if depth == 0 and event != "start_array":
            raise InvalidError(NOT_AN_EXPORT)
        after = depth + _NESTING.get(event, 0)
        if after > MAX_DEPTH:
            raise InvalidError(f"The file is nested over {MAX_DEPTH} levels deep. {NOT_AN_EXPORT}")
        if depth and after:
            builder.event(event, value)
            if after == 1:
                progress.read = before + stream.tell()
                yield builder.value
                builder = ijson.ObjectBuilder()
        depth = after


def _import_conversations(
    database: Database, conversations: Iterator[Any], progress: ImportProgress, timezone: tzinfo | None
) -> Iterator[ImportProgress]:
    def messages() -> Iterator[Message]:
        for conversation in conversations:
            yield from assistants.messages_of(conversation)
            progress.conversations += 1

    for batch in batched(messages(), BATCH, strict=False):
        with database.transaction() as connection:
            progress.added += len(add_messages(connection, in_zone(batch, timezone)))
        progress.messages += len(batch)
        yield progress


def _import_own(
    database: Database, header: dict[str, Any], items: Iterator[Any], progress: ImportProgress
) -> Iterator[ImportProgress]:
    if header.get("version") != own.HEADER["version"]:
        raise InvalidError("A newer Hearth exported that memory. Upgrade this one.")
    restorer, conversations = own.Restorer(), set[str]()
    for batch in batched(map(own.ENTRY.validate_python, items), BATCH, strict=False):
        said = in_zone([each for each in batch if isinstance(each, Message)], None)
        with database.transaction() as connection:
            progress.added += restorer.take(connection, batch)
        conversations.update(each.conversation for each in said if each.conversation)
        progress.messages, progress.conversations = progress.messages + len(said), len(conversations)
        yield progress
    with database.transaction() as connection:
        restorer.finish(connection)
