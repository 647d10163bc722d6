"""The note that research leaves. Whatever stands in quotation marks in it is on the page that it cites."""

import re
from datetime import date

from hearth_agent.research.reading import Source
from hearth_common.text import sentences_of

FOLDER = "Research"
TITLE_CHARACTERS = 80

_QUOTATION = re.compile(r'"([^"]+)"|“([^”]+)”|«([^»]+)»|(?<!\w)[\'‘]([^\'’]+ [^\'’]+)[\'’](?!\w)')
_CITATION = re.compile(r" ?\[(\d{1,3})\]")
_ALIKE = str.maketrans("’‘“”–—", "''\"\"--")
# Markdown's and Obsidian's marks. A page could otherwise embed a note, load an image or set a tag.
_MARKS = re.compile(r"[\\`*_\[\]<>#|~$%=^&]|(?<=\w):(?=//)|(?<=\bwww)\.|^[-+]")
_HELD = "\ue000"


def checked(summary: str, sources: list[Source]) -> tuple[str, int]:
    """The summary as Markdown, and how many sentences were dropped for a false quotation or citation."""
    kept, dropped = [], 0
    summary = re.sub(r"([.!?][\"”]?)((?: ?\[\d+\])+)", r"\2\1", summary)
    held = _QUOTATION.sub(lambda found: found[0].replace(" ", _HELD), summary)  # one may hold two sentences
    for sentence in (each.replace(_HELD, " ") for each in sentences_of(held)):
        numbers = [int(each) for each in _CITATION.findall(sentence)]
        bare = _CITATION.sub("", sentence).lstrip("-*• ")
        holders = [_pages_with(found[found.lastindex or 0], sources) for found in _QUOTATION.finditer(bare)]
        is_cited = all(pages.intersection(numbers) if numbers else pages for pages in holders)
        if is_cited and all(1 <= number <= len(sources) for number in numbers) and not _is_left_open(bare):
            cited = sorted(set(numbers) or {min(pages) for pages in holders})
            kept.append(as_text(bare) + "".join(f"[^{number}]" for number in cited))
        else:
            dropped += 1
    return " ".join(kept), dropped


def note_of(question: str, summary: str, sources: list[Source], unread: dict[str, str], today: date) -> str:
    parts = [
        f"---\ntags: [research]\ndate: {today}\n---\n# {as_text(question)}",
        summary,
        "## What the pages say",
    ]
    for source in sources:
        parts += [f"### {_link(source)}", *(f"> {as_text(quote)}" for quote in source.quotes)]
    if unread:
        parts += [
            "## Not used",
            "\n".join(f"- {as_text(url)}: {as_text(why)}" for url, why in unread.items()),
        ]
    parts += [
        f"[^{number}]: {_link(each)}" for number, each in enumerate(sources, 1) if f"[^{number}]" in summary
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def path_of(question: str, attempt: int) -> str:
    name = " ".join(re.sub(r"[^\w ,'-]", " ", question).split())[:TITLE_CHARACTERS].strip()
    return f"{FOLDER}/{name or 'Question'}{f' {attempt}' if attempt > 1 else ''}.md"


def as_text(words: str) -> str:
    return _MARKS.sub(r"\\\g<0>", " ".join(words.split()))


def _link(source: Source) -> str:
    address = source.url.replace("<", "%3C").replace(">", "%3E").replace("\\", "%5C")
    return f"[{as_text(source.title[: 2 * TITLE_CHARACTERS])}](<{address}>)"


def _pages_with(quotation: str, sources: list[Source]) -> set[int]:
    wanted = _folded(quotation).strip(".,;:!? ")
    return {number for number, source in enumerate(sources, 1) if wanted in _folded(source.text)}


def _is_left_open(sentence: str) -> bool:
    return bool(re.search(r'(?:^|\s)["“«]', _QUOTATION.sub("", sentence)))


def _folded(text: str) -> str:
    return " ".join(text.translate(_ALIKE).casefold().split())
