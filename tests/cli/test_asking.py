import json
import shutil
import sys
from contextlib import nullcontext

import pytest
from typer.testing import CliRunner

from app.cli.main import cli, main
from app.corpus.documents import Document
from app.errors import NotFound
from app.service import Service
from app.settings import Settings
from app.shipped_files import MODELS_DIR
from training.cli.main import main as train_main

ENROLLED = "How many adults with migraine were enrolled?"


@pytest.fixture
def medspan(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDSPAN_DATA_DIR", str(tmp_path))
    return lambda *words: CliRunner().invoke(cli, words, catch_exceptions=False).stdout


def test_ask_prints_the_answer_with_its_citation(medspan):
    metadata = {"pmid": "42", "year": 2020, "journal": "Sample J", "retracted": True}
    with Service(Settings()) as service:
        service.library.upsert(
            "mine", [Document("42", "Metformin activates AMPK.", "[bold]On\x1b[2J metformin", metadata)]
        )
    printed = medspan("ask", "Which enzyme does metformin activate?")
    assert printed.startswith("1. AMPK ") and "\x1b" not in printed
    assert "Metformin activates [[AMPK]]." in printed
    assert "RETRACTED [bold]On [2J metformin · Sample J · 2020 · https://pubmed.ncbi.nlm.nih.gov/42/" in printed
    assert json.loads(medspan("ask", "What does metformin activate?", "--json"))["answers"][0]["text"] == "AMPK"
    assert "doesn't say" in medspan("ask", "Which enzyme does aspirin inhibit?")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["Does examplumab reduce migraine attacks?"], ['for "yes"', "RETRACTED", 'for "no"', "no better than"]),
        (
            ["Which drugs are used to treat tuberculosis?", "--type", "LIST"],
            ["- isoniazid ", "[[isoniazid]]", "- ethambutol "],
        ),
        (["How does metformin lower blood glucose?"], ["own words", "glucose production in the liver"]),
        (["Which enzyme does aspirin inhibit?"], ["doesn't say", "came nearest", "Sample: "]),
        ([ENROLLED, "--year-from", "2022", "--where", "retracted=false"], ["1. 655 "]),
        ([ENROLLED, "--id", "sample-trial-a"], ["1. 412 "]),
    ],
)
def test_ask_prints_each_kind_and_takes_filters(medspan, demo_service, monkeypatch, arguments, expected):
    monkeypatch.setattr("app.service.Service", lambda _: nullcontext(demo_service))
    printed = medspan("ask", *arguments)
    assert [part for part in expected if part not in printed] == [], printed


def test_models_use_switches_and_switches_back(medspan):
    def reader():
        return next(line.split()[1] for line in medspan("models").splitlines() if "reader" in line and " yes " in line)

    default = reader()
    medspan("models", "use", "tinyroberta-squad2")
    assert reader() == "tinyroberta-squad2" != default
    medspan("models", "use", default)
    assert reader() == default


@pytest.mark.parametrize(("variable", "cause"), [("MEDSPAN_DEVICE", "MEDSPAN_DEVICE"), ("UNRELATED", "collection")])
def test_a_mistake_gets_one_line(medspan, monkeypatch, capsys, variable, cause):
    monkeypatch.setenv(variable, "abacus")
    monkeypatch.setattr("sys.argv", ["medspan", "ask", "Why?"])
    with pytest.raises(SystemExit, match="1"):
        main()
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_a_chosen_bundle_that_is_gone_says_how_to_go_back(medspan, tmp_path):
    folder = shutil.copytree(MODELS_DIR / "feature-selector", tmp_path / "mine")
    medspan("models", "use", str(folder))
    shutil.rmtree(folder)
    with pytest.raises(NotFound, match="`medspan models use feature-selector` goes back"):
        medspan("models")
    medspan("models", "use", "feature-selector")
    assert "mine" not in medspan("models")


def test_training_without_its_extra_gets_one_line(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "transformers", None)
    monkeypatch.setattr("sys.argv", ["medspan-train", "export", "any", "--out", "any"])
    with pytest.raises(SystemExit, match="1"):
        train_main()
    (line,) = capsys.readouterr().err.splitlines()
    assert "`train` extra" in line
