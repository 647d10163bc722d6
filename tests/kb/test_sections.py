from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hearth_kb.markdown.note import Note

LINES = [
    "# A",
    "## A",
    "### a",
    "# Intro",
    "A",
    "===",
    "---",
    "```",
    "",
    "> # Q",
    "    # code",
    "# 日本語",
    "#",
    "x\u2028y",
    "<日本>",
    "- # item",
    "<div>",
]
notes = st.lists(st.sampled_from(LINES) | st.text(st.characters(exclude_characters="\r\n"), max_size=8))


def sections_of(text):
    return Note("Title.md", text, "").sections


def outline(text):
    return [(section.level, section.id) for section in sections_of(text)]


def test_headings_follow_commonmark():
    text = (
        "---\n# a YAML comment\n---\nLead\n\nUnder\n=====\n```\n# fenced\n```\n## Twice ##\n## Twice\n#tag\n"
    )
    assert outline(text) == [(0, "intro"), (1, "under"), (2, "twice"), (2, "twice~2")]


def test_ids_keep_any_script():
    assert outline("# हिन्दी\n# Café au *lait*\n# !!!") == [(1, "हिन्दी"), (1, "café-au-lait"), (1, "section")]


@given(notes)
def test_sections_tile_the_note_and_have_their_own_ids(lines):
    text = "\n".join(["Lead", "", *lines])
    sections = sections_of(text)
    assert "".join(text[section.start : section.own_end] for section in sections) == text
    assert len({section.id for section in sections}) == len(sections)
    for section in (section for section in sections if section.parent):
        assert section.parent.start < section.start < section.end <= section.parent.end


@given(notes, st.sampled_from(["\r\n", "\r"]))
def test_line_endings_do_not_change_the_outline(lines, ending):
    assert outline(ending.join(lines)) == outline("\n".join(lines))


@given(st.lists(st.sampled_from(LINES)))
def test_another_commonmark_parser_finds_the_same_headings(lines):
    text = "\n".join(["Lead", "", *lines, ""])
    levels = [int(token.tag[1]) for token in MarkdownIt().parse(text) if token.type == "heading_open"]
    assert [level for level, _ in outline(text)[1:]] == levels


def test_a_heading_is_its_text_without_markup_and_none_counts_in_a_comment():
    text = "# *Big* `naïve` \\#1 &amp; [more](x) %%draft%%\n%%\n# Hidden\n%%\n`%%`\n# Shown\n"
    assert [section.heading for section in sections_of(text)] == ["Big naïve #1 & more", "Shown"]
