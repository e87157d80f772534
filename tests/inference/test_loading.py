"""A first start, with the hub's download held up by the test."""

import threading
import time

import pytest
from fastapi.testclient import TestClient

from app.api.application import create_app
from app.errors import Unavailable
from app.inference import loading
from app.service import Service
from app.settings import Settings

PASSAGES = [{"id": "1", "text": "Metformin activates AMPK."}]
FACTOID = {"question": "Which enzyme does metformin activate?", "passages": PASSAGES}
YES_NO = {"question": "Does metformin activate AMPK?", "passages": PASSAGES, "type": "yesno"}


class Hub:
    def __init__(self):
        self.begun, self.ends, self.failures = threading.Event(), threading.Event(), []
        self.stage = "judge"

    def download(self, base, on_progress):
        if self.failures:
            raise self.failures.pop()
        on_progress(250e6, 1000e6)
        self.begun.set()
        self.ends.wait(60)


@pytest.fixture
def hub(monkeypatch):
    hub = Hub()
    monkeypatch.setattr(loading, "download", hub.download)
    monkeypatch.setattr(loading, "_download_states", {})
    monkeypatch.setattr(loading, "_PATIENCE_WITH_A_DOWNLOAD_SECONDS", 0.05)
    monkeypatch.setattr(
        loading.BackgroundLoad, "_is_unbuilt", lambda load: load._stage == hub.stage and not hub.ends.is_set()
    )
    yield hub
    hub.ends.set()


@pytest.fixture
def service(tmp_path):
    with Service(Settings(data_dir=tmp_path)) as service:
        yield service


def test_factoids_are_served_while_the_judge_downloads(hub, service):
    client = TestClient(create_app(service))
    service.load_in_background()
    assert hub.begun.wait(120)
    assert client.post("/answer", json=FACTOID).json()["answers"][0]["text"] == "AMPK"
    assert client.get("/models").json()["judge"]["provider"] is None
    for refused in (client.post("/answer", json=YES_NO), client.get("/ready")):
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
        assert "judge flan-t5-yes-no is downloading: 250 of 1,000 MB (25%)" in refused.json()["detail"]

    hub.ends.set()
    assert client.post("/answer", json=YES_NO).json()["answers"][0]["text"] == "yes"
    assert client.get("/ready").status_code == 200
    assert client.get("/models").json()["judge"]["provider"] == "CPUExecutionProvider"


def test_a_readiness_check_names_a_failed_download_and_tries_it_again(hub, service):
    hub.failures.append(Unavailable("download_failed", "The network is down."))
    service.load_in_background()
    while service.answerer.judge.last_failure is None:
        time.sleep(0.05)
    with pytest.raises(Unavailable, match="The network is down"):
        service.check_ready()
    assert hub.begun.wait(10)


def test_the_readers_download_is_retried_and_shows_its_progress(hub, service, caplog):
    hub.stage = "reader"
    hub.failures.append(Unavailable("download_failed", "The network is down."))
    service.load_in_background()
    while "The models did not load" not in caplog.text:
        time.sleep(0.05)
    with pytest.raises(Unavailable, match="The network is down"):
        service.check_ready()
    assert hub.begun.wait(10)
    with pytest.raises(Unavailable, match=r"The reader \S+ is downloading: 250 of 1,000 MB"):
        service.check_ready()


def test_without_a_server_only_a_yes_no_question_loads_the_judge(hub, service):
    assert TestClient(create_app(service)).post("/answer", json=FACTOID).status_code == 200
    assert not hub.begun.is_set()


def test_first_requests_at_once_share_their_generators(service):
    """From Python 3.12, `cached_property` lets each of several threads run its function."""
    assert Service.synthesisers.func(service) is Service.synthesisers.func(service) is service.synthesisers
