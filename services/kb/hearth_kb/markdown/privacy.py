"""Whether a note's writer meant it to be private. This is laxer than Obsidian: in doubt, it is."""

import re

from hearth_kb.markdown.front_matter import FrontMatter

_WORD = r"(?:private|secret)(?![^\W_]|-)"
_NO = ("false", "no", "off", "0")
_NAMED = re.compile(r"private|secret", re.IGNORECASE)
_IN_TAG = re.compile(rf"(?:^|/)_*{_WORD}", re.IGNORECASE)
_HASH_TAG = re.compile(rf"#(?<![A-Za-z0-9/\\]#)(?:[\w-]+/){{0,20}}{_WORD}", re.IGNORECASE)
# Properties that are misplaced, or written as Dataview's fields.
_STRAY_PROPERTY = re.compile(
    rf"^private::?[ \t]*(?:true|yes)\b"
    rf"|^tags?::?[^\n]{{0,500}}?(?:\n[ \t]*-[^\n]{{0,100}}?){{0,30}}?(?<![\w-]){_WORD}",
    re.IGNORECASE | re.MULTILINE,
)


def is_private(front_matter: FrontMatter, tags: list[str], prose: str) -> bool:
    """`prose` has the front matter too: `tags: #private` is a comment to YAML, but was meant as a tag."""
    if front_matter.problem or any(value.lower() not in _NO for value in front_matter.values("private")):
        return True
    return bool(
        any(map(_IN_TAG.search, tags))
        or (
            _NAMED.search(prose)
            and (_HASH_TAG.search(prose) or _STRAY_PROPERTY.search(prose, front_matter.end))
        )
    )
