import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.text.section_labels import after_label


@pytest.mark.parametrize(
    "label", ["RESULTS: ", "MAIN OUTCOME MEASURE(S): ", "AREAS COVERED: ", "AIM:", "Material and Methods: "]
)
def test_a_label_is_left_out(label):
    assert after_label(f"Before. {label}Gout fell.", 8) == 8 + len(label)


@pytest.mark.parametrize("sentence", ["COPD: a review.", "Antidote: naloxone.", "HLA-B: a risk.", "RESULTS: "])
def test_anything_else_stays(sentence):
    assert after_label(sentence) == 0


@given(st.text("AIM: a\n", max_size=12))
def test_something_is_always_left(text):
    assert text[after_label(text) :].strip() or not text.strip()
