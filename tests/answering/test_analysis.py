import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.answering.analysis import QuestionAnalyser
from app.answering.answer_class import answer_class
from app.inference.bundle import Bundle
from app.shipped_files import MODELS_DIR


@pytest.fixture(scope="module")
def analyser(terminology):
    return QuestionAnalyser(Bundle.open(MODELS_DIR / "question-analyser"), terminology)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Which calcium channels does ethosuximide target?", ("entity", "CHEM", "calcium channels")),
        ("which gene is mutated in cystic fibrosis", ("entity", "GENE", "gene")),
        ("WHICH GENE IS MUTATED IN CF?", ("entity", "GENE", "gene")),
        ("Zorbamab is used to treat which disease?", ("entity", "DISO", "disease")),
        ("Which bacterium causes Lyme disease?", ("entity", "LIVB", "bacterium")),
        ("What type of tumour secretes prolactin?", ("entity", "DISO", "tumour")),
        ("A man who has a fever came in. " * 100 + "Which drug?", ("entity", "CHEM", "drug")),
        ("How many exons does the gene have?", ("numeric", None, "exons")),
        ("What is the prevalence of gout?", ("numeric", None, "prevalence")),
        ("What dose of aspirin prevents stroke?", ("numeric", None, "dose")),
        ("What is the half-life of warfarin?", ("numeric", None, "half-life")),
        ("What is amyloid?", ("description", None, None)),
        ("What is the mechanism of action of metformin?", ("description", None, "mechanism of action")),
        ("What does BRCA stand for?", ("abbreviation", None, None)),
        ("Who discovered penicillin?", ("human", "LIVB", None)),
        ("In which country was Zika found?", ("location", "GEOG", "country")),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_expected_answer_types(analyser, question, expected):
    found = analyser.analyse(question)
    assert (found.coarse, found.semantic_group, found.lexical) == expected


def test_the_lexical_type_has_its_concepts(analyser, terminology):
    assert analyser.analyse("Which mutated enzyme is it?").concepts == terminology.lookup("enzymes") != ()


@pytest.mark.parametrize(
    ("lexical", "near", "far"),
    [("drug", "imatinib", "BRCA1"), ("antibody", "zorbatumab", "liver"), ("gene", "ZRB7", "psoriasis")],
)
def test_answers_of_the_lexical_type_are_more_similar_even_when_unknown(analyser, lexical, near, far):
    to_near, to_far, to_nothing = analyser.similarities(lexical, [near, far, "?"])
    assert to_near > to_far
    assert analyser.similarities(None, [near]) == [to_nothing] == [0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[(text, "numeric") for text in ("15%", "about 1 in 5,000", "three", "5mg", "May 2019", "2-fold", "< 0.5")],
        *[(text, "entity") for text in ("5-fluorouracil", "BRCA1", "22q11", "Down Syndrome", "one-carbon pool")],
        ("Uganda", "location"),
        ("Alexander Fleming", "human"),
        ("ZQXW", "abbreviation"),
        ("it stops the cell from making any more protein", "description"),
    ],
)
def test_what_class_an_answer_looks_like(terminology, text, expected):
    assert answer_class(text, terminology) == expected


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    words=st.lists(
        st.sampled_from(["What", "how", "is", "the", "type", "of", "'s", "genes", "bind", "List", "?"])
        | st.text(max_size=4)
    )
)
def test_any_text_gets_probabilities(analyser, words):
    found = analyser.analyse(" ".join(words))
    assert " ".join(found.coarse_probabilities) == "abbreviation description entity human location numeric"
    assert sum(found.coarse_probabilities.values()) == pytest.approx(1)
    assert sum(found.group_probabilities.values()) == pytest.approx(1)
