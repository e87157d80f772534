"""The metrics for lists, yes/no questions, summaries and retrieval, by worked example and reference."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from app.evaluation.bioasq import Snippet
from app.evaluation.datasets import read_labelled
from app.evaluation.metrics import bootstrap, list_scores, yes_no_macro_f1
from app.evaluation.retrieval import document_scores, snippet_scores
from app.evaluation.rouge import rouge_2, rouge_su4

VERDICTS = st.sampled_from(["yes", "no"])
SNIPPETS = st.lists(
    st.builds(
        lambda pmid, start, size: Snippet(pmid, "abstract", start, start + size),
        st.sampled_from("12"),
        st.integers(0, 60),
        st.integers(0, 20),
    ),
    min_size=1,
    max_size=10,
)


def test_a_second_synonym_in_a_list_is_a_mistake():
    scores = list_scores(["TNF", "tnf-alpha", "il-6", "IL-1"], [["TNF", "TNF-alpha"], ["IL-6"], ["IL-17"]])
    assert list(scores.values()) == pytest.approx([2 / 4, 2 / 3, 4 / 7])
    assert list_scores([], [["a"]])["list_f1"] == 0


@given(st.lists(st.tuples(VERDICTS, VERDICTS), min_size=1))
def test_macro_f1_agrees_with_scikit_learn(pairs):
    gold, said = zip(*pairs, strict=True)
    expected = f1_score(gold, said, labels=["yes", "no"], average="macro", zero_division=0)
    assert yes_no_macro_f1(gold, said).mean == pytest.approx(expected)


def test_no_verdict_counts_as_the_wrong_one():
    assert yes_no_macro_f1(["yes", "no", "no"], ["yes", "no", ""]).mean == pytest.approx(2 / 3)


def test_rouge_pools_matches_over_references():
    scores = rouge_2("Aspirin inhibits COX-1.", ["aspirin inhibits cox 2", "It inhibits COX"])
    assert list(scores.values()) == pytest.approx([3 / 6, 3 / 5, 6 / 11])
    assert rouge_2("", ["a b"])["rouge2_f1"] == 0


def test_su4_skips_four_words_at_most():
    assert rouge_su4("a z", ["a 1 2 3 4 z"])["rouge_su4_precision"] == 1
    assert rouge_su4("a z", ["a 1 2 3 4 5 z"])["rouge_su4_precision"] == pytest.approx(2 / 3)


def test_average_precision_divides_by_ten_at_most():
    assert document_scores(["1", "9", "2"], ["1", "2", "3"])["documents_map"] == pytest.approx((1 + 2 / 3) / 3)
    many = list(map(str, range(30)))
    scores = document_scores(many, many)
    assert (scores["documents_map"], scores["documents_recall"]) == pytest.approx((1, 1 / 3))


@given(SNIPPETS, SNIPPETS)
def test_snippets_are_scored_as_sets_of_characters(found, gold):
    ours, theirs = ({(s.pmid, at) for s in each for at in range(s.start, s.end + 1)} for each in (found, gold))
    scores = snippet_scores(found, gold)
    assert scores["snippets_precision"] == pytest.approx(len(ours & theirs) / len(ours))
    assert scores["snippets_recall"] == pytest.approx(len(ours & theirs) / len(theirs))


def test_a_title_shares_nothing_with_an_abstract():
    found = [Snippet("1", "abstract", 0, 9), Snippet("2", "abstract", 0, 9), Snippet("1", "title", 0, 9)]
    scores = snippet_scores(found, [Snippet("1", "abstract", 0, 19)])
    assert (scores["snippets_precision"], scores["snippets_map"]) == pytest.approx((1 / 3, 1 + 1 / 3))


def test_many_distinct_scores_keep_their_interval():
    estimate = bootstrap([number / 5000 for number in range(5000)])
    assert (estimate.low, estimate.high) == pytest.approx((0.492, 0.508), abs=0.001)


def test_pubmedqa_is_read_without_its_conclusion(tmp_path):
    record = {"QUESTION": "Does it?", "CONTEXTS": ["One.", "Two."], "LONG_ANSWER": "It does."}
    content = {"11": record | {"final_decision": "yes"}, "12": record | {"final_decision": "maybe"}}
    (tmp_path / "pqa.json").write_text(json.dumps(content))
    sure, unsure = read_labelled(tmp_path / "pqa.json")
    assert (sure.kind, sure.synonyms, sure.passages[0].text, unsure.answers) == ("yesno", ("yes",), "One. Two.", ())
