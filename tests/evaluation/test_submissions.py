"""`medspan predict` with the real models, and scoring what it writes."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from app.cli.main import cli
from app.corpus.documents import Document, Part
from app.corpus.formats.outline import Outline
from app.errors import MedspanError
from app.evaluation.submissions import as_in_pubmed, entries, ideal_answer
from app.service import Service
from app.settings import Settings

ADDRESS = "http://www.ncbi.nlm.nih.gov/pubmed/7"
TITLE = "Treating opioid overdose."
ABSTRACT = (
    "The antidote for opioid overdose is naloxone. Naloxone reverses respiratory depression. "
    "The signs of opioid overdose are miosis, coma and apnea."
)
SNIPPET = {"document": ADDRESS, "text": ABSTRACT, "beginSection": "abstract", "endSection": "abstract"}
SNIPPET |= {"offsetInBeginSection": 0, "offsetInEndSection": len(ABSTRACT)}
GOLD = [
    {"id": kind, "type": kind, "body": body, "exact_answer": answer, "ideal_answer": [ABSTRACT]}
    | {"documents": [ADDRESS], "snippets": [SNIPPET]}
    for kind, body, answer in [
        ("factoid", "What is the antidote for opioid overdose?", [["naloxone"]]),
        ("list", "List the signs of opioid overdose.", [["miosis"], ["coma"], ["apnea"]]),
        ("yesno", "Is naloxone the antidote for opioid overdose?", "yes"),
        ("summary", "Describe opioid overdose.", None),
    ]
]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MEDSPAN_DATA_DIR", str(tmp_path / "data"))
    write("gold.json", GOLD)


def write(name, questions):
    Path(name).write_text(json.dumps({"questions": questions}))
    return name


def medspan(*arguments):
    return CliRunner().invoke(cli, arguments, catch_exceptions=False)


def predicted(questions, *options):
    medspan("predict", write("test.json", questions), "--out", "out/run.json", *options)
    return {each["id"]: each for each in json.loads(Path("out/run.json").read_text())["questions"]}


def means(*options):
    report = json.loads(medspan("evaluate", "gold.json", "--json", *options).stdout)
    return {name: estimate["mean"] for name, estimate in report["metrics"].items()}


def without(questions, *fields):
    return [{name: value for name, value in each.items() if name not in fields} for each in questions]


def test_a_submission_holds_every_question_and_scores_as_the_pipeline_does():
    bare = [each | {"id": f"bare {each['id']}"} for each in without(GOLD, "snippets")]
    run = predicted(without(GOLD + bare, "exact_answer", "ideal_answer"))
    assert run["factoid"]["exact_answer"][0] == ["naloxone"] and len(run["factoid"]["exact_answer"]) <= 5
    assert ["coma"] in run["list"]["exact_answer"]
    assert run["yesno"]["exact_answer"] in ("yes", "no")
    assert "exact_answer" not in run["summary"] and "documents" not in run["summary"]
    assert all("opioid" in run[each["id"]]["ideal_answer"] for each in GOLD)
    assert [run[each["id"]].get("exact_answer") for each in bare] == [[], [], "yes", None]
    submitted, direct = means("--submission", "out/run.json"), means("--type", "AUTO")
    assert direct["kind_accuracy"] == 1
    assert submitted == {
        name: value for name, value in direct.items() if not name.endswith(("recognised", "kind_accuracy"))
    }


def test_phase_a_cites_only_pubmed_with_its_offsets():
    with Service(Settings()) as service:
        service.library.upsert(
            "papers", [Document("a", ABSTRACT, TITLE, {"pmid": "7"}), Document("8", "Opioid overdose.")]
        )
    run = predicted(without(GOLD, "snippets", "documents", "exact_answer", "ideal_answer"), "--collection", "papers")
    assert run["factoid"]["documents"] == [ADDRESS] and run["factoid"]["exact_answer"][0] == ["naloxone"]
    for snippet in run["factoid"]["snippets"]:
        section = {"title": TITLE, "abstract": ABSTRACT}[snippet["beginSection"]]
        assert section[snippet["offsetInBeginSection"] : snippet["offsetInEndSection"]] == snippet["text"]
    scores = means("--submission", "out/run.json")
    assert scores["documents_map"] == scores["snippets_recall"] == 1


def test_only_what_a_submission_attempts_is_scored_and_gaps_are_misses():
    scores = means("--submission", write("a.json", [{"id": each["id"], "documents": [ADDRESS]} for each in GOLD[:3]]))
    assert scores == dict.fromkeys(["documents_precision", "documents_recall", "documents_f1", "documents_map"], 0.75)


def test_a_phase_b_batch_scores_a_phase_a_run_and_nothing_else():
    write("gold.json", without(GOLD, "exact_answer", "ideal_answer"))
    scores = means("--submission", write("a.json", [{"id": each["id"], "documents": [ADDRESS]} for each in GOLD]))
    assert scores["documents_map"] == 1
    for options in ([], ["--submission", write("b.json", without(GOLD, "documents", "snippets"))]):
        with pytest.raises(MedspanError, match="no gold answers"):
            means(*options)


def test_a_failed_run_keeps_the_earlier_details():
    Path("details.jsonl").write_text("earlier")
    write("gold.json", without(GOLD, "exact_answer", "ideal_answer"))
    with pytest.raises(MedspanError):
        means("--submission", write("b.json", without(GOLD, "documents", "snippets")), "--details", "details.jsonl")
    assert Path("details.jsonl").read_text() == "earlier"


def test_only_the_first_string_of_an_entry_counts():
    run = [
        {"id": "factoid", "exact_answer": [["Narcan", "naloxone"], ["Naloxone"]]},
        {"id": "yesno", "exact_answer": "Yes"},
    ]
    scores = means("--submission", write("b.json", run))
    assert (scores["mrr"], scores["yesno_accuracy"], scores["list_f1"]) == (0.5, 1, 0)


@pytest.mark.parametrize(
    ("questions", "out", "message"),
    [
        (GOLD, "./in.json", "would overwrite"),
        (without(GOLD, "snippets"), "o.json", "--collection"),
        ([], "o.json", "no q"),
    ],
)
def test_mistakes_are_explained(questions, out, message):
    with pytest.raises(MedspanError, match=message):
        medspan("predict", write("in.json", questions), "--out", out)


@given(st.lists(st.integers(0, 260)))
def test_an_ideal_answer_keeps_to_200_words(lengths):
    words = len(ideal_answer("word " * length for length in lengths).split())
    assert words <= 200 and bool(words) == any(lengths)


def test_an_ideal_answers_sentences_do_not_run_together():
    assert ideal_answer(["It is a protease (GZMB) ", "It kills.", "Why?"]) == "It is a protease (GZMB). It kills. Why?"


def test_entries_keep_to_the_limits():
    items = ["IL-6", "il-6", "x" * 101, *map(str, range(200))]
    assert entries("list", items) == ("IL-6", *map(str, range(99)))
    assert len(entries("factoid", items)) == 5


def test_a_full_text_is_cut_to_its_abstract():
    outline = Outline()
    for level, heading, text in [
        (1, "Abstract", ""),
        (2, "Aims", "We ask."),
        (2, "Results", "It fell."),
        (1, "Methods", "Mice."),
    ]:
        outline.heading(level, heading)
        outline.add(text)
    assert as_in_pubmed(Document("1", outline.text, parts=outline.parts)).text == "AIMS: We ask. RESULTS: It fell."
    assert as_in_pubmed(Document("1", "A page of a PDF.", parts=(Part(0, page=1),))).text == ""
