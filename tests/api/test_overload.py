import json
import threading
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPResponse

import pytest

from app.api import body_limit, exchange, lanes
from app.errors import TimedOut
from app.inference.urgency import UrgentFirstPool, Work, current_work, helper_threads

QUESTION = {"question": "What reverses opioid overdose?", "passages": [{"text": "Naloxone reverses opioid overdose."}]}
BODY = json.dumps(QUESTION).encode()
RUNNING, WAITING = "medspan_running_requests", "medspan_waiting_requests"
LEFT = 'medspan_requests_total{method="POST",route="/answer",status="499"}'


@pytest.fixture
def one_slot(monkeypatch):
    monkeypatch.setattr(lanes, "_MOST_QUESTION_SLOTS", 1)


def reply(connection):
    with connection:
        response = HTTPResponse(connection)
        response.begin()
        return response.status, json.loads(response.read()).get("code"), response.headers["retry-after"]


def test_64_parallel_questions_get_the_answers_that_one_gets_alone(live):
    client = live().client
    alone = client.post("/answer", json=QUESTION).json()["answers"]
    with ThreadPoolExecutor(64) as clients:
        together = list(clients.map(lambda _: client.post("/answer", json=QUESTION).json()["answers"], range(64)))
    assert alone and together == [alone] * 64


def test_a_full_queue_refuses_before_the_body_is_sent_and_then_recovers(live, one_slot):
    server = live(max_queue=1)
    with server.held():
        admitted = [server.begin("/answer", BODY) for _ in range(2)]
        server.wait_for(WAITING, 1)
        assert reply(server.begin("/answer", length=100)) == (429, "overloaded", "1")
        assert [server.client.get(path).status_code for path in ("/health", "/ready", "/collections")] == [200] * 3
    assert [reply(each)[0] for each in admitted] == [200, 200]
    assert server.client.post("/answer", json=QUESTION).status_code == 200


def test_a_client_that_left_the_queue_costs_no_work(live, one_slot):
    server = live()
    with server.held():
        first = server.begin("/answer", BODY)
        server.wait_for(RUNNING, 1)
        with server.begin("/answer", BODY):
            server.wait_for(WAITING, 1)
        server.wait_for(LEFT, 1)
    assert reply(first)[0] == 200
    assert len(server.started) == 1 and server.metric(WAITING) == 0


def test_a_batch_stops_when_its_client_leaves(live):
    server = live()
    with server.held():
        with server.begin("/answer/batch", json.dumps({"questions": [QUESTION] * 1000}).encode()):
            server.wait_for(RUNNING, 1)
        assert server.client.get("/collections").status_code == 200  # By now the server has seen it leave.
    server.wait_for(RUNNING, 0)
    assert server.metric("medspan_stage_seconds_count") == 0


def test_past_the_deadline_a_started_question_is_a_504_and_a_queued_one_a_429(live, one_slot, caplog):
    caplog.set_level("INFO", "app.api.gate")
    server = live(deadline_seconds=0.3)
    with server.held():
        started = server.begin("/answer", BODY)
        assert reply(started)[:2] == (504, "deadline_passed")
        assert reply(server.begin("/answer", BODY))[:2] == (429, "overloaded")
        assert server.metric(RUNNING) == 1
    server.wait_for('medspan_requests_total{method="POST",route="/answer",status="504"}', 1)
    assert server.metric(RUNNING) == 0
    assert [each.fields["code"] for each in caplog.records if each.msg == "request"][-1] == "deadline_passed"
    assert server.metric("medspan_stage_seconds_count") == 0


def test_a_change_that_has_begun_outlasts_the_deadline(live):
    server = live(deadline_seconds=0.1)
    with server.service.library.writing("notes", create=True):
        write = server.begin("/collections/notes/documents", b'{"documents": [{"text": "Kept."}]}')
        server.wait_for(RUNNING, 1)
        threading.Event().wait(0.2)
    assert reply(write)[0] == 200


def test_full_queues_of_bulk_work_leave_the_questions_theirs(live):
    server = live(max_queue=0)
    long = json.dumps(QUESTION).encode() + b" " * 300_000
    with server.held():
        bulk = [server.begin("/answer/batch", b'{"questions": [%s]}' % BODY) for _ in range(2)]
        bulk += [server.begin("/answer", long) for _ in range(2)]
        server.wait_for(RUNNING, 4)
        assert reply(server.begin("/answer/batch", length=100)) == (429, "overloaded", "10")
        assert reply(server.begin("/answer", length=len(long)))[0] == 429
        assert server.client.post("/extract", json=QUESTION).status_code == 200
    assert [reply(each)[0] for each in bulk] == [200] * 4


def test_clients_that_stall_hold_no_slot_and_are_cut_off(live, one_slot, monkeypatch):
    server = live(max_queue=0)
    with server.begin("/answer", b"{", length=100), server.begin("/answer", b"{", length=100):
        assert server.client.post("/answer", json=QUESTION).status_code == 200
    monkeypatch.setattr(exchange, "PATIENCE_SECONDS", 0.1)
    assert reply(server.begin("/answer", b"{", length=100))[:2] == (408, "body_too_slow")
    upload = server.begin("/collections/notes/imports", b"--b\r\n", 100, "multipart/form-data; boundary=b")
    assert reply(upload)[:2] == (408, "body_too_slow")
    server.wait_for(RUNNING, 0)


def test_large_bodies_share_an_allowance_and_give_it_back(live, monkeypatch):
    monkeypatch.setattr(body_limit, "MAX_HELD_BYTES", 500_000)
    server, long = live(), BODY + b" " * 300_000
    with server.held():
        first = server.begin("/answer", long)
        server.wait_for(RUNNING, 1)
        assert reply(server.begin("/answer", length=len(long)))[0] == 429
    assert reply(first)[0] == 200
    server.wait_for(RUNNING, 0)
    assert reply(server.begin("/answer", long))[0] == 200


def test_a_client_that_sends_its_whole_body_first_still_reads_the_refusal(live):
    request = urllib.request.Request(f"http://127.0.0.1:{live(api_key='k').port}/answer", b" " * 20_000_000)
    with pytest.raises(urllib.error.HTTPError, match="401"):
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)


def test_the_cores_go_to_questions_first_and_never_to_abandoned_work():
    pool, go, done = UrgentFirstPool(1, "test"), threading.Event(), []

    def submit(name, work):
        token = current_work.set(work)
        with helper_threads(1, "helper") as helper:
            current_work.reset(token)
            return helper.submit(pool.submit, done.append, name).result()

    pool.submit(go.wait)
    bulk, abandoned = submit("bulk", Work(is_bulk=True)), submit("abandoned", Work(is_abandoned=True))
    submit("first", Work())
    submit("second", None)
    go.set()
    bulk.result()
    assert done == ["first", "second", "bulk"] and isinstance(abandoned.exception(), TimedOut)
