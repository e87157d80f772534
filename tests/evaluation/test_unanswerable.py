import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.corpus.documents import Document
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.unanswerable import swap_entities, swap_snippets


def question(id, text, snippet, answer):
    return LabelledQuestion(id, text, "factoid", (Document("1", snippet),), ((answer,),))


APIXABAN = question("a", "Which enzyme does apixaban inhibit?", "Apixaban inhibits factor Xa.", "factor Xa")
IMATINIB = question("i", "Which enzyme does imatinib inhibit?", "Imatinib inhibits ABL, unlike apixaban.", "ABL")
FIBROSIS = question("f", "What is mutated in cystic fibrosis (CF)?", "Cystic fibrosis follows CFTR loss.", "CFTR")
MARFAN = question("m", "What causes Marfan syndrome?", "FBN1 defects cause Marfan syndrome.", "FBN1")


def test_snippets_come_from_the_nearest_question_that_lacks_the_answer():
    repeat = question("r", "which enzyme does Apixaban inhibit", "It inhibits FXa.", "FXa")
    giveaway = question("g", "Which enzyme does apixaban not inhibit?", "Only Factor XA, not thrombin.", "thrombin")
    swapped = swap_snippets([APIXABAN, MARFAN, repeat, giveaway, IMATINIB])[0]
    assert (swapped.text, swapped.passages) == (APIXABAN.text, IMATINIB.passages)
    assert (swapped.unanswerable, swapped.answers) == (True, ())


def test_a_question_with_no_partner_is_left_out(terminology):
    assert swap_snippets([]) == swap_snippets([APIXABAN]) == swap_entities([APIXABAN, MARFAN], terminology) == []


def test_an_entity_is_swapped_within_its_group_for_one_that_the_snippets_lack(terminology):
    swapped = swap_entities([APIXABAN, IMATINIB, FIBROSIS, MARFAN], terminology)
    assert {each.id: each.text for each in swapped} == {
        "a/entity": "Which enzyme does imatinib inhibit?",
        "f/entity": "What is mutated in Marfan syndrome?",
        "m/entity": "What causes cystic fibrosis?",
    }
    assert (swapped[0].passages, swapped[0].unanswerable) == (APIXABAN.passages, True)


@pytest.mark.parametrize(
    "text", ["What are apixaban and edoxaban?", "What does Eliqu (apixaban) do?", "Which vaccine?"]
)
def test_a_swap_that_would_keep_the_answer_is_not_made(terminology, text):
    kept = question("k", text, "Apixaban and edoxaban are anticoagulants, not a vaccine.", "anticoagulants")
    assert "k/entity" not in [each.id for each in swap_entities([kept, IMATINIB], terminology)]


@given(st.integers())
def test_swaps_repeat_with_their_seed_and_change_the_question(terminology, seed):
    drugs = ["apixaban", "imatinib", "metformin", "naloxone"]
    questions = [question(drug, f"What is {drug} for?", f"{drug} treats it.", "it") for drug in drugs]
    swapped = swap_entities(questions, terminology, seed)
    assert swapped == swap_entities(questions, terminology, seed)
    assert all(new.text != old.text for new, old in zip(swapped, questions, strict=True))
