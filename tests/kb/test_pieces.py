import pytest
from hypothesis import given
from hypothesis import strategies as st

from hearth_common.text import count_tokens
from hearth_kb.markdown.note import Note
from hearth_kb.refine.pieces import RejectedError, accepted, cut

PIECE = "# Setup\r\nRun `make`, see [[Tools#Make|this]] and https://x.example/a. #work ^id\r\n"
PIECE += "```\r\nx = 1\r\n```\r\n%% aside %%\r\n\r\n"
GOOD = "# Setup\n\nFirst run `make`. [[Tools#Make|More]]: <https://x.example/a> #work ^id\n\n```\nx = 1\n```"
LONG = " ".join(f"word{number}" for number in range(80))


@pytest.mark.parametrize(
    "reply",
    [
        GOOD,
        f"**Rewritten text:**\n\n{GOOD}",
        f"<think>Hm.</think>{GOOD}",
        f"Here is the note:\n\n````markdown\n{GOOD}\n````",
        f"---\na: 1\n---\n{GOOD}",
    ],
)
def test_a_good_rewrite_is_unwrapped_and_keeps_comments_and_line_ends(reply):
    assert accepted(PIECE, reply, "Polish", {"setup"}) == f"{GOOD}\n\n%% aside %%\n\n".replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("x = 1", "x = 2"),
        ("`make`", "it"),
        ("#Make|", "|"),
        ("/a>", ">"),
        ("^id", ""),
        ("# Setup", "# Start"),
    ],
)
def test_a_rewrite_that_loses_code_a_link_a_tag_or_an_anchor_is_rejected(old, new):
    with pytest.raises(RejectedError, match="left out or changed"):
        accepted(PIECE, GOOD.replace(old, new), "Polish", {"setup"})


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "<think>Never done",
        LONG[:100],
        "Other things. " * 60,
        f"I'm sorry, no. {LONG}",
        f"{LONG}\n```\nx",
        f"{LONG}\n%%\nx",
    ],
)
def test_an_empty_gutted_or_unfinished_rewrite_is_rejected(reply):
    with pytest.raises(RejectedError):
        accepted(LONG, reply, "Polish", set())


def test_markup_that_was_dropped_from_words_that_stayed_is_put_back():
    mended = accepted("ask [[Hart Ltd]] to run `make` #home", "Ask hart ltd to run make.", "Polish", set())
    assert mended == "Ask [[Hart Ltd]] to run `make`.\n\n#home"
    assert accepted("ask [[Hart Ltd]]", "Ask [[hart ltd]].", "Polish", set()) == "Ask [[Hart Ltd]]."


def test_a_much_shorter_rewrite_is_taken_if_that_was_asked_for():
    assert accepted(LONG, LONG[:100], "Shorten it", set()) == LONG[:100]


@given(
    st.lists(
        st.sampled_from(["# H", "", "Some words here. " * 9, "```\n# a\n\nb\n```", "- item", "%%\n\nc\n%%"]),
        max_size=40,
    )
)
def test_pieces_join_up_to_the_body_fit_the_window_and_split_no_code(lines):
    body = "\n".join(lines)
    pieces = cut(Note("N.md", f"---\na: 1\n---\n{body}", ""), window=100)
    assert "".join(pieces) == body
    assert all(count_tokens(piece) <= 35 for piece in pieces)
    assert all(piece.count("```") % 2 == piece.count("%%") % 2 == 0 for piece in pieces)
