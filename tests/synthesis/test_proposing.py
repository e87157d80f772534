import random
from collections import Counter
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.answering.records import Span
from app.corpus.documents import Document
from app.synthesis.mix import Mix
from app.synthesis.records import Proposal
from app.synthesis.sections import Outline
from app.synthesis.tags import END, MIDDLE, NONE, START, coherent_segments

PIECES = [
    "TNF-α",
    "(IL-6",
    "binds",
    "the",
    "receptor)",
    "[",
    "rituximab.",
    "Mice",
    "\n\n",
    "12.5%",
    "🧬",
    "\u200b",
    "of",
]


def proposals(synthesiser, text, pruning="binary"):
    document = Document("d", text)
    sentences = [Span(document, "text", *each) for each in Outline.of(document).sentences]
    return synthesiser.drafter.proposer.propose(sentences, pruning), sentences


@pytest.mark.parametrize(
    ("tags", "expected"),
    [([NONE, START, NONE], (1, 1)), ([NONE, START, END, NONE], (1, 2)), ([START, *[MIDDLE] * 12, END, NONE], (0, 13))],
)
def test_an_unlikely_answer_is_still_decoded_whole_however_long(tags, expected):
    probabilities = np.full((len(tags), 4), 1e-4)
    probabilities[range(len(tags)), tags] = 0.2
    probabilities[:, NONE] = 1 - probabilities[:, 1:].sum(axis=1)
    best = coherent_segments(probabilities)[0]
    assert (best.first, best.last) == expected


@settings(max_examples=40)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join))
def test_no_proposal_crosses_a_sentence_or_leaves_a_bracket_open(cloze, text):
    found, sentences = proposals(cloze, text)
    for span in (proposal.span for proposal in found):
        assert any(each.start <= span.start < span.end <= each.end for each in sentences)
        assert all(span.quote.count(opening) == span.quote.count(closing) for opening, closing in ("()", "[]"))


def test_biomedical_pruning_wants_a_word_that_everyday_english_lacks(cloze):
    text = "Idarucizumab reverses the effect of dabigatran. The trial was run in Canada for 12 months."
    binary, biomedical = (
        {each.span.quote for each in proposals(cloze, text, name)[0]} for name in ("binary", "biomedical")
    )
    assert {"Idarucizumab", "Canada"} <= binary
    assert "Idarucizumab" in biomedical
    assert all("darucizumab" in answer or "dabigatran" in answer for answer in biomedical)


def test_proposals_are_drawn_in_the_mix_and_best_first():
    ranked = [Proposal(None, name, -rank) for rank in range(900) for name in ("gene", "numeric", "unasked")]
    drawn = list(islice(Mix({"gene": 0.8, "numeric": 0.2}, random.Random(0)).draw(ranked), 1000))
    counts = Counter(each.answer_class for each in drawn)
    assert counts == pytest.approx({"gene": 800, "numeric": 200}, abs=40)
    assert [each.score for each in drawn if each.answer_class == "gene"] == [-rank for rank in range(counts["gene"])]
