import gzip
import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import InvalidInput, NotFound
from app.evaluation.datasets import read_labelled
from app.evaluation.splits import read_split

ADDRESS = "http://www.ncbi.nlm.nih.gov/pubmed/"
SQUAD = {
    "data": [
        {
            "paragraphs": [
                {
                    "context": "Naloxone reverses β-endorphin.",
                    "qas": [
                        {"id": 1, "question": "What reverses it? ", "answers": [{"text": "Naloxone"}] * 2},
                        {"id": 2, "question": "Who?", "answers": [], "is_impossible": True},
                        {"id": 3, "question": "Unlabelled?"},
                    ],
                }
            ]
        }
    ]
}


def bioasq(**fields):
    return {"questions": [{"id": "q", "body": "Which?", "type": "factoid"} | fields]}


def read(folder, content):
    path = folder / "questions.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return read_labelled(path)


@pytest.mark.parametrize(
    ("kind", "exact", "expected"),
    [
        ("factoid", "JNK", (("JNK",),)),
        ("factoid", ["JNK", "Jun kinase"], (("JNK", "Jun kinase"),)),
        ("factoid", [["JNK"], ["Jun kinase", "JNK "]], (("JNK", "Jun kinase"),)),
        ("factoid", [[0]], (("0",),)),
        ("factoid", [[""]], ()),
        ("list", ["a", "b"], (("a",), ("b",))),
        ("list", [["a", "alpha"], ["b"]], (("a", "alpha"), ("b",))),
        ("YesNo", "Yes", (("yes",),)),
        ("summary", None, ()),
    ],
)
def test_bioasq_answers_become_groups_of_synonyms(tmp_path, kind, exact, expected):
    (question,) = read(tmp_path, bioasq(type=kind, exact_answer=exact))
    assert (question.kind, question.answers, question.unanswerable) == (kind.lower(), expected, False)


def test_snippets_get_unique_ids_and_their_pmid(tmp_path):
    snippets = [{"text": " One", "document": ADDRESS + "7"}, {"text": "Two", "document": ADDRESS + "7"}, {"text": "3"}]
    documents = [ADDRESS + "7", "https://pubmed.ncbi.nlm.nih.gov/8/", "9", "https://doi.org/10.1/23"]
    (question,) = read(tmp_path, bioasq(snippets=snippets, documents=documents, ideal_answer="Because."))
    assert len({passage.id for passage in question.passages}) == 3
    assert [passage.metadata.get("pmid") for passage in question.passages] == ["7", "7", None]
    assert question.passages[0].text == " One"
    assert (question.pmids, question.ideal_answers) == (("7", "8", "9"), ("Because.",))


def test_squad_tells_unanswerable_from_unlabelled(tmp_path):
    questions = read(tmp_path, SQUAD)
    assert [(q.id, q.synonyms, q.unanswerable) for q in questions] == [
        ("1", ("Naloxone",), False),
        ("2", (), True),
        ("3", (), False),
    ]


def test_gzipped_mrqa(tmp_path):
    lines = [{"header": {}}, {"context": "A b.", "qas": [{"qid": "x", "question": "Q?", "answers": ["A", "b"]}]}]
    (question,) = read(tmp_path, gzip.compress("\r\n\n".join(map(json.dumps, lines)).encode()))
    assert (question.id, question.synonyms, question.passages[0].text) == ("x", ("A", "b"), "A b.")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_other_unicode_encodings_read_the_same(tmp_path, encoding):
    assert read(tmp_path, json.dumps(SQUAD, ensure_ascii=False).encode(encoding)) == read(tmp_path, SQUAD)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not readable as JSON"),
        (gzip.compress(b'{"questions": []}')[:-6], "not readable as JSON"),
        ({"rows": []}, 'no "questions"'),
        ({"questions": [{"id": "q", "type": "list"}]}, "'body' is missing"),
        (bioasq(type="essay"), "essay"),
        (bioasq(snippets=[{"text": None}]), "'text' holds null"),
        (b'{"header": {}}\n\n{"qas": [}', "line 3"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InvalidInput, match=f"questions.json.*{cause}"):
        read(tmp_path, content)


KEYS = st.sampled_from(["questions", "data", "paragraphs", "qas", "context", "text", "type", "id", "answers"])
VALUES = st.recursive(
    st.none() | st.integers() | KEYS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner)
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.sampled_from(["body", "type", "snippets", "documents", "exact_answer", "ideal_answer", None]), VALUES)
def test_any_json_is_read_or_refused(tmp_path_factory, field, value):
    try:
        questions = read(tmp_path_factory.getbasetemp(), bioasq(**{field: value}) if field else value)
    except InvalidInput as error:
        assert error.code == "invalid_dataset"
    else:
        assert all(isinstance(text, str) for question in questions for text in (question.text, *question.synonyms))


def test_splits_keep_editions_apart(tmp_path):
    golden = tmp_path / "bioasq/golden"
    golden.mkdir(parents=True)
    for batch in ["10B1", "11B1", "11B2", "12B1", "13B1"]:
        (golden / f"{batch}_golden.json").write_text(json.dumps(bioasq(id=batch)))
    assert [question.id for question in read_split(tmp_path, "test")] == ["11B1", "11B2", "12B1"]
    assert read_split(tmp_path, "dev", "list") == []
    with pytest.raises(NotFound, match=r"early\.json"):
        read_split(tmp_path, "train")


def test_reading_needs_only_the_standard_library():
    assert subprocess.run([sys.executable, "-S", "-c", "import app.evaluation.splits"]).returncode == 0
