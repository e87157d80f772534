import pytest

from app.synthesis.definitions import spelled_out
from app.synthesis.filters import is_about_one_study, repeats

PASSAGE = "In this study, anakinra and canakinumab lowered IL-1β in gout, with approval in the US in 2001."


@pytest.mark.parametrize(
    ("question", "answer", "fault"),
    [
        ("Which drug lowers IL-1β in gout?", "anakinra", None),
        ("When was anakinra approved in the US?", "2001", None),
        ("Which drug lowers lowers IL-1β?", "anakinra", "loop"),
        ("Which drug for gout is a drug for gout?", "anakinra", "loop"),
        ("Does a drug lower IL-1β?", "anakinra", "malformed"),
        ("Which drug lowers (IL-1β?", "anakinra", "malformed"),
        ("", "anakinra", "malformed"),
        ("What does Anakinra lower?", "anakinra", "answer_leaked"),
        ("Which cytokine is interleukin-1 beta?", "IL-1β", "answer_leaked"),
        ("Which drug lowers IL-1β in this study?", "anakinra", "needs_passage"),
        ("Which drug do the authors give for gout?", "anakinra", "needs_passage"),
        ("Which other drug lowers IL-1β?", "anakinra", "needs_passage"),
        ("Which drug lowered IL-1β more than other drugs?", "anakinra", None),
        ("Which drug lowers IL-1 in gout?", "anakinra", "unsupported_name"),
        ("Which drug lowers IL-1α in gout?", "anakinra", "unsupported_name"),
        ("Which drug works like rituximab?", "anakinra", "unsupported_name"),
        ("What is the best way to go?", "anakinra", "vague"),
    ],
)
def test_each_kind_of_bad_question_is_named(cloze, question, answer, fault):
    assert cloze.screen.fault(question, answer, PASSAGE) == fault


def test_a_plain_draft_in_the_past_tense_is_about_one_study_unless_it_is_history():
    assert is_about_one_study("How many doses of anakinra were given?")
    assert not is_about_one_study("When was anakinra approved in the US?")


def test_a_rewording_is_a_duplicate_and_another_subject_is_not():
    earlier = ["Which gene is mutated in Wilson disease?"]
    assert repeats("In Wilson's disease, what gene is mutated?", earlier)
    assert not repeats("Which gene is mutated in Fabry disease?", earlier)


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("What causes WD?", "ATP7B", "What causes Wilson disease (WD)?"),
        ("What does Ang II bind?", "AT1", "What does angiotensin II (Ang II) bind?"),
        ("What does WD stand for?", "Wilson disease", None),
        ("What causes Wilson disease, or WD?", "ATP7B", None),
        ("What binds WD40 repeats?", "ATP7B", None),
    ],
)
def test_the_passages_abbreviations_are_spelled_out(question, answer, expected):
    assert spelled_out(question, answer, {"WD": "Wilson disease", "Ang II": "angiotensin II"}) == (expected or question)
