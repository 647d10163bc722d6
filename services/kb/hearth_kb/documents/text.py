"""Reads files that are text already."""

import re

from hearth_common.text import fenced
from hearth_kb.documents.document import Document, UnreadableError, check_size

MARKDOWN_ENDINGS = (".md", ".markdown")
PROSE_ENDINGS = (".txt", ".text", ".rst")
DATA_ENDINGS = (".csv", ".tsv", ".json", ".yaml", ".yml", ".log")
ENDINGS = (*MARKDOWN_ENDINGS, *PROSE_ENDINGS, *DATA_ENDINGS)


def read(ending: str, content: bytes) -> Document:
    try:
        text = content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UnreadableError(f"is not UTF-8 text (line {line}). Save it with the encoding UTF-8.") from error
    if "\0" in text:
        raise UnreadableError("is not UTF-8 text: it holds zero bytes. Save it with the encoding UTF-8.")
    if not text.strip():
        raise UnreadableError("is empty. Check that it was saved or downloaded in full.")
    if ending in DATA_ENDINGS:
        text = fenced(text, ending[1:]) + "\n"
    elif ending in PROSE_ENDINGS:  # or these would open front matter or a comment, and hide what follows
        text = re.sub(r"\A(?=---)|(?<=%)(?=%)", r"\\", text)
    check_size(len(text.encode()))
    return Document(text)
