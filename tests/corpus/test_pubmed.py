import logging
import traceback

import pytest

from app.corpus import eutils
from app.corpus.formats import Skipped
from app.corpus.pubmed import search_pubmed
from app.errors import InvalidInput, MedspanError
from app.settings import Settings
from tests.corpus.formats.mock_ncbi import mock_ncbi

KEY = "made-up-key"


@pytest.fixture
def ncbi(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(eutils, "RETRY_WAITS_SECONDS", (0.001,) * 5)
    with mock_ncbi(dict.fromkeys(range(1, 4), "2020/01/01")) as server:
        yield server


@pytest.fixture
def unpaced(monkeypatch):
    monkeypatch.setattr(eutils, "KEYED_INTERVAL_SECONDS", 0)


def search(ncbi, query="naloxone", key=KEY):
    return search_pubmed(query, Settings(ncbi_url=ncbi.url, ncbi_api_key=key, ncbi_email="user@example.org"))


def test_the_query_and_identity_travel_as_typed(ncbi, unpaced):
    query = '"Crohn\'s" & IL-1β[tiab] #1'
    found = search(ncbi, query)
    assert [document.id for document in found] == ["3", "2", "1"]
    assert found.done == found.total == 3
    sent = {"db": "pubmed", "term": query, "tool": "medspan", "email": "user@example.org", "api_key": KEY}
    assert ncbi.requests[0][2].items() >= sent.items()


def test_results_past_the_cap_all_arrive_once_even_from_a_single_day(ncbi, unpaced):
    ncbi.entered = dict.fromkeys(range(30_000_000, 30_010_100), "2019/11/01") | {5: "1946/01/01", 7: "2024/02/29"}
    assert sorted(int(document.id) for document in search(ncbi)) == sorted(ncbi.entered)
    assert max(form.get("id", "").count(",") for *_, form in ncbi.requests) < 200


def test_records_that_pubmed_counts_but_does_not_give_are_reported(ncbi, unpaced):
    ncbi.withheld = {2}
    ncbi.faults = [(200, '{"esearchresult": {"count": "4", "idlist": ["1", "2", "3"]}}', {})]
    _, withheld, _, unlisted = search(ncbi)
    assert withheld == Skipped("PMID 2", "PubMed sent no record")
    assert "counted 4" in unlisted.cause


@pytest.mark.parametrize(("key", "allowed"), [(None, 3), (KEY, 10)])
def test_no_second_holds_more_requests_than_ncbi_allows(ncbi, key, allowed):
    client = eutils.EUtilities(Settings(ncbi_url=ncbi.url, ncbi_api_key=key))
    started = eutils.time.monotonic()
    for _ in range(allowed + 1):
        client.call("efetch", {"id": "1"}, bytes)
    client.close()
    assert ncbi.requests[allowed][0] - started > 1


def test_passing_faults_are_retried(ncbi, unpaced):
    busy = (200, '{"esearchresult": {"ERROR": "Search Backend failed"}}', {})
    cut = (200, "<PubmedArticleSet><PubmedArticle>", {})
    ncbi.faults = [(429, "", {"Retry-After": "1"}), (502, "", {}), "hang up", busy, None, cut, (400, "", {})]
    assert [document.id for document in search(ncbi)] == ["3", "2", "1"]
    assert ncbi.requests[1][0] - ncbi.requests[0][0] >= 1


@pytest.mark.parametrize(
    ("fault", "code", "requests"),
    [
        ((400, f'{{"error":"API key invalid","api-key":"{KEY}"}}', {}), "invalid_ncbi_api_key", 1),
        ((200, f'{{"esearchresult": {{"ERROR": "failed for {KEY}"}}}}', {}), "pubmed_unavailable", 6),
        ((302, "", {"Location": "/elsewhere"}), "pubmed_unavailable", 1),
    ],
)
def test_lasting_faults_are_named_without_the_key(ncbi, unpaced, caplog, fault, code, requests):
    caplog.set_level(logging.DEBUG)
    ncbi.faults = [fault] * 6
    with pytest.raises(MedspanError) as raised:
        list(search(ncbi))
    assert (raised.value.code, len(ncbi.requests)) == (code, requests)
    assert KEY not in "".join(traceback.format_exception(raised.value)) + caplog.text


def test_an_empty_query_or_result_says_so(ncbi, unpaced):
    with pytest.raises(InvalidInput):
        search(ncbi, " ")
    ncbi.entered = {}
    assert list(search(ncbi)) == [Skipped("PubMed", "nothing matches the query 'naloxone'")]
