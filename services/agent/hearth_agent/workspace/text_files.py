"""A file's text, and the way back to its bytes. What is not edited comes back byte for byte."""

import re
import stat
from codecs import BOM_UTF16_BE
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

from hearth_common.errors import InvalidError

MAX_FILE_BYTES = 50 * 2**20
BOM = "\ufeff"

# With more to choose from, a short Western file is taken for Greek or Cyrillic.
_ENCODINGS = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_DECLARATION = re.compile(rb"(coding|charset) ?[:=]", re.IGNORECASE)
_DECLARATION_BYTES = 1024  # as far as a browser looks for one


@dataclass(frozen=True)
class TextFile:
    text: str = ""
    encoding: str = "utf-8"
    bom: str = ""

    @property
    def newline(self) -> str:
        return newline_of(self.text)

    def encode(self, text: str, name: str) -> bytes:
        try:
            return (self.bom + text).encode(self.encoding, "surrogateescape")
        except UnicodeEncodeError as error:
            cause = f"{name} is saved as {self.encoding}, which has no {error.object[error.start]!r}"
            raise InvalidError(f"{cause}. Nothing was changed.") from error


def decode(content: bytes, name: str) -> TextFile:
    import chardet

    found = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS, compat_names=False
    )
    encoding = found["encoding"] or "utf-8"
    if encoding == "cp1252" and content.isascii() and not _DECLARATION.search(content, 0, _DECLARATION_BYTES):
        encoding = "utf-8"  # one form feed or colour code is enough for chardet to guess otherwise
    elif encoding == "utf-16":  # under that name, it would be written back in this machine's byte order
        encoding += "-be" if content.startswith(BOM_UTF16_BE) else "-le"
    try:
        text = content.decode(encoding, "surrogateescape")
    except UnicodeDecodeError as error:
        raise InvalidError(f"{name} is damaged, or is not a text file.") from error
    if "\0" in text:
        raise InvalidError(f"{name} is not a text file.")
    return TextFile(text.removeprefix(BOM), encoding, BOM if text.startswith(BOM) else "")


def read_bytes(file: Path, name: str) -> bytes:
    """Refuses a pipe or a device, which might never end."""
    status = file.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InvalidError(f"{name} is {'a folder' if file.is_dir() else 'not an ordinary file'}.")
    if status.st_size > MAX_FILE_BYTES:
        raise InvalidError(f"{name} is over {MAX_FILE_BYTES >> 20} MB. Use bash, with head or grep.")
    return file.read_bytes()


def read_text(file: Path) -> str:
    """For what is only read, with `\\n` ending each line."""
    return shown(decode(read_bytes(file, str(file)), str(file)).text)


def newline_of(text: str) -> str:
    """The commonest."""
    both = text.count("\r\n")
    counts = {"\n": text.count("\n") - both, "\r\n": both, "\r": text.count("\r") - both}
    return max(counts, key=counts.__getitem__)


def with_newlines(text: str, newline: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n", newline)


def shown(text: str) -> str:
    return with_newlines(text, "\n").encode(errors="replace").decode()


def lines_of(text: str) -> list[str]:
    """With their endings. `splitlines` would also split at form feeds and Unicode's separators."""
    return StringIO(text, newline="").readlines()
