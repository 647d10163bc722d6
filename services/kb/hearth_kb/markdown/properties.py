"""Edits to tags and properties. YAML is patched in place, so its comments, order and quoting survive."""

import json
import re
from dataclasses import replace

import yaml

from hearth_common.errors import InvalidError
from hearth_kb.markdown import tags
from hearth_kb.markdown.edits import LINE_END, in_style_of
from hearth_kb.markdown.markup import Edit, edited
from hearth_kb.markdown.note import Note

_SAFE_UNQUOTED = re.compile(r"(?!(true|false|null|yes|no|on|off)$)[^\W\d][\w/-]*", re.IGNORECASE)


def with_properties(note: Note, properties: dict[str, object]) -> str:
    """Replaces those that the note has, in any letter case, and adds the rest."""
    edits: list[Edit] = []
    added = dict(properties)
    for key, value in _pairs(note):
        if key.value.lower() in added:
            edits.append(_value_edit(value, _yaml(added.pop(key.value.lower()))))
    lines = "".join(f"{name}: {_yaml(value)}\n" for name, value in added.items())
    return _checked(note, _patched(note, edits, lines), tuple(properties))


def with_tags(note: Note, add: list[str], remove: list[str]) -> str:
    """Adds to the `tags` property. Removes from it, and from the text."""
    for tag in add:
        if not tags.NAME.fullmatch(tag.strip().lstrip("#")):
            raise InvalidError(
                f"{tag!r} cannot be a tag. Use letters, `_`, `-` and `/`, and not digits alone."
            )
    unwanted = set(map(tags.tag_key, remove))
    inline = [tag for tag in note.inline_tags if tags.tag_key(tag[1]) in unwanted]
    text = edited(
        note.text,
        ((tag.start() - (note.text[tag.start() - 1 : tag.start()] == " "), tag.end(), "") for tag in inline),
    )
    note = replace(note, text=text)
    held = set(map(tags.tag_key, note.tags)) - unwanted
    new = [
        tag for tag in tags.distinct(tag.strip().lstrip("#") for tag in add) if tags.tag_key(tag) not in held
    ]
    if not new and not unwanted & set(map(tags.tag_key, note.tags)):
        return text
    edits: list[Edit] = []
    for key, value in _pairs(note):
        if key.value.lower() in tags.PROPERTY_NAMES:
            edits += _list_edits(note.front_matter.source, value, new, unwanted)
            new = []
    lines = "tags:\n" + "".join(f"  - {_yaml(tag)}\n" for tag in new) if new else ""
    return _checked(note, _patched(note, edits, lines), tags.PROPERTY_NAMES)


def _pairs(note: Note) -> list[tuple[yaml.Node, yaml.Node]]:
    if note.front_matter.problem:
        raise InvalidError(
            f"The front matter of {note.path} cannot be parsed: {note.front_matter.problem}. Fix it first."
        )
    mapping = yaml.compose(note.front_matter.source, yaml.CBaseLoader)
    return list(mapping.value) if mapping else []


def _list_edits(source: str, value: yaml.Node, new: list[str], unwanted: set[str]) -> list[Edit]:
    items = value.value if isinstance(value, yaml.SequenceNode) else [value]
    if not all(isinstance(item, yaml.ScalarNode) for item in items):
        raise InvalidError("The tags property holds more than a list of words. Edit it by hand.")
    kept: list[str] = []
    dropped: list[yaml.Node] = []
    for item in items:
        words = [] if item.value in ("~", "null") else tags.tags_in_value(item.value)
        staying = [word for word in words if tags.tag_key(word) not in unwanted]
        if staying == words and item is not value:
            kept.append(source[item.start_mark.index : item.end_mark.index])
        else:
            dropped.append(item)
            new = [*staying, *new]
    if not new and not dropped:
        return []
    if isinstance(value, yaml.SequenceNode) and value.flow_style and items and not dropped:
        end = items[-1].end_mark.index
        return [(end, end, "".join(f", {_yaml(tag)}" for tag in new))]
    if not isinstance(value, yaml.SequenceNode) or value.flow_style:
        return [_value_edit(value, f"[{', '.join([*kept, *map(_yaml, new)])}]")]
    dash = " " * value.start_mark.column + "- "
    end = _line_end(source, items[-1].end_mark.index)
    removals = [
        (item.start_mark.index - item.start_mark.column, _line_end(source, item.end_mark.index), "")
        for item in dropped
    ]
    return [*removals, (end, end, "".join(f"{dash}{_yaml(tag)}\n" for tag in new))]


def _value_edit(value: yaml.Node, text: str) -> Edit:
    start, end = value.start_mark.index, value.end_mark.index
    return start, end, text if end > start else f" {text}"


def _line_end(source: str, offset: int) -> int:
    found = LINE_END.search(source, offset)
    return found.end() if found else len(source)


def _patched(note: Note, edits: list[Edit], new_lines: str) -> str:
    text, front_matter = note.text, note.front_matter
    if not front_matter.end:
        return in_style_of(text, f"---\n{new_lines}---\n") + text
    end, shift = len(front_matter.source), front_matter.source_start
    edits = [*edits, (end, end, new_lines)]
    return edited(text, ((first + shift, last + shift, in_style_of(text, new)) for first, last, new in edits))


def _checked(note: Note, text: str, changed: tuple[str, ...]) -> str:
    def others(each: Note) -> dict[str, object]:
        return {
            name: value for name, value in each.front_matter.properties.items() if name.lower() not in changed
        }

    result = replace(note, text=text)
    if result.front_matter.problem or others(result) != others(note):
        raise InvalidError(
            f"The front matter of {note.path} is laid out in a way that only a person can edit safely."
        )
    return text


def _yaml(value: object) -> str:
    return (
        value
        if isinstance(value, str) and _SAFE_UNQUOTED.fullmatch(value)
        else json.dumps(value, ensure_ascii=False)
    )
