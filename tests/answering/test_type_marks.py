import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.answering.analysis import ExpectedAnswerType
from app.answering.type_marks import MARKER_WORDS, find_entities, marked_by_own_typing

PERSON = ExpectedAnswerType("human", None, None)
QUESTION = "Who taught Marie Curie?"
TEXTS = ["Marie Curie met Gabriel Lippmann in Paris.", "Then Lippmann wrote to Henri Becquerel."]


@pytest.mark.parametrize(
    ("scheme", "most", "other"),
    [
        ("single", "max_entity_left", "entity_left"),
        ("different", "max_entity_left", "entity_hum"),
        ("max-different", "max_entity_hum", "entity_hum"),
    ],
)
def test_each_scheme_marks_the_most_frequent_entity_and_spares_the_questions(scheme, most, other, terminology):
    question, texts = marked_by_own_typing(scheme, QUESTION, TEXTS, PERSON, terminology)
    assert question == f"{QUESTION} {most} {other}"
    assert texts == [f"Marie Curie met {most} in Paris.", f"Then {most} wrote to {other} ."]
    assert {most, other} <= set(MARKER_WORDS)


def test_a_question_that_asks_for_no_entity_is_left_alone(terminology):
    expected = ExpectedAnswerType("description", None, None)
    assert marked_by_own_typing("single", "Why?", TEXTS, expected, terminology) == ("Why?", TEXTS)


@pytest.mark.parametrize(
    ("kind", "group", "found"),
    [
        ("date", None, ["May 5, 1998"]),
        ("num", None, ["1,200", "two"]),
        ("loc", None, ["France"]),
        ("enty", "DISO", ["asthma"]),
        ("enty", None, []),
    ],
)
def test_entities_are_typed_by_form_and_terminology(kind, group, found, terminology):
    text = "By May 5, 1998, France had 1,200 with asthma and high IL-6 at two sites."
    assert [text[start:end] for start, end in find_entities(text, kind, group, terminology)] == found


@given(st.text("aAbB 1920,.-\nβ", max_size=40), st.sampled_from(["date", "num", "hum", "loc", "enty"]))
def test_entities_never_overlap(terminology, text, kind):
    edges = [edge for place in find_entities(text, kind, "CHEM", terminology) for edge in place]
    assert edges == sorted(edges)
