import logging
import ssl
import subprocess
import threading
from base64 import b64encode
from contextlib import closing

import pytest
from fastapi.testclient import TestClient
from pydantic import SecretStr

from app.api.application import create_app
from app.corpus import hanging
from app.corpus.documents import Document
from app.corpus.jobs.queue import JobQueue
from app.corpus.jobs.runner import JobRunner
from app.corpus.library import Library
from app.corpus.opensearch.index import RemoteIndex
from app.errors import Outage
from app.service import Service
from tests.corpus.contract.helpers import HEPARIN, INSULIN, assert_done_once, found, queue_import, wait_for
from tests.corpus.contract.relay import Relay

pytestmark = pytest.mark.mixes("postgres+opensearch")


@pytest.fixture
def relay(settings):
    relays = []

    def to(setting, **options):
        relays.append(Relay(getattr(settings, setting).get_secret_value(), **options))
        return relays[-1]

    yield to
    for each in relays:
        each.close()


def changed(settings, **urls):
    return settings.model_copy(update={name: SecretStr(url) for name, url in urls.items()})


@pytest.mark.parametrize("server", ["database", "search"])
def test_a_server_that_is_down_gives_a_503_and_service_resumes(settings, relay, server):
    link = relay(f"{server}_url")
    with Service(changed(settings, **{f"{server}_url": link.url})) as service:
        client = TestClient(create_app(service))

        def write_and_search(text):
            written = client.post("/collections/c/documents", json={"documents": [{"id": text, "text": text}]})
            return written, client.post("/retrieve", json={"query": "heparin insulin statin"})

        write_and_search("heparin")
        link.is_up = False
        for reply in write_and_search("insulin"):
            assert (reply.status_code, reply.json()["code"]) == (503, f"{server}_unavailable")
            assert "Retry-After" in reply.headers
        link.is_up = True
        assert [hit["document_id"] for hit in write_and_search("statin")[1].json()["hits"]] == ["heparin", "statin"]


def test_the_index_catches_up_with_a_write_that_the_outage_cut_in_two(settings, relay):
    link = relay("search_url")
    with closing(Library(changed(settings, search_url=link.url))) as library:
        with pytest.raises(Outage), library.writing("c", create=True) as batch:
            batch.put(INSULIN)
            link.is_up = False
        link.is_up = True
        assert found(library, "insulin") == [INSULIN.id]


def test_a_job_waits_out_an_outage_and_says_so(settings, library, relay):
    link, queue = relay("search_url"), JobQueue(library.database)
    link.is_up = False
    queue_import(settings, queue, 10)
    jobs = JobRunner(changed(settings, search_url=link.url).model_copy(update={"job_lease_seconds": 3}), library)
    jobs.start()
    try:
        wait_for(lambda: queue.get("job").error)
        assert (queue.get("job").error["code"], queue.get("job").is_finished) == ("search_unavailable", False)
        link.is_up = True
        wait_for(lambda: queue.get("job").is_finished)
    finally:
        jobs.stop()
    assert_done_once(library, queue, 10)


def test_losing_a_lock_with_its_connection_is_no_error(settings, relay):
    link = relay("database_url")
    with closing(
        Library(changed(settings, database_url=link.url).model_copy(update={"job_lease_seconds": 1}))
    ) as library:
        with library.database.lock("name", 0):
            link.is_up = False
            wait_for(lambda: "lock-heartbeat" not in [thread.name for thread in threading.enumerate()])
        link.is_up = True
        with library.database.lock("name", 10):
            assert library.collections() == []


def test_a_database_that_hangs_is_an_outage_and_a_slow_one_is_not(settings, relay, monkeypatch):
    monkeypatch.setattr(hanging, "_QUIET_SECONDS", 0.2)
    link = relay("database_url")
    with closing(Library(changed(settings, database_url=f"{link.url}&connect_timeout=2"))) as library:
        with pytest.raises(Outage, match="timeout"), library.writing("c", create=True) as batch:
            batch.connection.exec_driver_sql("SELECT pg_sleep(0.8)")
            batch.put(INSULIN)
            link.is_hung = True
        assert link.is_hung
        link.is_hung = False
        assert library.upsert("c", [INSULIN]).added == 1


def test_any_node_will_do(settings, relay):
    nodes = [relay("search_url"), relay("search_url")]
    with closing(Library(changed(settings, search_url=", ".join(node.url for node in nodes)))) as library:
        for number in range(4):
            nodes[0].is_up, nodes[1].is_up = number % 2 == 0, number % 2 == 1
            library.upsert("c", [Document(str(number), "insulin")])
            assert len(found(library, "insulin")) == number + 1


def test_a_lost_index_is_rebuilt_and_a_late_replay_changes_nothing(library, opensearch, monkeypatch):
    update, calls = RemoteIndex.update, []

    def record(index, written, removed, revision):
        calls.append((index, list(written), removed, revision))
        update(*calls[-1])

    monkeypatch.setattr(RemoteIndex, "update", record)
    library.upsert("c", [HEPARIN])
    library.upsert("c", [Document("b", "statin")])
    update(*calls[0])
    assert (found(library, "heparin"), found(library, "statin")) == ([], ["b"])
    opensearch.delete(f"/medspan-{library.collection('c').index_name}-*").raise_for_status()
    assert found(library, "statin") == ["b"]


def test_a_cluster_out_of_disk_gives_a_507_and_catches_up(library, opensearch):
    def block(is_blocked):
        index = f"/medspan-{library.collection('c').index_name}-*/_settings"
        opensearch.put(index, json={"index.blocks.read_only_allow_delete": is_blocked}).raise_for_status()

    library.upsert("c", [HEPARIN])
    block(True)
    with pytest.raises(Outage, match="is full") as refusal:
        library.upsert("c", [INSULIN])
    assert (refusal.value.status, found(library, "heparin")) == (507, ["b"])
    block(False)
    assert found(library, "insulin") == [INSULIN.id]


def test_tls_needs_the_ca_file_and_the_password_and_shows_neither(settings, relay, tmp_path, caplog):
    key, certificate = tmp_path / "key.pem", tmp_path / "ca.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    link = relay("search_url", tls=tls, required=b64encode(b"admin:s3cr@t/#"))
    caplog.set_level(logging.DEBUG)

    def search(password, ca_file):
        secured = changed(settings, search_url=link.url.replace("http://", f"https://admin:{password}@"))
        with closing(Library(secured.model_copy(update={"search_ca_file": ca_file}))) as library:
            library.upsert("c", [HEPARIN])
            return found(library, "heparin")

    for password, ca_file, cause in (("s3cr@t/#", None, "SEARCH_CA_FILE"), ("s3cr", certificate, "HTTP 401")):
        with pytest.raises(Outage, match=cause) as refusal:
            search(password, ca_file)
        assert "s3cr" not in refusal.value.detail
    assert search("s3cr@t/#", certificate) == ["b"]
    assert "s3cr" not in caplog.text and "heparin" not in caplog.text
