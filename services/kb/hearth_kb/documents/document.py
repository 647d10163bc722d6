"""What every reader returns or raises."""

from dataclasses import dataclass, field

from hearth_kb.documents.limits import MAX_MARKDOWN_BYTES


@dataclass(frozen=True)
class Document:
    markdown: str
    """Without front matter, except that a Markdown file keeps its own."""
    title: str | None = None
    pages: int | None = None
    """Of a PDF."""
    notices: list[str] = field(default_factory=list)
    """What was left out."""


class UnreadableError(Exception):
    """The cause and what to do, as sentences that follow the file's name."""


def check_size(markdown_bytes: int) -> None:
    if markdown_bytes > MAX_MARKDOWN_BYTES:
        raise UnreadableError(f"would make a note larger than {MAX_MARKDOWN_BYTES >> 20} MB. Split it up.")
