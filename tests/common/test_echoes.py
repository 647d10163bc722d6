from hypothesis import given
from hypothesis import strategies as st

from hearth_common.echoes import ERASED, Echoes

WORDS = st.sampled_from(["locker", "swim", "Friday", "Graz", "zq7731", "bees", "my", "is", "keep"])
SENTENCES = st.lists(WORDS, min_size=1, max_size=6).map(lambda words: f"So {' '.join(words)}.")


@given(st.lists(SENTENCES, max_size=6), SENTENCES)
def test_whole_sentences_go_the_others_stay_as_they_were_and_no_echo_is_left(sentences, original):
    echoes = Echoes([f"{original[:-1]} canoe."])
    left = echoes.taken_from("\n".join([*sentences, f"{original[:-1]} canoe."])).split("\n")
    assert left[-1] == ERASED
    assert all(now in (before, ERASED) for now, before in zip(left, sentences, strict=False))
    assert not echoes.are_in("\n".join(left))
