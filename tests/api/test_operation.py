import json
import logging
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest

from app.errors import Unavailable
from app.logs import PrivateFormatter
from tests.api.conftest import wait_until
from tests.api.fuzzing import fuzz

KEY, SECRET = "a-key-0123456789abcdef", "Zebrafishine"
QUESTION = {"question": f"What does {SECRET} block?", "passages": [{"text": f"{SECRET} blocks calcium channels."}]}
SERVE = [sys.executable, "-c", "from app.cli.main import main; main()", "serve", "--port", "0"]
LOAD_FOR_EVER = """
from app.answering.pipeline import Answerer
from app.inference.devices import PROBE_GRAPH
from app.inference.sessions import open_session

def load(*_):
    while True:
        open_session(PROBE_GRAPH)

Answerer.__init__ = load
"""


@contextmanager
def serving(tmp_path, command=SERVE, **settings):
    log = tmp_path / "log"
    settings = {"data_dir": str(tmp_path), "api_key": KEY, "log_level": "debug", **settings}
    environment = os.environ | {f"MEDSPAN_{name.upper()}": value for name, value in settings.items()}
    with log.open("w") as file, subprocess.Popen(command, env=environment, stdout=file, stderr=file) as process:
        try:
            wait_until(lambda: "http://" in log.read_text())
            address = re.findall(r"http://[\d.:]+", log.read_text())[0]
            with httpx.Client(base_url=address, headers={"authorization": f"Bearer {KEY}"}, trust_env=False) as client:
                client.timeout = 60
                yield process, client, log
        finally:
            process.kill()


def stop_during_a_batch(process, client, size):
    with ThreadPoolExecutor(1) as pool:
        batch = pool.submit(client.post, "/answer/batch", json={"questions": [QUESTION] * size})
        wait_until(lambda: batch.done() or 'running_requests{queue="batches"} 1' in client.get("/metrics").text)
        process.send_signal(signal.SIGTERM)
    assert process.wait(30) == 0
    return batch.result()


def test_the_log_tells_of_each_request_but_nothing_in_it_and_sigterm_drains(tmp_path, demo_service):
    assert demo_service.answerer
    with serving(tmp_path, root_path="/qa/") as (process, client, log):
        assert client.post("/answer", json=QUESTION, headers={"x-request-id": "from-the-proxy"}).status_code == 200
        client.post("/answer", json={SECRET: SECRET})
        client.post("/collections/c/documents", json={"documents": [{"id": SECRET, "text": SECRET}]})
        client.post("/collections/c/imports", files={"file": (f"{SECRET}.xlsx", SECRET)})
        for path in (f"/collections/c/documents/{SECRET}", f"/{SECRET}", f"/jobs?limit={SECRET}"):
            client.get(path)
        client.request(SECRET, "/answer", headers={"authorization": f"Bearer {SECRET}", "x-request-id": f"? {SECRET}"})
        metrics = client.get("/metrics").text
        assert "/qa/openapi.json" in client.get("/docs", headers={"authorization": ""}).text
        assert len(stop_during_a_batch(process, client, 30).json()["results"]) == 30
    text = log.read_text() + metrics
    assert SECRET.lower() not in text.lower() and KEY not in text
    assert 'medspan_stage_seconds_count{stage="read"} 1.0' in metrics
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    (line,) = [each for each in lines if each.get("request_id") == "from-the-proxy"]
    assert (line["method"], line["route"], line["status"]) == ("POST", "/answer", 200)
    assert {"/collections/{name}/documents/{id}", "other"} < {each.get("route") for each in lines}


def test_work_that_outlasts_the_drain_gets_a_503(tmp_path, demo_service):
    assert demo_service.answerer
    with serving(tmp_path, drain_seconds="0") as (process, client, _):
        response = stop_during_a_batch(process, client, 1000)
    assert (response.status_code, response.json()["code"]) == (503, "shutting_down")


def test_sigterm_while_a_model_loads_is_a_clean_exit(tmp_path):
    command = [*SERVE[:2], LOAD_FOR_EVER + SERVE[2], *SERVE[3:]]
    with serving(tmp_path, command) as (process, client, log):
        assert client.get("/ready").status_code == 503
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 0
    assert "Finished server process" in log.read_text()


def test_a_bundle_from_a_newer_release_stops_the_start(tmp_path):
    (tmp_path / "manifest.json").write_text('{"format_version": 99, "something_new": true}')
    start = subprocess.run(SERVE, env=os.environ | {"MEDSPAN_READER": str(tmp_path)}, capture_output=True, text=True)
    assert start.returncode == 1 and "upgrade medspan" in start.stderr and "Traceback" not in start.stderr


@pytest.mark.parametrize("as_json", [True, False])
def test_an_unexpected_failure_is_logged_without_its_message(demo_client, demo_service, monkeypatch, caplog, as_json):
    def fail(query):
        try:
            int(query.question)
        except ValueError as error:
            logging.getLogger("a.library").warning("Cannot read %s", query.question)
            raise KeyError(query.question) from error

    monkeypatch.setattr(demo_service, "answer", fail)
    caplog.handler.setFormatter(PrivateFormatter(as_json))
    response = demo_client.post("/answer", json=QUESTION)
    assert (response.status_code, response.json()["code"]) == (500, "internal_error")
    assert SECRET not in caplog.text + response.text
    assert all(each in caplog.text for each in ("ValueError", "KeyError", "in fail", response.headers["x-request-id"]))


def test_an_outage_is_a_503_on_ready_and_on_questions_but_not_on_health(demo_client, demo_service, monkeypatch):
    def down(*_):
        raise Unavailable("search_down", "The search engine does not answer.")

    assert demo_service.answerer
    with monkeypatch.context() as outage:
        outage.setattr(demo_service.library, "check", down)
        outage.setattr(demo_service.library, "search", down)
        for response in (demo_client.get("/ready"), demo_client.post("/answer", json={"question": "Why?"})):
            assert (response.status_code, response.json()["code"]) == (503, "search_down")
            assert int(response.headers["retry-after"]) > 0
        assert demo_client.get("/health").status_code == 200
    assert demo_client.get("/ready").status_code == 200


def test_schemathesis_finds_no_failure_and_no_mismatch(demo_client, demo_service):
    """A quick pass. fuzzing.py is the command for a thorough one."""
    demo_client.post("/generate-qa", json={"passages": [], "generator": "cloze"})  # These two build the models.
    demo_service.answerer.judge.get()
    assert fuzz("--phases", "examples,fuzzing", "--max-examples", "3", run_jobs="false") == 0
