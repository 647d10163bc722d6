from hypothesis import given
from hypothesis import strategies as st

from hearth_common.text import clip, count_tokens, split_by_tokens

texts = st.text() | st.lists(
    st.sampled_from(["word ", "extraordinarily", ". ", "\n", "\n\n", "   ", "42"])
).map("".join)


@given(texts, st.integers(1, 30))
def test_pieces_join_up_and_keep_to_the_limit(text, limit):
    pieces = list(split_by_tokens(text, limit))
    assert "".join(pieces) == text
    assert all(piece and count_tokens(piece) <= limit for piece in pieces)


def test_a_cut_prefers_a_paragraph_break():
    assert next(split_by_tokens("one two three four\n\nfive six seven", 8)) == "one two three four\n\n"


def test_clip_shows_when_it_left_something_out():
    assert (clip("one\ntwo", 5), clip("one two three", 2)) == ("one two", "one two…")
