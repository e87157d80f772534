import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.answering.records import Span
from app.corpus.documents import Document
from app.errors import InvalidInput
from app.evaluation.datasets import read_labelled
from app.synthesis.files import FORMATS
from app.synthesis.records import Harvest, Pair


def harvest_of(answer, question="What reverses it?", document_id="d1"):
    document = Document(document_id, f'Intro. {answer} reverses TNF-α; =1+1, "daily".\nDone.')
    pair = Pair(
        question, Span(document, "text", 7, 7 + len(answer)), Span(document, "text", 7, len(document.text)), 0.9
    )
    return Harvest(document, [pair])


def written(name, harvests):
    return "".join(FORMATS[name].pieces(harvests))


def saved(folder, name, content, encoding="utf-8"):
    (folder / name).write_bytes(content.encode(encoding))
    return folder / name


@pytest.mark.parametrize("name", FORMATS)
@given(answer=st.text("ab1β =+-@'\",;%\u2028", min_size=1, max_size=8).filter(lambda text: text == text.strip()))
def test_every_format_reads_back_as_labelled_questions(tmp_path_factory, name, answer):
    harvests = [Harvest(Document("empty", "")), harvest_of(answer), harvest_of("naloxone", document_id="d2")]
    first, second = read_labelled(saved(tmp_path_factory.getbasetemp(), f"pairs.{name}", written(name, harvests)))
    assert (first.text, first.synonyms, second.synonyms) == ("What reverses it?", (answer,), ("naloxone",))
    assert first.passages[0].text == harvests[1].pairs[0].context.quote


def test_squad_offsets_count_into_the_context_and_no_pairs_is_still_json():
    (paragraph,) = json.loads(written("json", [harvest_of("naloxone")]))["data"][0]["paragraphs"]
    assert paragraph["context"][paragraph["qas"][0]["answers"][0]["answer_start"] :].startswith("naloxone")
    assert json.loads(written("json", []))["data"] == []


@pytest.mark.parametrize("cell", ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "SEPT2", "1-2", "007", "15%", "1E5", "TRUE"])
def test_a_cell_that_a_spreadsheet_would_run_or_rewrite_stays_text(cell):
    (row,) = csv.DictReader(io.StringIO(written("csv", [harvest_of(cell, cell, cell)])))
    assert row["question"] == row["answer"] == row["document_id"] == f"'{cell}"


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")])
def test_a_review_is_honoured_however_it_is_saved(tmp_path, separator, encoding):
    rows = [
        ["My review"],
        [],
        ["Question", "Answer", "Context", "KEEP"],
        ["Q1?", "IL-1β", "IL-1β fell", " Yes"],
        [""] * 4,
    ]
    rows += [["Q2?", "x", "y", "No"], ["Q3?", "fell", "IL-1β fell"], ["Q4?", "FELL", "IL-1β fell", "y"]]
    path = saved(tmp_path, "r.CSV", "\r\n".join(map(separator.join, rows)), encoding)
    assert [(each.text, each.synonyms) for each in read_labelled(path)] == [("Q1?", ("IL-1β",)), ("Q4?", ("FELL",))]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("question,answer,context\nQ?,2-Sep,SEPT2 binds", "row 2: the answer '2-Sep' is not in the context"),
        ("question,answer,context,keep\nQ?,a,a,maybe", "row 2: keep is 'maybe'"),
        ("question,answer,context\n,a,a", "row 2 has no question"),
        ("question,answer\nQ?,a", "needs a header row"),
        ("question,answer,context\nQ?,é,é", "Save it as CSV UTF-8"),
    ],
)
def test_a_fault_in_a_review_is_named(tmp_path, content, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_labelled(saved(tmp_path, "r.csv", content, "cp1252"))
