"""`medspan evaluate`, with the real reader."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from app.corpus.documents import Document
from app.errors import MedspanError
from app.service import Service
from app.settings import Settings

ETHOSUXIMIDE = "Ethosuximide blocks T-type calcium channels."
NALOXONE = "The antidote for opioid overdose is naloxone."


def factoid(body, snippet, answer):
    return {"id": body, "type": "factoid", "body": body, "snippets": [{"text": snippet}], "exact_answer": [answer]}


QUESTIONS = [
    factoid("What is the antidote for opioid overdose?", NALOXONE, ["Narcan", "Naloxone"]),
    factoid("Which channels does ethosuximide block?", ETHOSUXIMIDE, ["not in the text"]),
    {"id": "y", "type": "yesno", "body": "Is it?", "exact_answer": "yes"},
    {"id": "u", "type": "factoid", "body": "Which?"},
]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MEDSPAN_DATA_DIR", str(tmp_path / "data"))
    write("bioasq.json", {"questions": QUESTIONS})


def write(name, content):
    Path(name).write_text(json.dumps(content))
    return name


def factoids(*arguments):
    return medspan("evaluate", *arguments, "--only", "factoid")


def medspan(*arguments):
    return CliRunner().invoke(cli, arguments, catch_exceptions=False).stdout


def means(report):
    return {name: estimate["mean"] for name, estimate in report["metrics"].items()}


def test_files_are_scored_apart_and_together(tmp_path):
    one = write("one.json", {"questions": QUESTIONS[:1]})
    report = json.loads(factoids("bioasq.json", one, "--json", "--details", "details.jsonl"))
    assert (report["questions"], report["left_out"]) == (3, {"unlabelled": 1, "yesno": 1})
    assert [means(part)["mrr"] for part in [*report["files"], report]] == pytest.approx([0.5, 1, 2 / 3])
    details = [json.loads(line) for line in (tmp_path / "details.jsonl").read_text().splitlines()]
    assert [line["strict"] for line in details] == [1, 0, 1]
    assert details[0]["chosen"] == "naloxone"


def test_the_text_report_says_what_was_left_out():
    text = factoids("bioasq.json")
    assert "bioasq.json: 2 scored; left out 1 unlabelled, 1 yesno" in text
    assert "0.500 (0.000 to 1.000)" in text


@pytest.mark.parametrize("options", [[], ["--reader-only"]])
def test_unanswerable_questions_reward_declining_and_none_is_read_twice(options, monkeypatch):
    asked, answer = [], Service.answer
    monkeypatch.setattr(Service, "answer", lambda service, query: asked.append(query) or answer(service, query))
    questions = [
        {"id": 1, "question": QUESTIONS[0]["body"], "answers": [{"text": "naloxone"}]},
        {"id": 2, "question": "Which gene is mutated in cystic fibrosis?", "answers": [], "is_impossible": True},
    ]
    file = write("squad.json", {"data": [{"paragraphs": [{"context": NALOXONE, "qas": questions}]}]})
    scores = means(json.loads(medspan("evaluate", file, "--json", *options)))
    assert (scores["em"], scores["no_answer_em"], scores["mrr"]) == (1, 1, 1)
    assert len(asked) == (0 if options else 2)


def test_a_collection_replaces_the_snippets():
    with Service(Settings()) as service:
        service.library.upsert("papers", [Document("1", NALOXONE)])
    file = write("other.json", {"questions": [QUESTIONS[0] | {"snippets": [{"text": ETHOSUXIMIDE}]}]})
    assert means(json.loads(medspan("evaluate", file, "--json", "--collection", "papers")))["strict"] == 1


@pytest.mark.parametrize(
    ("questions", "options", "message"),
    [
        (QUESTIONS[3:], [], "no gold answers"),
        (QUESTIONS[2:3], ["--only", "factoid"], "no factoid questions"),
        ([QUESTIONS[0] | {"snippets": []}], [], "--collection"),
        (QUESTIONS, ["--collection", "absent"], "absent"),
        (QUESTIONS, ["--collection", "papers", "--reader-only"], "Leave out --collection"),
        (QUESTIONS, ["--type", "auto", "--submission", "bad.json"], "Leave out --type auto"),
        (QUESTIONS, ["--submission", "absent.json"], "not a file"),
        ([QUESTIONS[0] | {"id": "other"}], ["--submission", "bioasq.json"], "none of these questions"),
        (QUESTIONS, ["--details", "./bad.json"], "would overwrite"),
    ],
)
def test_mistakes_are_explained(questions, options, message):
    with pytest.raises(MedspanError, match=message):
        medspan("evaluate", write("bad.json", {"questions": questions}), *options)
