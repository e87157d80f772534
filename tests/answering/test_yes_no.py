"""The shipped judge, on model-written texts that differ from the benchmark's."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.answering.records import Query
from app.corpus.documents import Document

HELPS = "Tranexamic acid significantly reduced blood loss after hip surgery."
FAILS = "In a second trial, tranexamic acid did not reduce blood loss."
ASKED = "Does tranexamic acid reduce blood loss?"


@pytest.fixture(scope="module")
def ask(demo_service):
    def ask(question, *texts, min_score=None):
        passages = [Document(str(number), text) for number, text in enumerate(texts)]
        return demo_service.answer(Query(question, passages, min_score=min_score, kind="yesno")).answers

    return ask


@pytest.mark.parametrize(
    ("question", "text", "expected"),
    [
        (ASKED, HELPS, "yes"),
        ("Did allopurinol reduce gout flares?", "Allopurinol reduced gout flares.", "yes"),
        ("does tranexamic acid reduce blood loss", HELPS, "yes"),
        ("Does tranexamic acid increase blood loss?", HELPS, "no"),
        ("Does ginkgo improve memory?", "Ginkgo did not improve memory in older adults.", "no"),
        ("Does ginkgo improve memory?", "Memory scores did not differ significantly between ginkgo and placebo.", "no"),
        ("Does niacin lower mortality?", "Niacin raised HDL cholesterol but had no effect on mortality.", "no"),
        ("Does niacin raise HDL cholesterol?", "Niacin raised HDL cholesterol but had no effect on mortality.", "yes"),
        ("Is leptin decreased in obesity?", "Serum leptin is elevated in people with obesity.", "no"),
        ("Is naloxone an opioid agonist?", "Naloxone is a competitive opioid antagonist.", "no"),
        ("Is surgery better than casting?", "Surgery gave better function than casting.", "yes"),
        ("Is casting better than surgery?", "Surgery gave better function than casting.", "no"),
    ],
)
def test_negation_null_findings_and_directions_are_read(ask, question, text, expected):
    (answer,) = ask(question, text)
    assert (answer.text, answer.evidence[0].stance, answer.evidence[0].span.quote) == (expected, "supports", text)
    assert 0.5 < answer.score < 1


def test_conflicting_studies_show_on_both_sides_and_lower_the_score(ask):
    (answer,) = ask(ASKED, HELPS, FAILS)
    agreeing, disagreeing = (HELPS, FAILS) if answer.text == "yes" else (FAILS, HELPS)
    assert [(each.span.quote, each.stance) for each in answer.evidence] == [
        (agreeing, "supports"),
        (disagreeing, "opposes"),
    ]
    assert answer.score < ask(ASKED, agreeing)[0].score - 0.1


def test_a_sentence_that_only_follows_a_finding_is_not_evidence(ask):
    (answer,) = ask(ASKED, f"{HELPS} This study was funded by a charity.")
    assert [each.span.quote for each in answer.evidence] == [HELPS]


def test_a_finding_is_read_with_the_sentence_that_names_its_subject(ask):
    text = "Patients were given tranexamic acid. It significantly reduced blood loss."
    (evidence,) = ask(ASKED, text)[0].evidence
    assert (evidence.span.quote, evidence.context.quote) == ("It significantly reduced blood loss.", text)


def test_aims_and_methods_are_not_evidence(ask):
    aim = "We aimed to determine whether tranexamic acid reduces blood loss. We randomised 120 patients. "
    (answer,) = ask(ASKED, aim + FAILS)
    assert (answer.text, [each.span.quote for each in answer.evidence]) == ("no", [FAILS])


@pytest.mark.parametrize(
    "text",
    [
        "Ribosomes are made in the nucleolus.",
        "Desmopressin significantly reduced blood loss after hip surgery.",
        "Tranexamic acid was given intravenously before the incision.",
        "This trial will test whether tranexamic acid reduces blood loss.",
    ],
)
def test_text_that_does_not_address_the_question_gives_only_a_requested_guess(ask, text):
    assert ask(ASKED, text) == []
    (guess,) = ask(ASKED, text, min_score=0)
    assert guess.score < 0.5


def test_a_repeated_sentence_is_cited_each_time_and_counted_once(ask):
    (once,), (twice,) = ask(ASKED, HELPS, FAILS), ask(ASKED, HELPS, FAILS, FAILS)
    assert (twice.text, twice.score, len(twice.evidence)) == (once.text, pytest.approx(once.score, abs=0.06), 3)


def test_a_finding_is_found_after_a_long_question_or_at_the_end_of_a_long_text(ask):
    assert ask("A woman of 70 had her hip replaced. " * 40 + ASKED, HELPS)[0].text == "yes"
    assert ask(ASKED, "The ward has twenty beds. " * 500 + FAILS)[0].text == "no"


@pytest.mark.parametrize("texts", [(), ("",), ("\u200b",)])
def test_nothing_to_read_gives_no_answer(ask, texts):
    assert ask(ASKED, *texts) == []


@settings(max_examples=15)
@given(st.text(min_size=1, max_size=30), st.text(max_size=60))
def test_any_text_gives_a_probability_and_real_quotes(ask, question, text):
    (answer,) = ask(question, text, HELPS, min_score=0)
    assert answer.text in ("yes", "no") and 0 <= answer.score <= 1
    assert answer.evidence and all(each.span.quote in text + HELPS and each.stance for each in answer.evidence)
