import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.text.sentences import MAX_SENTENCE_CHARACTERS, asking_part, refers_back, split_sentences
from app.text.words import tidy_span, word_offsets


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mice got E. coli i.v. on day 1.", "All lacked vitamin D.", "Survival fell."],
        ["Levels rose (Fig. 2) vs. Placebo, e.g. IL-6.", "mRNA fell by 2.5 mg.", "p53 did not."],
        ["It was seen by Smith et al. (2020) in S. aureus.", "β-catenin was lost!", "Why?"],
        ["They had chronic Hepatitis B.", "None had cirrhosis.[12]", "12 died."],
        ["The variant c. 35G>A was found in the U.S. Army.", "Candida spp. were absent."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in split_sentences(text)] == sentences


def test_a_wrapped_line_goes_on_but_a_paragraph_or_label_does_not():
    text = "Heading\n\nMice were given\nTNF daily\nRESULTS: All lived.CONCLUSIONS: It is safe."
    expected = ["Heading", "Mice were given\nTNF daily", "RESULTS: All lived.", "CONCLUSIONS: It is safe."]
    assert [text[start:end] for start, end in split_sentences(text)] == expected


@given(st.lists(st.sampled_from(["E. coli", "Fell.", " ", "\n", "\n\n", "🧬", "?", "(", "word " * 90, "x" * 800])))
def test_sentences_hold_all_the_text_once_and_stay_short(pieces):
    text = "".join(pieces)
    sentences = [text[start:end] for start, end in split_sentences(text)]
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(0 < len(each) <= MAX_SENTENCE_CHARACTERS and each == each.strip() for each in sentences)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("It blocks thrombin.", True),
        ("However, this drug is toxic.", True),
        ("This study enrolled 40 adults.", False),
        ("It is known that aspirin works.", False),
        ("Italy reported cases.", False),
    ],
)
def test_sentences_that_need_the_one_before(sentence, expected):
    assert refers_back(sentence) is expected


@pytest.mark.parametrize("report", ["He had a fever and a cough. " * 50, "fever cough " * 150, ""])
def test_a_case_report_is_cut_to_what_it_asks(report):
    assert asking_part(report + "Which drug?") == "Which drug?"


def test_names_and_numbers_are_single_words():
    text = "IL-6, TNF-α and MEF2C-related Crohn's: 2.5"
    words = ["IL-6", ",", "TNF-α", "and", "MEF2C", "-", "related", "Crohn's", ":", "2.5"]
    assert [text[start:end] for start, end in word_offsets(text)] == words


@pytest.mark.parametrize(
    ("cut", "tidied"),
    [("Pembrolizumab (≥2 mg/kg", "Pembrolizumab (≥2 mg/kg)"), ("≥2 mg/kg).", "≥2 mg/kg"), ("(≥2 mg/kg)", "≥2 mg/kg")],
)
def test_a_span_gets_balanced_brackets(cut, tidied):
    text = "Patients got Pembrolizumab (≥2 mg/kg)."
    start, end = tidy_span(text, text.index(cut), text.index(cut) + len(cut))
    assert text[start:end] == tidied


@given(st.text("ab ().,[]", max_size=20), st.integers(0, 20), st.integers(0, 20))
def test_any_tidied_span_is_balanced_and_holds_a_word(text, start, end):
    if span := tidy_span(text, min(start, len(text)), min(end, len(text))):
        quote = text[slice(*span)]
        assert (quote.count("("), quote.count("[")) == (quote.count(")"), quote.count("]"))
        assert quote == quote.strip() and set(quote) & {"a", "b"}


@pytest.mark.parametrize("run", [".", "?!", ")", ".)", "\n", " ", ".[1"])
def test_a_long_run_of_one_mark_splits_in_linear_time(run):
    started = time.process_time()
    split_sentences(f"Contents.{run * 50_000}x")
    assert time.process_time() - started < 1
