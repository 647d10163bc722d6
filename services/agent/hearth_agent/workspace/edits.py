"""Replacing one passage of a text. Whitespace and typography may differ, but the match must be unique."""

import re
from collections.abc import Callable

from rapidfuzz import fuzz, process

from hearth_agent.workspace.text_files import lines_of, newline_of, shown, with_newlines
from hearth_agent.workspace.typography import build_variant_pattern, copy_typography
from hearth_common.errors import InvalidError

PLACES_NAMED = 6
NEAR_SCORE = 60
QUOTED_CHARACTERS = 200

_LINE_NUMBER = re.compile(r"^ *\d+\| ?", re.MULTILINE)
_NEWLINE = r"(?:\r\n|\r(?!\n)|(?<!\r)\n)"


def replace(text: str, old: str, new: str, *, everywhere: bool = False) -> str:
    old, new = with_newlines(old, "\n"), with_newlines(new, "\n")
    if not old:
        raise InvalidError("old is empty. Give the text to replace, or use append to add to the end.")
    newline = newline_of(text)
    if not _compile_lines(old, re.escape).search(text):
        variants = _compile_lines(old, build_variant_pattern)

        def respell(match: re.Match[str]) -> tuple[str, str]:
            return copy_typography(with_newlines(match[0], "\n"), old, new)

        if everywhere and variants.search(text):
            return variants.sub(lambda match: with_newlines(respell(match)[1], newline), text)
        variant = _only(variants, text)
        if not variant and old.strip() and not _loose(old).search(text):
            variant = _only(_loose(old, build_variant_pattern), text)
        if variant:
            old, new = respell(variant)
    exact = _compile_lines(old, re.escape)
    if everywhere and exact.search(text):
        return exact.sub(lambda _: with_newlines(new, newline), text)
    if (found := _only(exact, text)) and not _starts_mid_indent(text, found):
        start, end = found.span()
    elif old.strip() and (
        found := _loose(old).search(text, found.start()) if found else _only(_loose(old), text)
    ):
        start, end, new = _fitted(text, found, old, new)
    elif all(map(_LINE_NUMBER.match, old.splitlines())):
        return replace(text, _LINE_NUMBER.sub("", old), _LINE_NUMBER.sub("", new))
    else:
        raise InvalidError(f"old is not in the file. Nothing was changed.{nearest_line(text, old)}")
    return text[:start] + with_newlines(new, newline) + text[end:]


def extend_deletion(text: str, old: str, new: str) -> str:
    """If `old` is one whole line of `text` and `new` is empty, return that line with its line break."""
    lines = [line for line in text.splitlines(keepends=True) if line.strip() == old.strip()]
    return lines[0] if len(lines) == 1 and old.strip() and not new.strip() else old


def nearest_line(text: str, wanted: str) -> str:
    lines = [line.strip()[:QUOTED_CHARACTERS] for line in lines_of(text)]
    first = wanted.strip().partition("\n")[0][:QUOTED_CHARACTERS]
    near = process.extractOne(first, lines, scorer=fuzz.ratio, score_cutoff=NEAR_SCORE)
    return f" The closest is line {near[2] + 1}: {shown(near[0])}" if near else ""


def _compile_lines(old: str, escape: Callable[[str], str]) -> re.Pattern[str]:
    return re.compile(_NEWLINE.join(map(escape, old.split("\n"))))


def _only(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    """Places that overlap count as several."""
    places: list[re.Match[str]] = []
    while len(places) < PLACES_NAMED and (
        found := pattern.search(text, places[-1].start() + 1 if places else 0)
    ):
        places.append(found)
    if len(places) > 1:
        lines = dict.fromkeys(str(text.count(newline_of(text)[-1], 0, place.start()) + 1) for place in places)
        raise InvalidError(
            f"old matches more than one place (line {', '.join(lines)}). Nothing was changed. "
            "Add the lines around the one you mean, or copy it exactly and set all=true."
        )
    return places[0] if places else None


def _starts_mid_indent(text: str, found: re.Match[str]) -> bool:
    lead = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
    return lead.isspace() and found[0][0] in " \t" and bool(_loose(found[0]).search(text, found.start()))


def _loose(old: str, escape: Callable[[str], str] = re.escape) -> re.Pattern[str]:
    """Any spacing will do, as long as no two words run together and no word is cut."""
    pieces = re.findall(r"\w[\w\u0300-\u036f]*|\.\.\.|\S", old)
    spaced = r"\s*".join(
        rf"\b{escape(each)}(?!\w)" if re.match(r"\w", each) else escape(each) for each in pieces
    )
    return re.compile(spaced + r"(?!(?<=\d)\.\d)")


def _fitted(text: str, found: re.Match[str], old: str, new: str) -> tuple[int, int, str]:
    """The span to replace, and `new` indented as the file is."""
    start, end = found.span()
    line_start = max(text.rfind("\n", 0, start), text.rfind("\r", 0, start)) + 1
    if text[line_start:start].strip():
        return start, end, new.strip()
    if not new.strip() and (rest := re.compile(rf"[ \t]*{_NEWLINE}").match(text, end)):
        return line_start, rest.end(), ""
    given, real, lines = (
        indents_of(old),
        indents_of(text[line_start:end]),
        new.strip("\n").rstrip().split("\n"),
    )
    if indents_of(new) == given and len(given) == len(real):
        each = iter(real)
        return (
            line_start,
            end,
            "\n".join(next(each) + line.lstrip() if line.strip() else "" for line in lines),
        )
    kept = len(given) if len(given) == len(real) else 1
    return line_start, end, "\n".join(map(indenter(given[:kept], real[:kept]), lines))


def indenter(given: list[str], real: list[str]) -> Callable[[str], str]:
    """From the indents of some lines, as the model wrote them and as they are in the file."""
    if given == real:
        return lambda line: line
    pairs = set(zip(given, real, strict=True))
    if len(indents := dict(pairs)) < len(pairs):
        raise InvalidError("The lines are indented unlike the file. Nothing was changed. Copy them exactly.")
    return lambda line: _indented(line, indents)


def indents_of(text: str) -> list[str]:
    return [line[: len(line) - len(line.lstrip())] for line in lines_of(text) if line.strip()]


def _indented(line: str, indents: dict[str, str]) -> str:
    known = max((indent for indent in indents if line.startswith(indent)), key=len, default=None)
    if known is None or not line.strip():
        return line
    body = line[len(known) :].lstrip(" ")
    deeper = line[len(known) : len(line) - len(body)]
    if deeper and "\t" in "".join(indents.values()):
        step = min(filter(None, map(len, indents)), default=4)
        deeper = "\t" * max(1, len(deeper) // step)
    return indents[known] + deeper + body
