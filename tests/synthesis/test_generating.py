import threading

import pytest
from fastapi.testclient import TestClient

from app.api.application import create_app
from app.corpus.documents import Document
from app.errors import Unavailable
from app.inference import loading
from app.service import Service
from app.settings import Settings


@pytest.fixture(scope="module")
def generate(demo_service, demo_client, passages):
    demo_service.synthesisers.get(None)

    def post(chosen=passages, **options):
        body = {"passages": [{"id": each.id, "text": each.text} for each in chosen], **options}
        response = demo_client.post("/generate-qa", json=body)
        assert response.status_code == 200, response.text
        return response.json()

    return post


@pytest.mark.parametrize("generator", [None, "Rules", "cloze"])
def test_every_answer_is_an_exact_slice_and_no_character_is_lost(generate, passages, generator):
    result, texts = generate(generator=generator), {each.id: each.text for each in passages}
    assert {pair["document_id"] for pair in result["pairs"]} == set(texts)
    for pair in result["pairs"]:
        assert texts[pair["document_id"]][pair["start"] : pair["end"]] == pair["answer"]
        assert pair["question"].endswith("?") and pair["answer"].lower() not in pair["question"].lower()
        assert pair["question"].count("IL-1") == pair["question"].count("IL-1β")
    assert any("IL-1β" in pair["question"] for pair in result["pairs"])
    assert sum(result["dropped"].values()) > 0


def test_pairs_depend_on_neither_the_other_passages_nor_max_pairs(generate, passages):
    together = [pair for pair in generate(passages[:2], seed=3)["pairs"] if pair["document_id"] == "p1"]
    assert generate(passages[1:2], seed=3, max_pairs=2)["pairs"] == together[:2]


@pytest.mark.parametrize("generator", ["rules", "cloze"])
def test_the_seed_changes_which_answers_come_first(generate, passages, generator):
    firsts = {
        generate(passages[1:2], generator=generator, max_pairs=1, seed=seed)["pairs"][0]["answer"] for seed in range(8)
    }
    assert len(firsts) > 1


def test_a_trials_methods_and_counts_give_no_pairs(generate):
    text = "We enrolled 112 patients with stroke. Forty patients had an unsafe swallow. Scores were recorded weekly."
    assert generate([Document("trial", text)])["pairs"] == []


def test_the_biomedical_pruning_holds_for_the_rules_too(generate):
    passage = [Document("p", "Smoking is the leading cause of emphysema. Naloxone reverses opioid overdose.")]
    binary, biomedical = (
        {pair["answer"] for pair in generate(passage, generator="rules", pruning=pruning)["pairs"]}
        for pruning in ("binary", "biomedical")
    )
    assert "Smoking" in binary - biomedical and "Naloxone" in biomedical


def test_a_repeated_passage_gives_only_duplicates(generate, passages):
    once, twice = (generate(passages[:1] * count, generator="cloze") for count in (1, 2))
    assert twice["pairs"] == once["pairs"]
    assert twice["dropped"]["duplicate"] >= len(once["pairs"]) > 0


@pytest.mark.parametrize("text", ["", " \n", "???", "\u200b \u200b \u200b", "a " * 900])
@pytest.mark.parametrize("generator", ["rules", "cloze"])
def test_nothing_to_ask_about_is_no_pairs(demo_client, text, generator):
    response = demo_client.post("/generate-qa", json={"passages": [{"text": text}], "generator": generator})
    assert response.json()["pairs"] == []


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"generator": "../models/flan-t5-questions"}, "unknown_generator"),
        ({"generator": "answer-tagger"}, "unknown_generator"),
        ({"pruning": "viterbi"}, "invalid_request"),
        ({"max_pairs": 0}, "invalid_request"),
        ({"passages": [{"text": "a" * 500_001}]}, "too_much_text"),
    ],
)
def test_a_bad_request_is_refused(demo_client, change, code):
    assert demo_client.post("/generate-qa", json={"passages": [], **change}).json()["code"] == code


def test_a_download_answers_503_with_progress_and_a_failed_one_is_tried_again(tmp_path, monkeypatch):
    cut, attempts = threading.Event(), []

    def slow_download(base, on_progress):
        attempts.append(base.model)
        on_progress(250_000_000, 1_000_000_000)
        cut.wait(30)
        raise Unavailable("download_failed", "The line went down.")

    monkeypatch.setattr(loading, "download", slow_download)
    monkeypatch.setattr(loading, "_download_states", {})
    with Service(Settings(data_dir=tmp_path, cache_dir=tmp_path)) as service, TestClient(create_app(service)) as client:
        early = client.post("/generate-qa", json={"passages": []})
        assert (early.status_code, early.headers["Retry-After"]) == (503, "5")
        assert "250 of 1,000 MB (25%)" in early.json()["detail"]
        assert client.get("/collections").status_code == 200
        cut.set()
        assert client.post("/generate-qa", json={"passages": []}).json()["code"] == "download_failed"
        earlier = len(attempts)  # the yes/no judge shares the base model, and tries too
        assert client.post("/generate-qa", json={"passages": []}).json()["code"] == "download_failed"
    assert set(attempts[earlier:]) == {"google/flan-t5-base"}
