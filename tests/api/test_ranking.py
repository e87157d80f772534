"""Merging, reranking and confidence, through the API and with the default models."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.answering.excerpts import sentences_of
from app.answering.pipeline import Answerer
from app.answering.reranking.offered import Offer, is_placed, place_offers
from app.corpus.documents import Document
from app.settings import Settings

QUESTION = "Which cytokine does siltuximab bind?"
TEXTS = [
    "Siltuximab binds interleukin-6 (IL-6) in the blood.",
    "IL6 is the target of siltuximab.",
    "Unlike siltuximab, tocilizumab binds IL-6R.",
]
REQUEST = {"question": QUESTION, "passages": [{"id": f"p{at}", "text": text} for at, text in enumerate(TEXTS)]}


def post(client, path, **body):
    response = client.post(path, json={**REQUEST, **body})
    assert response.status_code == 200, response.text
    return response.json()


def test_variants_merge_into_one_answer_and_relatives_do_not(demo_client):
    result = post(demo_client, "/answer", min_score=0, top_k=30)
    best, *others = result["answers"]
    names = {best["text"], *best["variants"]}
    assert {"interleukin-6", "IL6"} <= names and "IL-6R" not in names
    assert {each["document_id"] for each in best["evidence"]} >= {"p0", "p1"}
    assert names.isdisjoint(each["text"] for each in others)
    assert result["calibrated"] and result["expected_answer_type"]["lexical"] == "cytokine"
    scores = [each["score"] for each in result["answers"]]
    assert scores == sorted(scores, reverse=True) and sum(scores) < 1.2


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("Which kinase does ibrutinib inhibit?", "Imatinib inhibits the BCR-ABL tyrosine kinase."),
        ("What is the target of rituximab?", "Infliximab is a chimeric monoclonal antibody that neutralises TNF-α."),
        ("Which gene is mutated in Marfan syndrome?", "Cystic fibrosis is caused by mutations in the CFTR gene."),
        ("Which disease do HTT mutations cause?", "Mutations in FBN1 cause Marfan syndrome."),
        ("What is the antidote for heparin?", "Naloxone is the antidote for opioid overdose."),
    ],
)
def test_text_about_another_drug_gene_or_disease_gives_no_answer(demo_client, question, text):
    body = {"question": question, "passages": [{"text": text}]}
    assert post(demo_client, "/answer", **body)["answers"] == []
    assert post(demo_client, "/answer", **body, min_score=0)["answers"]


def test_a_text_need_not_name_the_kind_of_thing_asked_for(demo_client):
    assert post(demo_client, "/answer")["answers"][0]["score"] > 0.4


def test_a_restated_answer_is_given_once(demo_client):
    body = {
        "question": "How is Lyme disease treated?",
        "type": "factoid",
        "passages": [{"text": "Lyme disease is treated with doxycycline."}],
    }
    assert [each["text"] for each in post(demo_client, "/answer", **body)["answers"]] == ["doxycycline"]
    assert "with doxycycline" in [each["text"] for each in post(demo_client, "/answer", **body, min_score=0)["answers"]]


def test_another_reader_does_not_inherit_the_calibration():
    answerer = Answerer(Settings(reader="tinyroberta-squad2"))
    question = "Which enzyme does metformin activate?"
    result = answerer.answer(question, [Document("1", "Metformin activates AMPK.")], 1, None)
    assert (result.calibrated, result.answers[0].text) == (False, "AMPK")
    assert answerer.answer(question, [Document("1", "Ribosomes.")], 1, None).answers == []


def test_the_stages_chain_to_the_same_answer(demo_client):
    passages = [{"text": "Mice were kept in cages."}, *REQUEST["passages"]]
    assert {each["quote"] for each in post(demo_client, "/select", passages=passages, top_k=3)["sentences"]} == set(
        TEXTS
    )
    candidates = post(demo_client, "/extract", top_k=50)["candidates"]
    best = post(demo_client, "/rerank", candidates=candidates)["answers"][0]
    assert best["text"] == post(demo_client, "/answer")["answers"][0]["text"]
    assert best["features"]["presence_ratio"] > 0


def test_another_systems_candidates_are_placed_merged_and_uncalibrated(demo_client):
    offered = {"blood": 3, "il6": 2.5, "interleukin-6": 2.5, "hepcidin": 0.5}
    result = post(demo_client, "/rerank", candidates=[{"quote": q, "score": s} for q, s in offered.items()])
    by_text = {each["text"]: each for each in result["answers"]}
    best = result["answers"][0]
    assert {best["text"], *best["variants"]} == {"IL6", "interleukin-6"}
    assert len(by_text) == 3 and by_text["hepcidin"]["evidence"] == [] and not result["calibrated"]


def test_a_candidate_that_is_not_where_it_says_is_refused(demo_client):
    candidate = {"quote": "IL6", "score": 0.5, "document_id": "p1", "start": 1}
    response = demo_client.post("/rerank", json={**REQUEST, "candidates": [candidate]})
    assert (response.status_code, response.json()["code"]) == (422, "quote_not_at_offset")


QUOTES = st.sampled_from(["IL6", "the", "(", "A", " in the ", "-", "a.*"]) | st.text(min_size=1).filter(str.strip)


@settings(max_examples=60)
@given(st.lists(st.tuples(QUOTES, st.floats(allow_nan=False, allow_infinity=False)), max_size=4), st.booleans())
def test_any_candidates_on_any_scale_get_scores(demo_client, offered, with_passages):
    candidates = [{"quote": quote, "score": score} for quote, score in offered]
    answers = post(demo_client, "/rerank", candidates=candidates, **({} if with_passages else {"passages": []}))[
        "answers"
    ]
    assert len(answers) <= len(offered) and all(0 <= each["score"] <= 1 for each in answers)


@pytest.mark.parametrize(
    ("question", "text", "expected"),
    [
        ("What does aspirin inhibit?", "Acetylsalicylic acid inhibits cyclooxygenase-1.", "cyclooxygenase-1"),
        ("What treats acetaminophen poisoning?", "Paracetamol poisoning is treated with NAC.", "NAC"),
        ("What is the mechanism of action of tocilizumab?", "Tocilizumab blocks the IL-6 receptor.", "IL-6 receptor"),
        ("What was the median overall survival?", "Median OS was 14.2 months with nivolumab.", "14.2 months"),
        ("Please name the antidote.", "The antidote is naloxone.", "naloxone"),
        ("WHAT CAUSES LYME DISEASE?", "Lyme disease is caused by Borrelia burgdorferi.", "Borrelia burgdorferi"),
    ],
)
def test_a_question_in_other_words_than_the_texts_is_not_refused(demo_client, question, text, expected):
    assert expected in post(demo_client, "/answer", question=question, passages=[{"text": text}])["answers"][0]["text"]


def test_many_candidates_are_placed_in_much_text_quickly():
    sentences = sentences_of([Document("1", "Mice were given a kinase. " * 20_000 + "GENE7\nkinase rose.")])
    started = time.process_time()
    placed = place_offers([Offer(f"gene{number} kinase", 0.5) for number in range(1000)], sentences)
    assert time.process_time() - started < 3
    assert [each.span.quote for each in placed if is_placed(each)] == ["GENE7\nkinase"]


def test_the_stages_chain_when_passages_share_an_id(demo_client):
    passages = [{"id": "same", "text": text} for text in TEXTS]
    candidates = post(demo_client, "/extract", passages=passages, top_k=50)["candidates"]
    best = post(demo_client, "/rerank", passages=passages, candidates=candidates)["answers"][0]
    assert {each["context"] for each in best["evidence"]} >= set(TEXTS[:2])
