import random
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.answering.analysis import ExpectedAnswerType
from app.answering.excerpts import sentences_of
from app.answering.selection import Selector, rank_sentences
from app.corpus.documents import Document
from app.inference.catalogue import find_bundle
from app.settings import Settings

ENTITY = ExpectedAnswerType("entity", None, None)
NUMBER = ExpectedAnswerType("numeric", None, None)
DRUG = ExpectedAnswerType("entity", "CHEM", "drug")

_SUBJECTS = ["The drug", "Dabigatran", "Treatment", "Bleeding", "Renal clearance", "The second cohort", "Warfarin"]
_VERBS = ["was recorded in", "did not differ between", "was compared across", "remained stable in"]
_OBJECTS = ["older patients", "the two centres", "all treatment arms", "women with atrial fibrillation"]


def filler(sentences):
    generator = random.Random(0)
    parts = (_SUBJECTS, _VERBS, _OBJECTS)
    return [f"{' '.join(map(generator.choice, parts))} in week {week % 52 + 1}." for week in range(sentences)]


def passages(*texts):
    return sentences_of([Document(str(at), text) for at, text in enumerate(texts)])


def quotes(ranked):
    return [sentence.span.quote for sentence in ranked]


@pytest.fixture(scope="module")
def cheap(terminology):
    return Selector(find_bundle("feature-selector"), Settings(), terminology)


@pytest.fixture(scope="module", params=["feature-selector", "cross-encoder-selector"])
def selector(request, terminology):
    return Selector(find_bundle(request.param), Settings(), terminology)


def test_bm25_scores_a_match_above_zero_among_two_sentences():
    first, second = rank_sentences("warfarin", passages("statin myopathy", "warfarin bleeding"))
    assert first.span.quote == "warfarin bleeding"
    assert first.score > second.score == 0


def test_a_pronoun_is_ranked_by_what_it_refers_to(selector):
    sentences = passages(
        "Psoriasis is common. Several targets have been proposed. Trials are under way.",
        "Costs vary by country. Tildrakizumab is a monoclonal antibody. It targets IL-23. Injections are quarterly.",
        "Secukinumab is given monthly. It targets IL-17A.",
    )
    assert quotes(selector.rank("What does tildrakizumab target?", ENTITY, sentences))[0] == "It targets IL-23."


@pytest.mark.parametrize("place", [0, 1700, 3000])
def test_the_one_relevant_sentence_of_a_long_paper_is_found(selector, place):
    answer, text = "The effect of dabigatran was reversed with idarucizumab.", filler(3000)
    text.insert(place, answer)
    ranked = selector.rank("Which drug reverses dabigatran?", DRUG, passages(" ".join(text)))
    assert quotes(ranked)[0] == answer
    assert len(ranked) == 3001


@pytest.mark.parametrize(
    ("question", "expected", "texts"),
    [
        (
            "What is the prevalence of narcolepsy?",
            NUMBER,
            ["The prevalence of narcolepsy is debated.", "The prevalence of narcolepsy is 0.05%."],
        ),
        (
            "Which drug treats narcolepsy?",
            DRUG,
            ["Narcolepsy is treated with difficulty.", "Narcolepsy is treated with modafinil."],
        ),
    ],
)
def test_something_of_the_expected_type_breaks_a_tie(selector, question, expected, texts):
    assert quotes(selector.rank(question, expected, passages(*texts)))[0] == texts[1]


def test_the_expected_type_itself_moves_the_score(cheap):
    sentences = passages("Narcolepsy is studied widely.", "Narcolepsy affects 47 in 100,000.")
    as_number, as_drug = (
        {each.span.quote: each.score for each in cheap.rank("Narcolepsy?", expected, sentences)}
        for expected in (NUMBER, DRUG)
    )
    with_number, without = sentences[1].text, sentences[0].text
    assert as_number[with_number] / as_number[without] > as_drug[with_number] / as_drug[without]


def test_a_term_that_other_passages_share_counts(cheap):
    names = ["Zorbex", "Quilnor", "Vantrel", "Vantrel", "Vantrel"]
    sentences = passages(*(f"{name} binds the kinase." for name in names))
    assert quotes(cheap.rank("What binds the kinase?", ENTITY, sentences))[0] == "Vantrel binds the kinase."


_TEXT = st.one_of(st.text(max_size=40), st.sampled_from(["???", "\u200b", "the of", "IL-6 rose. It fell.", "x" * 900]))


@settings(max_examples=40)
@given(question=_TEXT, texts=st.lists(_TEXT, max_size=5))
def test_any_text_gives_every_sentence_once_and_in_order_of_score(selector, question, texts):
    sentences = passages(*texts)
    ranked = selector.rank(question, DRUG, sentences)
    assert sorted((each.document_rank, each.position) for each in ranked) == [
        (each.document_rank, each.position) for each in sentences
    ]
    scores = [each.score for each in ranked]
    assert scores == sorted(scores, reverse=True)
    assert all(0 <= score <= 1 for score in scores)


def test_time_grows_with_the_text_and_no_faster(cheap):
    def seconds(size):
        sentences, times = passages(*filler(size)), []
        for _ in range(3):
            started = time.thread_time()
            cheap.rank("Which drug reverses dabigatran?", DRUG, sentences)
            times.append(time.thread_time() - started)
        return min(times)

    assert seconds(10_000) < 30 * seconds(1000)
