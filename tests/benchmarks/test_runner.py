"""The benchmark runner's own parts. Haystack is too large to load here."""

import json
import sys

import pytest

from app.corpus.documents import Document
from app.errors import Unavailable
from app.evaluation.datasets import LabelledQuestion
from benchmarks import __main__ as runner
from benchmarks import confidence
from benchmarks.server import serve
from benchmarks.suite import Run
from benchmarks.tables import replace_marked, table

FACTS = [("apixaban", "factor Xa"), ("imatinib", "ABL kinase"), ("allopurinol", "xanthine oxidase")]


def test_only_the_marked_table_is_rewritten(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("Before\n<!-- a -->\nold\n<!-- /a -->\nAfter\n<!-- ab -->\nkept\n<!-- /ab -->\n")
    replace_marked(page, "a", table(["x"], [[r"\1"]]))
    assert page.read_text() == (
        "Before\n<!-- a -->\n| x |\n| --- |\n| \\1 |\n<!-- /a -->\nAfter\n<!-- ab -->\nkept\n<!-- /ab -->\n"
    )


@pytest.mark.parametrize(("options", "published"), [([], True), (["--limit", "1"], False), (["--split", "dev"], False)])
def test_full_runs_are_published_even_after_a_failed_suite(tmp_path, monkeypatch, options, published):
    page = tmp_path / "benchmarks.md"
    page.write_text("")
    monkeypatch.setattr(runner, "DOCS", tmp_path)
    monkeypatch.setattr(runner, "SUITES", {"broken": lambda run: 1 / 0, "sound": lambda run: "a result"})
    monkeypatch.setattr(sys, "argv", ["benchmarks", str(tmp_path), *options])
    with pytest.raises(SystemExit, match="Failed: broken"):
        runner.main()
    assert ("a result" in page.read_text()) == published


def test_the_server_answers_and_ignores_the_users_database(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDSPAN_DATABASE_URL", f"sqlite:///{tmp_path}/own.db")
    passage = Document("1", "The antidote for opioid overdose is naloxone.")
    with serve(tmp_path / "data") as server:
        assert server.ranked(LabelledQuestion("q", "What is the antidote?", "factoid", (passage,)))[0] == "naloxone"
    assert not (tmp_path / "own.db").exists()


def test_a_server_that_cannot_start_gives_its_reason(tmp_path):
    with pytest.raises(Unavailable, match="absent-reader"), serve(tmp_path, reader="absent-reader"):
        pass


def test_the_confidence_suite_measures_both_swaps(tmp_path):
    questions = [
        {
            "id": drug,
            "type": "factoid",
            "body": f"Which enzyme does {drug} inhibit?",
            "snippets": [{"text": f"The drug {drug} inhibits {enzyme}."}],
            "exact_answer": [[enzyme]],
        }
        for drug, enzyme in FACTS
    ]
    (tmp_path / "bioasq/golden").mkdir(parents=True)
    (tmp_path / "bioasq/golden/10B1_golden.json").write_text(json.dumps({"questions": questions}))
    result = confidence.run(Run(tmp_path, tmp_path / "data", tmp_path, "dev"))
    assert "| Right top answers kept | 3 | 1.000" in result
    assert "snippets are swapped | 3 |" in result
    assert "entity is swapped | 3 |" in result
    assert "<svg" in (tmp_path / "reliability.svg").read_text()
