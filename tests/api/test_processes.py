import os
import re
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
from fastapi.testclient import TestClient

from app.api.application import create_app
from app.api.siblings import Siblings
from app.errors import NotYet
from tests.api.conftest import wait_until
from tests.api.test_operation import QUESTION, SERVE, serving, stop_during_a_batch

TWO = [*SERVE, "--processes", "2"]


@pytest.fixture(autouse=True)
def own_temporary_folder(tmp_path, monkeypatch):
    """A parent that is killed leaves its folder behind."""
    monkeypatch.setenv("TMPDIR", str(tmp_path))


def values(metrics, name):
    return [float(line.rpartition(" ")[2]) for line in metrics.splitlines() if line.startswith(name)]


def children(log):
    wait_until(lambda: log.read_text().count("Application startup complete") == 2)
    return [int(pid) for pid in re.findall(r"Started server process \[(\d+)]", log.read_text())]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def sockets(pid):
    return sum(each.is_socket() for each in Path(f"/proc/{pid}/fd").iterdir())


def test_two_processes_act_as_one_server(tmp_path, demo_client):
    expected = demo_client.post("/answer", json=QUESTION).json()["answers"]
    with serving(tmp_path, [*TWO, "--demo"]) as (process, first, log), ExitStack() as stack:
        wait_until(lambda: time.sleep(0.2) or first.get("/ready").is_success)
        second = stack.enter_context(httpx.Client(base_url=first.base_url, headers=first.headers, trust_env=False))
        pids, second.timeout = children(log), 60
        assert second.get("/ready").is_success
        assert [each.post("/answer", json=QUESTION).json()["answers"] for each in (first, second)] == [expected] * 2
        assert [each["name"] for each in second.get("/collections").json()["collections"]] == ["demo"]

        for writer, reader, word in [
            (first, second, "warfarin"),
            (second, first, "heparin"),
            (first, second, "aspirin"),
        ]:
            writer.post("/collections/c/documents", json={"documents": [{"id": word, "text": word}]})
            hits = reader.post("/retrieve", json={"query": word, "collection": "c"}).json()["hits"]
            assert [hit["document_id"] for hit in hits] == [word]

        job = first.post("/collections/c/imports", files={"file": ("a.txt", "Insulin lowers glucose.")}).json()["id"]
        wait_until(lambda: time.sleep(0.2) or second.get(f"/jobs/{job}").json()["status"] == "succeeded")
        assert log.read_text().count(f"Job {job} (import) started") == 1

        for metrics in (each.get("/metrics").text for each in (first, second)):
            assert values(metrics, 'medspan_requests_total{method="POST",route="/answer",') == [2]
            assert values(metrics, 'medspan_stage_seconds_count{stage="read"}') == [2]
            assert set(map(int, re.findall(r'resident_memory_bytes{pid="(\d+)"', metrics))) == {process.pid, *pids}
        # A slot is given up just after its response is sent.
        wait_until(lambda: set(values(first.get("/metrics").text, "medspan_running_requests")) == {0})

        assert len(stop_during_a_batch(process, first, 30).json()["results"]) == 30
    assert not any(map(is_running, pids)) and "Traceback" not in log.read_text()


def test_connections_are_shared_evenly_and_no_child_outlives_a_killed_parent(tmp_path):
    with serving(tmp_path, processes="2") as (process, client, log), ExitStack() as stack:
        pids = children(log)
        before = [sockets(pid) for pid in pids]
        with ThreadPoolExecutor(8) as pool:
            clients = [stack.enter_context(httpx.Client(verify=False, trust_env=False, timeout=60)) for _ in range(8)]
            assert all(pool.map(lambda each: each.get(client.base_url.join("/health")).is_success, clients))
        assert [sockets(pid) for pid in pids] == [count + 4 for count in before]
        process.kill()
        wait_until(lambda: not any(map(is_running, pids)))


def test_a_child_that_dies_stops_the_server_with_one_message(tmp_path):
    with serving(tmp_path, TWO) as (process, _, log):
        lost, other = children(log)
        os.kill(lost, signal.SIGKILL)
        assert process.wait(60) == 1
    assert f"Error: Serving process {lost} ended with code -9" in log.read_text() and not is_running(other)


def test_a_wrong_setting_is_one_message_however_many_processes(tmp_path):
    start = subprocess.run(TWO, env=os.environ | {"MEDSPAN_READER": "no-such-reader"}, capture_output=True, text=True)
    assert start.returncode == 1 and len(start.stderr.splitlines()) == 1 and "no-such-reader" in start.stderr


def test_one_process_is_not_ready_until_all_are(tmp_path, demo_service, monkeypatch):
    siblings = Siblings(tmp_path, 2)
    client = TestClient(create_app(demo_service, siblings))
    demo_service.answerer.judge.get()
    siblings.announce(demo_service)
    response = client.get("/ready")
    assert response.status_code == NotYet.status and "1 of 2 processes" in response.json()["detail"]
    with monkeypatch.context() as another:
        another.setattr(os, "getpid", lambda: 1)
        Siblings(tmp_path, 2).announce(demo_service)
    assert client.get("/ready").is_success
