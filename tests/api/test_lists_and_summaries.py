"""List and summary answers, through the API and with the default models. The passages are model-written."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.answering.listing.choosing import cut
from app.answering.listing.enumerations import pieces_of
from app.answering.records import Answer, Candidate, Span
from app.corpus.documents import Document

TUBERCULOSIS = [
    "First-line drugs for tuberculosis are isoniazid (INH), rifampicin, pyrazinamide and ethambutol.",
    "🧬 Tuberculosis is treated with INH and rifampicin for six months.",
    "Ribosomes make proteins.",
]
GOUT = [
    "BACKGROUND: Gout is an inflammatory arthritis caused by deposits of urate crystals in joints.",
    "Gout is an inflammatory arthritis that is caused by urate crystal deposits in the joints.",
    "Allopurinol is used against gout. It lowers serum urate by inhibiting xanthine oxidase.",
    "Ribosomes make proteins from amino acids in every cell.",
    "Attacks of gout most often affect the big toe and last about a week.",
]


def ask(client, question, texts, **body):
    response = client.post("/answer", json={"question": question, "passages": [{"text": t} for t in texts], **body})
    assert response.status_code == 200, response.text
    result = response.json()
    for evidence in (each for answer in result["answers"] for each in answer["evidence"]):
        assert texts[int(evidence["document_id"])][evidence["start"] : evidence["end"]] == evidence["quote"]
    return result


def test_an_enumeration_is_split_and_its_variants_merged(demo_client):
    result = ask(demo_client, "List the first-line drugs for tuberculosis.", TUBERCULOSIS, top_k=1)
    names = [{answer["text"], *answer["variants"]} for answer in result["answers"]]
    assert result["type"] == "list" and result["calibrated"] and len(names) == 4
    for wanted in ({"isoniazid", "INH"}, {"rifampicin"}, {"pyrazinamide"}, {"ethambutol"}):
        assert any(wanted <= own for own in names)
    rifampicin = next(answer for answer in result["answers"] if answer["text"] == "rifampicin")
    assert {each["document_id"] for each in rifampicin["evidence"]} == {"0", "1"}


@pytest.mark.parametrize("opening", ["\n", "\r\n", "\n  "])
def test_a_list_may_have_an_item_a_line(demo_client, opening):
    items = ["nausea", "skin rash", "headache", "dry mouth"]
    text = opening.join(["Side effects of zorafenib:", *items])
    answers = ask(demo_client, "List the side effects of zorafenib.", [text])["answers"]
    assert {answer["text"] for answer in answers} == set(items)


def test_the_question_can_set_the_number_of_items(demo_client):
    assert len(ask(demo_client, "Name two first-line drugs for tuberculosis.", TUBERCULOSIS)["answers"]) == 2


def test_a_list_keeps_its_cut_when_the_threshold_is_zero(demo_client):
    question = "List the first-line drugs for tuberculosis."
    assert (
        ask(demo_client, question, TUBERCULOSIS, min_score=0)["answers"]
        == (ask(demo_client, question, TUBERCULOSIS)["answers"])
    )


@pytest.mark.parametrize("question", ["List the first-line drugs for epilepsy.", "What is ferroptosis?"])
@pytest.mark.parametrize("texts", [TUBERCULOSIS, ["???"], []])
def test_text_on_another_subject_gives_no_list_or_summary(demo_client, question, texts):
    assert ask(demo_client, question, texts)["answers"] == []


@pytest.mark.parametrize(
    "question, count",
    [
        ("Which three drugs are used?", 3),
        ("What are the 4 types?", 4),
        ("List at least 1 drug.", 2),
        ("List nine drugs.", 4),
        ("Tell me three drugs.", 3),
        ("top 3 drugs", 3),
        ("Which 5-HT receptors are blocked?", 2),
        ("Which drugs treat type 1 diabetes?", 2),
        ("List 3 year outcomes.", 2),
    ],
)
def test_only_a_number_of_items_counts_as_one(question, count):
    span = Span(Document("1", "x"), "text", 0, 1)
    items = [Answer("x", score, (Candidate(span, span, 0.0),)) for score in (0.9, 0.8, 0.12, 0.1, 0.01)]
    assert len(cut(items, question)) == count


@pytest.mark.parametrize(
    "sentence, items",
    [
        ("fever, rash, and joint pain.", ["fever", "rash", "joint pain"]),
        ("1,25-dihydroxyvitamin D as well as poly(A) polymerase", ["1,25-dihydroxyvitamin D", "poly(A) polymerase"]),
        ("Signs: (1) ataxia; (2) the tremor", ["Signs", "ataxia", "tremor"]),
        ("genes such as WAS and/or BTK (n = 3)", ["genes", "WAS", "BTK", "n = 3"]),
    ],
)
def test_pieces_of_an_enumeration(sentence, items):
    assert [sentence[piece.start : piece.end] for piece in pieces_of(sentence) if piece.end - piece.start > 1] == items


@pytest.mark.parametrize("width", range(30, 81, 5))
def test_wrapping_prose_cuts_no_item(width):
    sentence = (
        "The drugs first used to treat tuberculosis of the lung are isoniazid, rifampicin, pyrazinamide, para "
        "aminosalicylic acid and ethambutol hydrochloride, which are given with vitamin B6 supplements."
    )
    assert pieces_of(textwrap.fill(sentence, width)) == pieces_of(sentence)


@pytest.mark.parametrize(
    "items",
    [
        ["isoniazid", "rifampicin", "ethambutol"],
        ["lung cancer", "cancer of the head", "gout", "chronic myeloid leukaemia"],
        ["chronic myeloid leukaemia", "acute lymphoblastic leukaemia", "gastrointestinal stromal tumour"],
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_lines_of_items_are_not_taken_for_narrow_prose(items, line_end):
    sentence = line_end.join(["Uses:", *items])
    assert [sentence[piece.start : piece.end] for piece in pieces_of(sentence)] == ["Uses", *items]


def test_a_summary_is_quoted_relevant_and_not_redundant(demo_client):
    result = ask(demo_client, "What is gout?", GOUT)
    (summary,) = result["answers"]
    quotes = [each["quote"] for each in summary["evidence"]]
    assert result["type"] == "summary" and summary["text"] == " ".join(quotes) and 2 <= len(quotes) <= 5
    assert quotes[0].startswith("Gout is an inflammatory arthritis")
    assert summary["text"].count("inflammatory arthritis") == 1 and "Ribosomes" not in summary["text"]


def test_a_sentence_that_points_back_is_never_quoted_alone(demo_client):
    (summary,) = ask(demo_client, "How is serum urate lowered?", GOUT, type="summary", min_score=0)["answers"]
    assert GOUT[2] in summary["text"]


FRAGMENTS = ["Gout", "urate", "and", "It", ",", ".", "(", ")", "/", "the", "RESULTS:", "🧬", "\n\n", "1)", "such as"]


@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map(" ".join), max_size=3))
def test_any_text_gives_exact_quotes(demo_client, texts):
    for kind in ("list", "summary"):
        answers = ask(demo_client, "What are the causes of gout?", texts, type=kind, min_score=0)["answers"]
        assert all(answer["evidence"] and 0 <= answer["score"] <= 1 for answer in answers)
