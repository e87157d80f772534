import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.text.abbreviations import find_abbreviations


@pytest.mark.parametrize(
    ("text", "short", "long"),
    [
        ("We studied chronic myeloid leukemia (CML) in adults.", "CML", "chronic myeloid leukemia"),
        ("In CML (chronic myeloid leukemia), imatinib works.", "CML", "chronic myeloid leukemia"),
        ("Loss of thyroid transcription factor 1 (TTF1) is rare.", "TTF1", "thyroid transcription factor 1"),
        ("🧬 Tumor necrosis factor alpha (TNF-α) fell.", "TNF-α", "Tumor necrosis factor alpha"),
        ("The hazard ratio [HR] was low.", "HR", "hazard ratio"),
        ("Mice lacking phospholamban (PLN; n = 4) lived.", "PLN", "phospholamban"),
        ("Two poly(A) polymerases (PAPs) exist.", "PAPs", "poly(A) polymerases"),
    ],
)
def test_finds_definitions_in_both_orders(text, short, long):
    (found,) = find_abbreviations(text)
    assert (found.short, found.long) == (short, long)
    assert {text[found.start : found.end].split(" (")[0].split(" [")[0]} <= {short, long}
    assert text[found.end - 1] in ")]"


@pytest.mark.parametrize(
    "text",
    [
        "Survival rose (P < 0.01).",
        "We gave imatinib (Gleevec).",
        "It was shown (Fig 2).",
        "Cells died. (CD) too",
        " (AB)",
    ],
)
def test_other_brackets_define_nothing(text):
    assert find_abbreviations(text) == []


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(["alpha", "beta", "İl", "AB", "(AB)", "(alpha beta)", "(", ")", ".", "\n", "(, )"])))
def test_both_forms_lie_within_the_offsets(words):
    text = " ".join(words)
    for found in find_abbreviations(text):
        assert found.short in text[found.start : found.end]
        assert found.long in text[found.start : found.end]
