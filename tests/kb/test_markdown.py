from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hearth_common.errors import InvalidError
from hearth_kb.markdown.edits import with_addition, with_section
from hearth_kb.markdown.note import Note
from hearth_kb.markdown.properties import with_tags

PIECES = [
    "---\n",
    "tags:",
    " [a",
    "]",
    "\n",
    "\r\n",
    "# H",
    "#t",
    "%%",
    "`",
    "```\n",
    "[[",
    "]]",
    "](",
    ")",
    "|",
    " ^b",
    "é",
    "- ",
    " ",
]
any_text = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)
bodies = st.lists(
    st.sampled_from(["# A", "## B", "C\n===", "text", "", "- item", "```\n# x\n```", "%% c %%"]), max_size=8
)
line_ends = st.sampled_from(["\n", "\r\n"])


def note(text):
    return Note("N.md", text, "")


def test_tags_come_from_properties_and_prose_only():
    text = (
        "---\ntags:\n  - One\n  - '#two/Nested'\n  - no\n---\n"
        "#ONE #日本語。 **#bold** #y1984 #1984 a#b \\#escaped\n"
        "`#code` [x](#anchor) [[N #heading]] https://x.example/#fragment "
        "<b style='color: #fff'>\n```\n#fenced\n```\n"
    )
    assert note(text).tags == ["One", "two/Nested", "no", "日本語", "bold", "y1984"]


@pytest.mark.parametrize(
    "text",
    [
        "#Private",
        "text #SECRET/health",
        "(#private)",
        "# Day\n\t- therapy #private",
        '<img src="a.png">\n#private',
        "Paid 5$/h #private and 10$ more",
        "|x|#private|",
        "日记#private🔒",
        "tags:: diary, private",
        "---\ntags: [日记，private]\n---\n",
        "# Title\n---\nprivate: true\n---",
        "<%* x -%>\n---\ntags:\n  - a\n  - Secret\n---",
        "---\ndate created: 2020\nNever closed",
        "%% #private %%",
        "---\r\nTags: work, Private\r\n---\r\n",
        "---\ntag: secret\n---\n",
        "---\ntags: #private\n---\n",
        "---\nPrivate: Yes\n---\n",
        "---\nprivate: 'true'\n---\n",
        "---\nprivate: true\nprivate: false\n---\n",
        "---\nprivate:true\n---\n",
        "---\ntags: [open\n---\n",
        "---\nprivate: true\nNever closed",
        "\n---\nprivate: true\n---\n",
        "---\nx: " + "[" * 50_000 + "\n---\n",
    ],
    ids=lambda text: repr(text[:30]),
)
def test_a_note_is_private_however_that_was_typed(text):
    assert note(text).private


@pytest.mark.parametrize(
    "text",
    [
        "",
        "---\n---\n",
        "---\nprivate: false\n---\n",
        "---\n# remark\n---\n",
        "#private-equity `#secret` private",
        "---\nA rule",
        "[[Java#Private]] [x](#secret) https://x.example/#private\n```\nprivate: true\n```",
    ],
)
def test_other_notes_are_public(text):
    assert not note(text).private


def test_links_are_taken_apart():
    text = "[[A b#H|see]] ![[i.png|90]] | [[T\\|cell]] | [[#Own]] "
    text += "[x](<d/a b.md#h> 't') [y](a%20(1).md) [z](https://e.example)\n\n[r]: R.md\n"
    assert [(link.target, link.anchor, link.label, link.embed) for link in note(text).links] == [
        ("A b", "H", "see", False),
        ("i.png", "", "90", True),
        ("T", "", "cell", False),
        ("", "Own", "Own", False),
        ("d/a b.md", "h", "x", False),
        ("a (1).md", "", "y", False),
        (None, "", "z", False),
        ("R.md", "", "", False),
    ]


def test_a_block_is_a_paragraph_a_list_item_or_what_stands_above():
    text = "# H\nOne\ntwo ^para\n\n- a\n- b ^item\n\n| t |\n|---|\n\n^table\n"
    blocks = [note(text).block(f"^{name}") for name in ("para", "item", "TABLE")]
    assert [text[block.start : block.end] for block in blocks] == [
        "One\ntwo ^para",
        "- b ^item",
        "| t |\n|---|\n\n^table",
    ]


@given(any_text)
def test_any_text_parses_and_is_written_back_as_it_was(text):
    content = text.encode(errors="replace")
    parsed = Note.decode("N.md", content)
    assert parsed.private in (True, False)
    assert all(parsed.text[link.start : link.end] for link in parsed.links)
    assert len(parsed.shown(0, len(parsed.text))) <= len(parsed.text)
    assert parsed.encode() == content


@given(bodies, line_ends, st.data())
def test_replacing_a_section_changes_nothing_around_it(lines, line_end, data):
    before = note("\n\n".join(["---\na: 1 # c\n---", *lines]).replace("\n", line_end))
    section = data.draw(st.sampled_from(before.sections))
    after = with_section(before, section, "New\nlines", keep_comments=False)
    assert after.startswith(before.text[: section.start])
    assert after.endswith(before.text[section.end :])
    assert f"New{line_end}lines" in after
    kept = [
        each.heading
        for each in before.sections
        if each.level and not section.start < each.start < section.end
    ]
    assert [each.heading for each in note(after).sections if each.level] == kept


@given(bodies, line_ends, st.data())
def test_an_addition_lands_in_its_section_and_removes_nothing(lines, line_end, data):
    before = note("\n\n".join(["Lead", *lines]).replace("\n", line_end))
    section = data.draw(st.sampled_from(before.sections))
    after = note(with_addition(before, section, "Added"))
    (grown,) = (each for each in after.sections if each.id == section.id)
    assert after.shown(grown.start, grown.end).rstrip().endswith("Added")
    assert after.text.replace("- Added", "").replace("Added", "").split() == before.text.split()


def test_links_and_comments_count_where_commonmark_sees_code_or_html_and_people_do_not():
    text = "# Day\n\t- [[A|a [b] c]] %% x %%\n\n<details>\n[[B]] <img src='c.png'>\n\n5$ [[D]] %% 9$ %%\n\n"
    text += "%%\n\n\tx %%\n\nEnd[^n]\n\n    [[Code]]\n\n[^n]: One\n\n    [[E]]\n"
    assert [link.target for link in note(text).links] == ["A", "B", "c.png", "D", "E"]
    assert "%%" not in note(text).shown(0, len(text))
    assert "End" in note(text).shown(0, len(text))


def test_an_addition_stays_above_a_plugins_settings_and_a_block_keeps_its_id():
    board = note("## Done\n- [x] a ^card\n\n%% kanban:settings\n{}\n%%")
    assert "^card\n- [ ] b\n\n%% kanban" in with_addition(board, None, "- [ ] b")
    assert "\n- [ ] c ^card\n" in with_section(board, board.block("^card"), "- [ ] c", keep_comments=False)


def test_text_that_would_swallow_the_next_section_is_refused():
    before = note("# A\nx\n# B\ny\n")
    with pytest.raises(InvalidError, match="code fence"):
        with_section(before, before.sections[0], "# A\n```\nopen", keep_comments=False)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Text #old.\n", "---\ntags:\n  - new\n---\nText.\n"),
        ("---\n---\n", "---\ntags:\n  - new\n---\n"),
        ("---\r\né: 'x'  # why\r\n---\r\n", "---\r\né: 'x'  # why\r\ntags:\r\n  - new\r\n---\r\n"),
        ("---\nTags: ['a', OLD] # c\nz: 1\n---\n", "---\nTags: ['a', new] # c\nz: 1\n---\n"),
        ("---\ntags:\n- old\n- a # c\nz: 1\n---\n", "---\ntags:\n- a # c\n- new\nz: 1\n---\n"),
        ("---\ntags:\n    - old\n---\n", "---\ntags:\n    - new\n---\n"),
        ("---\ntags: a, old\n---\n", "---\ntags: [a, new]\n---\n"),
        ("---\ntags:\nz: 1\n---\n", "---\ntags: [new]\nz: 1\n---\n"),
        ("---\ntags: [a, # why\n  b]\n---\n", "---\ntags: [a, # why\n  b, new]\n---\n"),
        ("#New `#old`", "#New `#old`"),
    ],
)
def test_retagging_keeps_the_rest_of_the_front_matter(before, after):
    assert with_tags(note(before), ["#new"], ["old"]) == after


@given(any_text, st.sampled_from(["x", "true", "2024-13", "日本/語"]))
def test_a_tag_is_added_or_refused_and_the_body_never_changes(text, tag):
    before = note(text)
    try:
        after = replace(before, text=with_tags(before, [tag], []))
    except InvalidError:
        assert before.front_matter.problem or before.front_matter.source
    else:
        assert tag in after.tags
        assert after.text.endswith(before.text[before.front_matter.end :])
