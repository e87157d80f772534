import time
from contextlib import closing
from itertools import islice

import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from app.api.application import create_app
from app.cli.main import cli
from app.corpus.library import Library
from app.errors import Conflict, InvalidInput
from app.evaluation.datasets import read_labelled
from app.service import Service
from app.settings import Settings
from app.synthesis.files import rows_of
from app.synthesis.journal import Journal
from app.synthesis.records import Options


@pytest.fixture
def settings(tmp_path, monkeypatch, passages):
    monkeypatch.setenv("MEDSPAN_DATA_DIR", str(tmp_path))
    with closing(Library(Settings())) as library:
        library.upsert("papers", passages)
    return Settings()


def test_a_run_that_was_killed_mid_line_ends_as_an_unbroken_one(settings, cloze, passages):
    whole, broken = Journal(settings, "whole"), Journal(settings, "broken")
    *_, expected = whole.fill(cloze, passages, Options())
    with closing(broken.fill(cloze, passages, Options())) as run:
        list(islice(run, 3))
        with pytest.raises(Conflict):
            next(broken.fill(cloze, passages, Options()))
    with (settings.data_dir / "pairs/broken.jsonl").open("ab") as file:
        file.write(b'{"document": ["p2", "IL')
    counts = [tally.documents for tally in broken.fill(cloze, passages, Options())]
    assert counts == [2, 3, 4] and expected.pairs >= 4
    assert list(map(rows_of, broken.harvests())) == list(map(rows_of, whole.harvests()))


def test_the_job_and_the_command_write_the_same_file(settings):
    out = settings.data_dir / "out" / "pairs.CSV"
    command = ["generate-qa", "--generator", "cloze", "--limit", "3", "--out", str(out)]
    assert "from 3 documents" in CliRunner().invoke(cli, command, catch_exceptions=False).stdout
    with pytest.raises(InvalidInput, match="add --overwrite"):
        CliRunner().invoke(cli, command, catch_exceptions=False)
    with Service(settings) as service, TestClient(create_app(service)) as client:
        assert client.post("/collections/absent/qa-pairs", json={}).status_code == 404
        assert client.post("/collections/papers/qa-pairs", json={"generator": "gpt"}).status_code == 422
        address = client.post("/collections/papers/qa-pairs", json={"generator": "cloze", "limit": 3}).headers[
            "Location"
        ]
        deadline = time.monotonic() + 120
        while (job := client.get(address).json())["status"] in ("queued", "running") and time.monotonic() < deadline:
            time.sleep(0.1)
        assert client.get(f"{address}/result?format=csv").content == out.read_bytes()
    assert (job["status"], job["report"]["documents"]) == ("succeeded", 3)
    assert job["report"]["pairs"] == len(read_labelled(out)) > 0
