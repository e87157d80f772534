from hypothesis import given
from hypothesis import strategies as st

from app.text.memo import Memo


@given(st.lists(st.text("ab", max_size=6)))
def test_a_memo_is_right_and_bounded(texts):
    memo = Memo(str.upper, entries=3, characters=4)
    assert [memo[text] for text in texts] == [text.upper() for text in texts]
    assert len(memo) <= 3 and all(len(text) <= 4 for text in memo)
