import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.text.terms import search_terms


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("IL6", "IL-6"),
        ("IL‑6", "il-6"),
        ("IFN-γ", "IFN-gamma"),
        ("IFNγ", "IFNgamma"),
        ("NF-κB", "NF-kappaB"),
        ("TGF-β1", "TGFbeta1"),
        ("Crohn’s", "Crohn"),
        ("Sjögren", "Sjogren"),
        ("Ca²⁺", "Ca2+"),
        ("SNPs", "SNP"),
        ("inhibitors", "Inhibitor"),
        ("ﬁbrosis", "fibrosis"),
        ("vitamin a", "Vitamin A"),
        ("A drug works. A dose helps.", "drug works dose helps"),
        ("WHAT IS THE TARGET OF IMATINIB?", "What is the target of imatinib?"),
    ],
)
def test_spellings_of_one_thing_give_the_same_terms(one, other):
    assert search_terms(one) == search_terms(other) != []


@pytest.mark.parametrize(("one", "other"), [("AIDS", "aid"), ("SARS", "SAR"), ("2.5", "25"), ("ALL", "all")])
def test_different_things_share_no_term(one, other):
    assert search_terms(one)
    assert not set(search_terms(one)) & set(search_terms(other))


def test_a_prefix_may_be_hyphenated_or_joined():
    assert set(search_terms("noncoding overexpression")) <= set(search_terms("non-coding over-expressed"))


def test_words_that_contain_a_greek_name_stay_whole():
    assert search_terms("betamethasone alphabet") == ["betamethason", "alphabet"]


def test_stop_words_and_punctuation_give_nothing():
    assert search_terms("what is the ??? of + --") == []


def test_a_huge_word_gives_bounded_terms():
    assert all(len(term) <= 100 for term in search_terms("ACGT" * 50_000 + " " + "-" * 50_000 + " " + "1" * 50_000))


@given(st.text(st.characters() | st.sampled_from("aA1 -+.β'")))
def test_any_text_gives_terms_that_survive_joining_with_spaces(text):
    terms = search_terms(text)
    assert " ".join(terms).encode().decode().split() == terms
