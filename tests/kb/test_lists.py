from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hearth_kb.markdown.edits import with_addition
from hearth_kb.markdown.note import Note
from tests.support.hearth import Hearth
from tests.support.notes import text_of, write


def append_text(text: str, content: str) -> str:
    return with_addition(Note("List.md", text, ""), None, content)


@pytest.mark.parametrize(
    ("text", "content", "expected_suffix"),
    [
        ("- [x] milk\n", "eggs", "- [ ] eggs\n"),
        ("- milk", "eggs", "\n- eggs\n"),
        ("1. tea\n9) milk\n", "eggs\nham", "10) eggs\n11) ham\n"),
        ("* [ ] milk\n", "- eggs\n\n2. ham\n[x] jam", "* [ ] eggs\n* [ ] ham\n* [x] jam\n"),
        ("* milk\n", "- [ ] eggs", "* [ ] eggs\n"),
        ("- [[Milk]]\r\n", "[[Eggs]]\n#ham", "- [[Eggs]]\r\n- #ham\r\n"),
        ("1. dairy\n   - milk\n     whole\n", "eggs", "2. eggs\n"),
        ("1. milk\n", "- eggs\n  - brown\n    - six", "2. eggs\n   - brown\n     - six\n"),
        ("# Day\n\t- milk\n", "eggs", "\t- eggs\n"),
        ("> [!todo]\n> - [ ] milk\n", "eggs", "> - [ ] eggs\n"),
        ("- milk\n", "Call Dr. Lee.", "- Call Dr. Lee.\n"),
        ("| a |\n|---|\n", "| b |", "| b |\n"),
    ],
)
def test_appended_text_continues_the_list(text: str, content: str, expected_suffix: str) -> None:
    assert append_text(text, content) == text + expected_suffix


@pytest.mark.parametrize(
    ("text", "content"),
    [
        ("- milk\n", "## Later\neggs"),
        ("- milk\n", "Later\n====="),
        ("- milk\n", "The shop closes early. Go before five."),
        ("- milk\n", "One\n\nTwo"),
        ("- milk\n", "For Sunday:\n- eggs"),
        ("- milk\n", "```\neggs\n```"),
        ("- milk\n\nA paragraph\n", "eggs"),
        ("- milk\n# Heading\n", "eggs"),
        ("* * *\n", "eggs"),
        ("```\n- milk\n```\n", "eggs"),
    ],
)
def test_other_blocks_are_appended_unchanged(text: str, content: str) -> None:
    assert append_text(text, content) == f"{text}\n{content}\n"


@given(
    st.sampled_from(["- a\n", "+ [x] a\n", "8. a\n", "1) [ ] a\r\n"]),
    st.lists(st.sampled_from(["eggs", "- ham", "3. jam", "* [x] tea", "2 limes"]), min_size=1, max_size=5),
)
def test_appending_lines_together_equals_appending_them_in_turn(text: str, lines: list[str]) -> None:
    expected = text
    for line in lines:
        expected = append_text(expected, line.replace("[x] ", ""))
    assert (
        append_text(text, "\n".join(lines)).replace("[x] tea", "[ ] tea" if "[" in text else "tea")
        == expected
    )


def test_the_append_route_continues_the_list_of_a_section(hearth: Hearth, vault: Path) -> None:
    write(vault, {"Shopping.md": "# Food\n- [ ] milk\n\n# Tools\n1. saw\n"})
    hearth.post("/v1/kb/append", path="Shopping.md", section="Food", content="eggs")
    hearth.post("/v1/kb/append", path="Shopping.md", content="drill")
    assert text_of(vault / "Shopping.md") == "# Food\n- [ ] milk\n- [ ] eggs\n\n# Tools\n1. saw\n2. drill\n"
