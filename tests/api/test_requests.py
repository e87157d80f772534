import json
import re
import threading

import pytest
from fastapi.testclient import TestClient

from app.api.application import create_app
from app.api.body_limit import MAX_BODY_BYTES
from app.inference.cache import built_path
from app.inference.catalogue import active_bundle
from app.service import Service
from app.settings import Settings

ANSWERING_PATHS = ["/answer", "/answer/batch", "/select", "/extract", "/rerank"]
JSON = {"content-type": "application/json"}


def problem(response):
    assert response.headers["content-type"] == "application/problem+json"
    body = response.json()
    assert body["status"] == response.status_code and body["detail"]
    return response.status_code, body["code"]


@pytest.mark.parametrize("path", ANSWERING_PATHS)
def test_swaggers_example_runs_as_it_stands(demo_client, path):
    document = demo_client.get("/openapi.json").json()
    reference = document["paths"][path]["post"]["requestBody"]["content"]["application/json"]["schema"]["$ref"]
    (example,) = document["components"]["schemas"][reference.rpartition("/")[2]]["examples"]
    response = demo_client.post(path, json=example)
    assert response.status_code == 200
    assert "T-type calcium channels" in response.text


def test_swagger_loads_nothing_from_another_host(demo_client):
    links = re.findall(r'(?:src|href)="([^"]+)"', demo_client.get("/docs").text)
    assert links and all(link.startswith("/") and demo_client.get(link).status_code == 200 for link in links)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Which calcium channels does ethosuximide target?", "T-type"),
        ("Which gene is mutated in cystic fibrosis?", "CFTR"),
        ("What is the antidote for opioid overdose?", "Naloxone"),
        ("which drug reverses dabigatran", "Idarucizumab"),
        ("Which ticks transmit Lyme disease?", "Ixodes"),
    ],
)
def test_the_demo_answers_as_the_only_collection(demo_client, question, expected):
    answer = demo_client.post("/answer", json={"question": question}).json()["answers"][0]
    assert expected in answer["text"]
    assert answer["evidence"][0]["metadata"]["sample"] is True


def test_a_batch_gives_what_single_requests_give(demo_client):
    questions = [
        {"question": "What causes Lyme disease?"},
        {"question": "What does imatinib inhibit?"},
        {"question": "of"},
    ]
    results = demo_client.post("/answer/batch", json={"questions": questions}).json()["results"]
    singly = [demo_client.post("/answer", json=each).json()["answers"] for each in questions]
    assert [each["answers"] for each in results] == singly
    assert [bool(each) for each in singly] == [True, True, False]


@pytest.mark.parametrize("path", ANSWERING_PATHS)
@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b"\xff\xfe\xfd",
        b"[" * 100_000,
        b'{"question": " ", "passages": []}',
        b'{"question": "Why?", "passages": [], "top_k": 0}',
        b'{"question": "Why?", "passages": [], "min_score": NaN}',
        b'{"question": "Why?", "passage": []}',
        b'{"question": "\\ud800", "passages": []}',
        b'{"question": "Why?", "passages": [{"text": "\\ud800"}]}',
        b'{"question": "Why?", "passages": [{"text": "So.", "metadata": {"a": "\\ud800"}}]}',
        b'{"question": "Why?", "passages": [{"text": "So.", "metadata": {"a": ' + b"[" * 400 + b"]" * 400 + b"}}]}",
        json.dumps({"question": "Why? " * 3000, "passages": []}).encode(),
    ],
    ids=lambda body: repr(body[-40:]),
)
def test_a_malformed_request_gets_a_problem_document(demo_client, path, body):
    assert problem(demo_client.post(path, content=body, headers=JSON))[0] in (400, 422)


def test_other_refusals_are_problem_documents(demo_client):
    both = {"question": "Why?", "passages": [], "collection": "demo"}
    assert problem(demo_client.post("/answer", json=both)) == (422, "two_sources")
    assert problem(demo_client.post("/answer", json={"question": "Why?", "collection": "none"}))[0] == 404
    assert problem(demo_client.get("/nowhere")) == (404, "not_found")
    assert problem(demo_client.get("/answer")) == (405, "method_not_allowed")


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_body_is_refused(demo_client, chunked):
    body = b" " * (MAX_BODY_BYTES + 1)
    response = demo_client.post("/answer", content=iter([body]) if chunked else body, headers=JSON)
    assert problem(response) == (413, "body_too_large")


def test_too_much_text_to_read_whole_is_refused_at_once(demo_client):
    body = {"question": "Why?", "passages": [{"text": "Mice ran. " * 120_000}]}
    assert problem(demo_client.post("/extract", json=body)) == (413, "too_much_text")


def test_models_names_the_real_provider(demo_client):
    reader = demo_client.get("/models").json()["reader"]
    assert (reader["provider"], reader["base_model"]) == ("CPUExecutionProvider", "deepset/tinyroberta-squad2")
    assert demo_client.get("/ready").status_code == 200


def test_health_answers_while_a_question_waits_for_the_models(tmp_path):
    with Service(Settings(data_dir=tmp_path)) as service, TestClient(create_app(service)) as client:
        body = {"question": "Why?", "passages": []}
        waiting = threading.Thread(target=client.post, args=["/answer"], kwargs={"json": body})
        with service._loading:
            waiting.start()
            assert client.get("/health").status_code == 200
            assert problem(client.get("/ready")) == (503, "not_ready")
        waiting.join()
        assert client.get("/ready").status_code == 200


def test_a_cache_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with Service(Settings(data_dir=tmp_path, cache_dir=tmp_path / "file")) as service:
        response = TestClient(create_app(service)).post("/answer", json={"question": "Why?", "passages": []})
    assert problem(response) == (503, "cache_not_writable")


def test_a_damaged_built_model_is_named(tmp_path):
    settings = Settings(data_dir=tmp_path, cache_dir=tmp_path, precision="fp32")
    built = built_path(active_bundle("reader", settings), "fp32", tmp_path)
    built.parent.mkdir()
    built.write_bytes(b"cut short")
    built.with_suffix(".weights").touch()
    with Service(settings) as service:
        response = TestClient(create_app(service)).post("/answer", json={"question": "Why?", "passages": []})
    assert problem(response) == (503, "model_not_loaded") and built.name in response.text
