"""Tags, in the text and in the `tags` property."""

import re
import unicodedata
from collections.abc import Iterable

from hearth_kb.markdown.front_matter import FrontMatter

PROPERTY_NAMES = ("tags", "tag")
# Anything but spaces and punctuation, so that every script and emoji counts, and not digits alone.
_CHARACTER = r"[^\x00-,.:-@\[-^`{-\xa0\u2000-\u200b\u200e-\u206f\u3000-\u3004\u3008-\u301f！（），：；？]"
NAME = re.compile(rf"(?!\d+(?!{_CHARACTER})){_CHARACTER}+")
INLINE = re.compile(rf"#(?<![^\s*_~=>(,%|，。、]#)({NAME.pattern})")


def folded(name: str) -> str:
    """The same for names that Obsidian takes to be the same."""
    return unicodedata.normalize("NFC", name).lower()


def tag_key(tag: str) -> str:
    return folded(tag.strip().lstrip("#").strip("/"))


def tags_in_value(value: str) -> list[str]:
    return [word.lstrip("#") for word in re.split(r"[\s,;，、]+", value) if tag_key(word)]


def property_tags(front_matter: FrontMatter) -> list[str]:
    return [tag for value in front_matter.values(*PROPERTY_NAMES) for tag in tags_in_value(value)]


def distinct(tags: Iterable[str]) -> list[str]:
    """Each tag as it was first spelled."""
    spellings: dict[str, str] = {}
    for tag in tags:
        spellings.setdefault(tag_key(tag), tag.strip("/"))
    return list(spellings.values())
