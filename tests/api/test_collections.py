"""Collections, documents, imports and jobs over HTTP. None of these calls needs a model."""

import json
import time

import pytest
from fastapi.testclient import TestClient

from app.api import jobs, uploads
from app.api.application import create_app
from app.service import Service
from app.settings import Settings
from tests.corpus.formats.mock_ncbi import mock_ncbi

PAPER = {"id": "10.1/a/b", "title": "T", "text": "insulin 🧬", "metadata": {"doi": "10.1/a/b", "year": 2020}}
MULTIPART = {"Content-Type": "multipart/form-data; boundary=b"}
PART = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n'


@pytest.fixture(scope="module")
def ncbi():
    with mock_ncbi(dict.fromkeys(range(1, 6), "2020/01/01")) as server:
        yield server


@pytest.fixture(scope="module")
def service(tmp_path_factory, ncbi):
    with Service(Settings(data_dir=tmp_path_factory.mktemp("api"), max_upload_mb=1, ncbi_url=ncbi.url)) as service:
        yield service


@pytest.fixture(scope="module")
def client(service):
    with TestClient(create_app(service)) as client:
        yield client


def finished(client, response):
    assert response.status_code == 202, response.text
    deadline = time.monotonic() + 90
    while (job := client.get(response.headers["Location"]).json())["status"] in ("queued", "running"):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    assert job["id"] == response.json()["id"]
    return job


def problem(response):
    assert response.headers["content-type"] == "application/problem+json"
    return response.status_code, response.json()["code"]


def test_a_doi_may_be_written_as_a_link(client):
    link = "https://doi.org/10.1000/ABC"
    client.post("/collections/links/documents", json={"documents": [{"text": "insulin", "metadata": {"doi": link}}]})
    assert client.get(f"/collections/links/documents/{link}").json()["id"] == "10.1000/abc"
    (hit,) = client.post(
        "/retrieve", json={"query": "insulin", "collection": "links", "filters": {"ids": [link]}}
    ).json()["hits"]
    assert hit["url"] == link.lower()


def test_a_filter_matches_an_accent_however_it_is_composed(client):
    paper = {"text": "insulin", "metadata": {"authors": ["Mu\u0308ller"]}}
    client.post("/collections/accents/documents", json={"documents": [paper]})
    query = {"query": "insulin", "collection": "accents", "filters": {"metadata": {"authors": "M\u00fcller"}}}
    assert len(client.post("/retrieve", json=query).json()["hits"]) == 1


def test_a_documents_life(client):
    counts = client.post("/collections/life/documents", json={"documents": [PAPER, {"id": 5, "text": "statin"}]})
    assert counts.json() == {"added": 2, "updated": 0, "unchanged": 0}
    assert {"name": "life", "documents": 2} in client.get("/collections").json()["collections"]
    for path in ("10.1/a/b", "10.1%2FA%2FB"):
        assert client.get(f"/collections/life/documents/{path}").json() == PAPER | {"parts": []}

    query = {"query": "insulin statin", "collection": "life", "filters": {"year_from": 2020}}
    (hit,) = client.post("/retrieve", json=query).json()["hits"]
    assert (hit["document_id"], hit["title"], hit["url"]) == (PAPER["id"], "T", "https://doi.org/10.1/a/b")

    assert client.delete("/collections/life/documents/10.1/a/b").status_code == 204
    assert client.post("/retrieve", json=query).json() == {"hits": []}
    assert problem(client.get("/collections/life/documents/10.1/a/b")) == (404, "document_not_found")
    assert client.delete("/collections/life").status_code == 204
    for path in ("", "/documents", "/export"):
        assert problem(client.get(f"/collections/life{path}")) == (404, "collection_not_found")


def test_pages_and_the_export_hold_each_document_once(client):
    client.post("/collections/pagés/documents", json={"documents": [{"text": f"text {n}"} for n in range(5)]})
    pages = [client.get(f"/collections/pagés/documents?limit=2&offset={offset}").json() for offset in (0, 2, 4, 6)]
    assert [(len(page["documents"]), page["total"]) for page in pages] == [(2, 5), (2, 5), (1, 5), (0, 5)]
    exported = [json.loads(line) for line in client.get("/collections/pagés/export").text.splitlines()]
    assert exported == [document for page in pages for document in page["documents"]]
    assert client.post("/collections/pagés/documents", json={"documents": exported}).json()["unchanged"] == 5


@pytest.mark.parametrize(
    "document",
    [
        '{"text": " "}',
        '{"id": "", "text": "a"}',
        '{"id": "\\ud800", "text": "a"}',
        '{"text": "a", "metadata": {"x": NaN}}',
        '{"text": "a", "metadata": {"\\ud800": "\\ud800"}}',
        '{"text": "a", "metadata": {"authors": ' + "[" * 900 + "]" * 900 + "}}",
        '{"text": "a", "parts": [{"start": 5}]}',
    ],
    ids=lambda document: document[:50],
)
def test_a_bad_document_is_refused(client, document):
    body, headers = f'{{"documents": [{document}]}}', {"Content-Type": "application/json"}
    assert problem(client.post("/collections/bad/documents", content=body, headers=headers))[0] == 422
    assert client.get("/collections/bad").status_code == 404


@pytest.mark.parametrize(
    "extra", [{"top_k": 0}, {"query": " "}, {"collection": "../x"}, {"filters": {"year": 1}}, {"filters": {"ids": "1"}}]
)
def test_a_bad_search_is_refused(client, extra):
    assert problem(client.post("/retrieve", json={"query": "insulin"} | extra))[0] == 422


def test_an_upload_becomes_a_job_with_a_report(client, monkeypatch):
    monkeypatch.setattr(jobs, "ROWS_SHOWN", 1)
    files = [
        ("file", ("../papers.csv", "PMID,Title,Findings\n1,Insulin,It lowers glucose.\n")),
        ("file", ("papers.csv", "PMID,Title,Findings\n2,Statins,They lower LDL.\n")),
        ("file", ("vidé.txt", "")),
        ("file", ("empty.txt", "")),
    ]
    job = finished(client, client.post("/collections/up/imports?column=text=Findings", files=files))
    assert (job["status"], job["progress"], job["report"]["added"], job["report"]["skipped_count"]) == (
        "succeeded",
        1,
        2,
        2,
    )
    assert job["report"]["skipped"] == [{"place": "vidé.txt", "cause": "the file is empty"}]
    assert client.get("/collections/up/documents/1").json()["text"] == "It lowers glucose."
    result = client.get(f"/jobs/{job['id']}/result").json()
    assert [skip["place"] for skip in result["skipped"]] == ["vidé.txt", "empty.txt"]
    assert client.delete(f"/jobs/{job['id']}").json() == job
    assert client.get("/jobs").json()["jobs"][0]["id"] == job["id"]
    assert client.delete(f"/jobs/{job['id']}/result").status_code == 204
    assert problem(client.get(f"/jobs/{job['id']}/result")) == (404, "job_not_found")


@pytest.mark.parametrize(
    ("request_options", "expected"),
    [
        ({"json": {}}, (422, "invalid_upload")),
        ({"content": b"--b--\r\n", "headers": MULTIPART}, (422, "invalid_upload")),
        ({"content": b"nonsense", "headers": MULTIPART}, (422, "invalid_upload")),
        ({"content": PART + b"cut short", "headers": MULTIPART}, (422, "invalid_upload")),
        ({"files": {"file": (None, "papers.ris")}}, (422, "invalid_upload")),
        ({"files": {"file": ("a.txt", "a")}, "params": {"column": "Summary"}}, (422, "invalid_column")),
        ({"files": [("file", ("a.txt", "a"))] * 11}, (413, "too_many_files")),
        ({"files": {"file": ("a.txt", "a" * 2**20)}}, (413, "upload_too_large")),
        ({"content": iter([PART, b"a" * 2**20]), "headers": MULTIPART}, (413, "upload_too_large")),
    ],
)
def test_a_bad_upload_is_refused_and_leaves_nothing(client, service, monkeypatch, request_options, expected):
    monkeypatch.setattr(uploads, "MAX_FILES", 10)
    before = set(service.settings.data_dir.glob("uploads/*"))
    assert problem(client.post("/collections/bad/imports", **request_options)) == expected
    assert set(service.settings.data_dir.glob("uploads/*")) <= before


def test_a_pubmed_import_stops_at_its_limit(client):
    job = finished(client, client.post("/collections/pm/pubmed-imports", json={"query": "insulin", "limit": 3}))
    assert (job["status"], job["report"]["added"]) == ("succeeded", 3)


def test_cancelling_a_job(client):
    job_id = client.post("/collections/gone/imports", files={"file": ("a.txt", "insulin")}).json()["id"]
    assert problem(client.get(f"/jobs/{job_id}/result")) == (409, "job_unfinished")
    assert client.delete(f"/jobs/{job_id}").json()["status"] == "cancelled"
    assert problem(client.get("/jobs/unknown")) == problem(client.delete("/jobs/unknown")) == (404, "job_not_found")


def test_the_examples_that_read_run_on_the_demo(demo_client):
    api = demo_client.get("/openapi.json").json()
    (example,) = api["components"]["schemas"]["RetrieveRequest"]["examples"]
    assert demo_client.post("/retrieve", json=example).json()["hits"][0]["document_id"] == "sample-ethosuximide"
    for path, methods in api["paths"].items():
        if path.startswith("/collections/") and "get" in methods:
            in_path = [parameter for parameter in methods["get"]["parameters"] if parameter["in"] == "path"]
            values = {each["name"]: next(iter(each["examples"].values()))["value"] for each in in_path}
            assert demo_client.get(path.format(**values)).status_code == 200
