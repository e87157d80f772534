"""Evidence tables through the command and the job, with the real models. The abstracts are model-written."""

import json
import time
from contextlib import closing
from unittest.mock import Mock

import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from app.api.application import create_app
from app.cli.main import cli
from app.corpus.documents import Document
from app.corpus.jobs.queue import JobQueue
from app.corpus.library import Library
from app.errors import MedspanError
from app.service import Service
from app.settings import Settings
from app.tables.job import EVIDENCE_TABLE
from app.tables.plan import TablePlan
from app.tables.rows import fill
from app.worker import run_job

PAPERS = [
    Document(
        "a",
        "We randomised 120 patients with gout to allopurinol or placebo. The drug tested was allopurinol. "
        "The adverse events were rash, nausea and diarrhoea. Allopurinol reduced gout flares.",
        "Allopurinol for gout",
        {"year": 2020, "authors": ["Ng A"], "pmid": "11", "retracted": True},
    ),
    Document(
        "b", "This retrospective study reviewed 45 children with gout.", None, {"year": "2010 Jan", "authors": "Li B"}
    ),
    Document("c", "The Danube flows east."),
]
QUESTIONS = ["What was the sample size?", "Which drug was tested?", "Was the trial randomised?"]


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MEDSPAN_DATA_DIR", str(tmp_path / "data"))
    with closing(Library(Settings())) as library:
        library.upsert("papers", PAPERS)
        yield library


def table(*arguments):
    return CliRunner().invoke(cli, ["table", *arguments], catch_exceptions=False).stdout


def test_the_job_and_the_command_write_the_same_table(library, tmp_path):
    assert "Retracted: 1" in table(*QUESTIONS, "--out", "t.CSV")
    with Service(Settings()) as service, TestClient(create_app(service)) as client:
        assert client.post("/collections/absent/evidence-tables", json={"questions": QUESTIONS}).status_code == 404
        assert client.post("/collections/papers/evidence-tables", json={"questions": [" "]}).status_code == 422
        address = client.post("/collections/papers/evidence-tables", json={"questions": QUESTIONS}).headers["Location"]
        deadline = time.monotonic() + 120
        while (job := client.get(address).json())["status"] in ("queued", "running") and time.monotonic() < deadline:
            time.sleep(0.1)
        assert client.get(f"{address}/result").content == (tmp_path / "t.CSV").read_bytes()
        assert client.get(f"{address}/result?format=xlsx").content.startswith(b"PK")
        rows = client.get(f"{address}/result?format=json").json()["rows"]
        assert client.get(f"{address}/result?format=json&limit=1").json()["rows"] == rows[:1]
    assert job["report"] == {"papers": 3, "answered": 5, "retracted": 1}
    answers = [[cell and cell["answer"] for cell in row["cells"]] for row in rows]
    assert answers == [["120 patients", "allopurinol", "yes"], ["45 children", None, "no"], [None] * 3]
    assert [(row["authors"], row["year"]) for row in rows] == [(["Ng A"], 2020), (["Li B"], 2010), ([], None)]
    for cell in rows[0]["cells"]:
        assert getattr(PAPERS[0], cell["field"])[cell["start"] : cell["end"]] == cell["quote"]


def test_any_kind_of_question_fills_a_cell(demo_service):
    asked = [
        "List the adverse events of allopurinol.",
        "Did allopurinol reduce gout flares?",
        {"question": "gout flares", "type": "summary"},
    ]
    [(row, _)] = fill(demo_service.answerer, TablePlan(questions=asked, min_score=0), [(PAPERS[0], 1)])
    items, verdict, summary = (cell["answer"] for cell in row["cells"])
    assert (
        {"rash", "nausea"} <= set(items.split("; ")) and verdict in ("yes", "no") and "reduced gout flares" in summary
    )


def test_a_rule_reads_typeset_text_and_quotes_it_unchanged(demo_service):
    paper = Document("d", "We ran a double\u2010blind\u00a0trial.")
    [(row, _)] = fill(demo_service.answerer, TablePlan(questions=["Study design"]), [(paper, 1)])
    assert (row["cells"][0]["answer"], row["cells"][0]["quote"]) == ("double-blind trial", paper.text)


def test_the_command_says_when_a_query_was_cut_short_unasked(library, monkeypatch):
    monkeypatch.setattr("app.tables.plan.HITS_BY_DEFAULT", 1)
    asked = [QUESTIONS[0], "--query", "gout", "--out", "t.csv", "--overwrite"]
    assert "more papers may match" in table(*asked)
    assert "more papers may match" not in table(*asked, "--limit", "1")


def test_a_summary_of_something_else_is_no_answer(demo_service):
    plan = TablePlan(questions=[{"question": "What were the adverse events?", "type": "summary"}])
    [(row, _)] = fill(demo_service.answerer, plan, [(PAPERS[1], 1)])
    assert row["cells"] == [None]


def test_a_resumed_job_keeps_its_rows_and_repeats_none(library):
    queue = JobQueue(library.database)
    job = queue.claim(queue.add("j", EVIDENCE_TABLE.name, "papers", {"questions": QUESTIONS[:1], "limit": 3}))
    queue.save(job, 0.3, {"papers": 1}, [{"document_id": "b"}])
    library.upsert("papers", [Document("0", "It came meanwhile.")])
    run_job(queue.get("j"), Settings(), library)
    assert [row["document_id"] for row in queue.rows("j")] == ["b", "0", "a"]
    assert (queue.get("j").status, queue.get("j").report["papers"]) == ("succeeded", 3)


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ({"filters": {"year_from": 2015}}, "a"),
        ({"filters": {"metadata": {"retracted": False}}, "limit": 1}, "b"),
        ({"query": "children with gout"}, "ba"),
        ({"query": "children with gout", "filters": {"ids": ["11"]}}, "a"),
    ],
)
def test_papers_are_chosen(library, choice, expected):
    stored = json.loads(TablePlan(questions=QUESTIONS, **choice).model_dump_json())
    assert "".join(paper.id for paper, _ in TablePlan(**stored).papers(library, "papers")) == expected


@pytest.mark.parametrize(("most_hits", "reads_all"), [(3, False), (2, True), (1, True)])
def test_a_filter_reads_the_whole_collection_only_if_many_papers_pass(library, monkeypatch, most_hits, reads_all):
    monkeypatch.setattr("app.tables.plan.MAX_HITS", most_hits)
    monkeypatch.setattr(library, "page", Mock(wraps=library.page))
    plan = TablePlan(questions=QUESTIONS, filters={"ids": ["b", "11"]})
    assert [paper.id for paper, _ in plan.papers(library, "papers")] == ["a", "b"]
    assert library.page.called == reads_all


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Which?", "--out", "t.docx"], "must end in"),
        (["Which?", "--out", "old.csv"], "--overwrite"),
        ([" ", "--out", "t.csv"], "questions: "),
        (["Which?", "--out", "old.csv", "--overwrite", "--query", "zebra"], "No paper in papers"),
    ],
)
def test_a_mistake_is_explained_and_changes_no_file(library, tmp_path, arguments, message):
    (tmp_path / "old.csv").write_text("a review")
    with pytest.raises(MedspanError, match=message):
        table(*arguments)
    assert {file.name: file.read_text() for file in tmp_path.iterdir() if file.is_file()} == {"old.csv": "a review"}
