import gzip
import json
import random

import pytest
import transformers
from typer.testing import CliRunner

from app.answering.pipeline import Answerer
from app.corpus.documents import Document
from app.inference.bundle import TOKENIZER_FILE
from app.inference.catalogue import DEFAULT_BUNDLES, find_bundle
from app.settings import Settings
from training.cli.main import cli
from training.judges.data import read_material
from training.judges.rewriting import Claim, claim_of, reversed_question, with_answer

DRUGS = ["Aspirin", "Metformin", "Warfarin", "Naloxone"]
SAYING = {"yes": "{} reduced pain.", "no": "{} never helped anyone."}


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = "\n".join(map(json.dumps, records)).encode()
    path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)


def bioasq(edition):
    questions = []
    for number, (drug, answer) in enumerate((drug, answer) for drug in DRUGS for answer in SAYING):
        address = f"http://www.ncbi.nlm.nih.gov/pubmed/{edition}{number}"
        asked = {"id": f"{edition}-{number}", "type": "yesno", "body": f"Does {drug} reduce pain?"}
        snippets = [{"text": SAYING[answer].format(drug), "document": address}]
        questions.append(asked | {"exact_answer": answer, "snippets": snippets, "documents": [address]})
    return {"questions": questions}


@pytest.fixture
def data(tmp_path):
    write(tmp_path / "bioasq/early.json", bioasq(3))
    for edition in range(4, 13):
        write(tmp_path / f"bioasq/golden/{edition}B1_golden.json", bioasq(edition))
    abstracts = [{"pmid": 500 + at, "title": f"{drug} in asthma", "abstract": "None."} for at, drug in enumerate(DRUGS)]
    write(tmp_path / "pubmed/abstracts.jsonl.gz", *abstracts, {"pmid": 110, "title": "Cited", "abstract": "By test."})
    study = {"QUESTION": "Is it so?", "CONTEXTS": ["We looked."], "LONG_ANSWER": "It is.", "final_decision": "yes"}
    write(tmp_path / "pubmedqa/ori_pqal.json.gz", {"1": study, "2": study})
    write(tmp_path / "pubmedqa/test_ground_truth.json", {"2": "yes"})
    write(tmp_path / "scifact/corpus.jsonl.gz", {"_id": "1", "title": "Iron", "text": "Iron is a metal."})
    write(tmp_path / "scifact/queries.jsonl.gz", {"_id": "1", "text": "Iron is rare.", "metadata": {}})
    (tmp_path / "scifact/qrels").mkdir()
    (tmp_path / "scifact/qrels/train.tsv").write_text("query-id\tcorpus-id\tscore\n1\t1\t1\n")
    return tmp_path


def test_a_judge_learns_is_calibrated_and_is_served(data, tmp_path, monkeypatch):
    transformers.set_seed(0)
    sizes = {"d_model": 32, "d_ff": 32, "d_kv": 16, "num_heads": 2, "num_layers": 1, "decoder_start_token_id": 0}
    config = transformers.T5Config(**sizes, feed_forward_proj="gated-gelu", tie_word_embeddings=False)
    transformers.T5ForConditionalGeneration(config).save_pretrained(tmp_path / "base")
    tokenizer = find_bundle(DEFAULT_BUNDLES["generator"]).file(TOKENIZER_FILE)
    transformers.PreTrainedTokenizerFast(tokenizer_file=str(tokenizer)).save_pretrained(tmp_path / "base")
    monkeypatch.setattr("training.plan.checkpoint_file", lambda *_: tmp_path / "checkpoint.pt")
    words = ["judge", data, "--base", tmp_path / "base", "--out", tmp_path / "own", "--epochs", 12]
    CliRunner().invoke(cli, [*map(str, words), "--learning-rate", "0.02"], catch_exceptions=False)

    answerer = Answerer(Settings(judge=str(tmp_path / "own")))
    for expected, text in SAYING.items():
        result = answerer.answer("Does Aspirin reduce pain?", [Document("a", text.format("Aspirin"))], 1, 0, "yesno")
        assert result.answers[0].text == expected


def test_test_questions_and_their_articles_are_kept_out(data):
    material = read_material(data, [])
    questions = [*material.yes_no, *material.held_out, *material.studies, *material.held_out_studies]
    assert {each.id.partition("-")[0] for each in questions} == {"1", *map(str, range(3, 11))}
    assert {each.id for each in material.yes_no}.isdisjoint(each.id for each in material.held_out)
    assert [each.id for each in material.abstracts] == ["500", "501", "502", "503"]


@pytest.mark.parametrize(
    ("statement", "claim"),
    [
        ("Ramipril reduces proteinuria: a trial.", Claim("Does ramipril reduce proteinuria?", True)),
        ("RESULTS: Zinc did not significantly shorten colds.", Claim("Does zinc shorten colds?", False)),
        ("TP53 is not required for arrest, but p21 is.", Claim("Is TP53 required for arrest?", False)),
        ("We asked whether zinc reduces colds.", None),
        ("Zinc is neither safe nor useful.", None),
    ],
)
def test_a_statement_becomes_a_question_with_its_answer(statement, claim):
    assert claim_of(statement) == claim


def test_a_question_is_reversed_only_where_that_is_unambiguous():
    assert reversed_question("Is leptin higher in obesity?", random.Random(0)) == "Is leptin lower in obesity?"
    assert reversed_question("Does low sodium increase falls?", random.Random(0)) is None


def test_a_factoid_takes_an_answer():
    assert with_answer("What is the target of nivolumab?", "PD-1") == "Is PD-1 the target of nivolumab?"
    assert with_answer("Which enzyme does aspirin inhibit?", "COX") == "Does aspirin inhibit COX?"
    assert with_answer("How many genes are there?", "20") is None
