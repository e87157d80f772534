"""`medspan ingest`, `export`, `reindex` and `collections`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from app.errors import MedspanError
from tests.corpus.formats.mock_ncbi import mock_ncbi


@pytest.fixture(autouse=True)
def papers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MEDSPAN_DATA_DIR", str(tmp_path / "data"))
    Path("papers").mkdir()
    Path("papers/a.jsonl").write_text('{"pmid": 1, "abstract": "Insulin lowers glucose."}\n{broken\n')


def medspan(*arguments):
    return CliRunner().invoke(cli, arguments, catch_exceptions=False).stdout


def test_the_report_gives_counts_and_each_skip():
    skip, counts = medspan("ingest", "papers").splitlines()
    assert skip.startswith("Skipped papers/a.jsonl, line 2: it is not valid JSON")
    assert counts == "default: 1 added, 0 updated, 0 unchanged, 1 skipped."
    again = json.loads(medspan("ingest", "papers", "--json"))
    assert (again["added"], again["unchanged"], again["skipped"][0]["place"]) == (0, 1, "papers/a.jsonl, line 2")


def test_a_named_column_then_export_reindex_and_list():
    Path("t.csv").write_text("Title,Findings\nStatins,They lower LDL.\n")
    medspan("ingest", "t.csv", "--column", "text=Findings", "--collection", "mine")
    assert json.loads(medspan("export"))["text"] == "They lower LDL."
    assert medspan("reindex") == "mine: 1 document indexed.\n"
    assert medspan("collections") == "mine: 1 document\n"


def test_a_pubmed_query(monkeypatch):
    with mock_ncbi(dict.fromkeys(range(1, 4), "2020/01/01")) as ncbi:
        monkeypatch.setenv("MEDSPAN_NCBI_URL", ncbi.url)
        assert json.loads(medspan("ingest", "--pubmed", "insulin", "--json"))["added"] == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Give either"),
        (["papers", "--pubmed", "x"], "Give either"),
        (["papers", "--limit", "1"], "--pubmed only"),
        (["--pubmed", "x", "--column", "text=a"], "files only"),
        ([""], "A path is empty"),
        (["papers", "missing.ris"], "missing.ris"),
        (["papers", "--collection", "my papers"], "cannot name a collection"),
        (["papers", "--column", "Findings"], "FIELD=NAME"),
        (["empty.txt"], "Nothing could be imported"),
        (["empty"], "Nothing could be imported"),
    ],
)
def test_a_mistake_is_named_and_creates_nothing(arguments, cause):
    Path("empty.txt").touch()
    Path("empty").mkdir()
    with pytest.raises(MedspanError, match=cause):
        medspan("ingest", *arguments)
    assert medspan("collections") == ""


def test_commands_that_need_no_model_load_no_library_that_they_do_not_use():
    commands = [["ingest", "papers"], ["collections"], ["export"], ["reindex"], ["backup", "copy"]]
    script = f"""
import sys, app.worker
from app.cli.main import cli
for command in {[*commands, ["restore", "copy", "--replace"]]}:
    cli(command, standalone_mode=False)
print(*sys.modules)"""
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "tantivy" in loaded
    assert not {"alembic", "fastapi", "httpx", "lxml", "numpy", "onnxruntime", "openpyxl", "psycopg"} & set(loaded)
