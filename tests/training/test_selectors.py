import gzip
import json

import pytest
from typer.testing import CliRunner

from app.answering.analysis import ExpectedAnswerType
from app.answering.excerpts import sentences_of
from app.answering.selection import Selector
from app.corpus.documents import Document
from app.errors import MedspanError
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.splits import EDITIONS
from app.inference.bundle import TOKENIZER_FILE, Bundle
from app.inference.catalogue import find_bundle
from app.settings import Settings
from benchmarks.selection_measures import passage_scores, sentence_scores
from training.cli.main import cli
from training.selectors.material import training_material
from training.selectors.pools import EVIDENCE, MENTION, lone_answer_pool, pool_of, trecqa_pools

ASIDES = ["The trial enrolled adults.", "Costs were not reported.", "Follow-up lasted a year."]
TEST_PMID = 999


def fact(number):
    return f"Drug{number} inhibits KIN{number}X."


def bioasq_file(path, numbers):
    questions = [
        {
            "id": str(number),
            "type": "factoid",
            "body": f"What does drug{number} inhibit?",
            "exact_answer": [f"KIN{number}X"],
            "documents": [f"http://www.ncbi.nlm.nih.gov/pubmed/{number}"],
            "snippets": [{"text": text} for text in (ASIDES[number % 3], fact(number))],
        }
        for number in numbers
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"questions": questions}))
    return path


def json_lines(path, records):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("selector-data")
    bioasq_file(folder / "bioasq/early.json", range(1, 121))
    for edition in (*EDITIONS["train"][1:], *EDITIONS["test"]):
        cited = [TEST_PMID] if edition in EDITIONS["test"] else []
        bioasq_file(folder / f"bioasq/golden/{edition.upper()}1_golden.json", cited)
    abstracts = [
        {"pmid": number, "title": "A trial", "abstract": " ".join([ASIDES[1], fact(number), ASIDES[2]])}
        for number in [*range(1, 31), TEST_PMID]
    ]
    abstracts[-1]["abstract"] = "Drug1 inhibits something."
    json_lines(folder / "pubmed/abstracts.jsonl.gz", abstracts)
    trecqa = [
        {
            "id": str(number),
            "question": f"Who built tower {number} ?",
            "candidates": [{"text": f"Mason built tower {number} .", "label": 1}]
            + [{"text": text, "label": 0} for text in ASIDES],
        }
        for number in range(20)
    ]
    json_lines(folder / "trecqa/train-all.rebuilt.jsonl.gz", trecqa)
    return folder


def train(*arguments):
    return CliRunner().invoke(cli, ["selector", *map(str, arguments)], catch_exceptions=False)


def best_sentence(folder, terminology):
    sentences = sentences_of([Document(str(at), text) for at, text in enumerate([ASIDES[0], fact(500), ASIDES[1]])])
    selector = Selector(Bundle.open(folder), Settings(), terminology)
    return selector.rank("What does drug500 inhibit?", ExpectedAnswerType("entity", None, None), sentences)[0].text


def test_a_trained_selector_serves_and_a_seed_repeats_it(data, tmp_path, terminology):
    own = bioasq_file(tmp_path / "own.json", [200])
    for name in ("one", "two"):
        train(data, "--out", tmp_path / name, "--also", own)
    assert best_sentence(tmp_path / "one", terminology) == fact(500)
    assert Bundle.open(tmp_path / "one").fingerprint == Bundle.open(tmp_path / "two").fingerprint
    assert "own.json" in Bundle.open(tmp_path / "one").manifest.training_data


def test_a_cross_encoder_is_adapted_exported_and_served(data, tmp_path, terminology):
    import transformers

    tokenizer_file = str(find_bundle("cross-encoder-selector").file(TOKENIZER_FILE))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=tokenizer_file)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    model = transformers.BertForSequenceClassification(transformers.BertConfig(num_labels=1, **sizes))
    for part in (tokenizer, model):
        part.save_pretrained(tmp_path / "base")
    train(data, "--out", tmp_path / "bundle", "--cross-encoder", tmp_path / "base")
    assert "logit" in Bundle.open(tmp_path / "bundle").manifest.config["features"]
    assert best_sentence(tmp_path / "bundle", terminology) == fact(500)


def test_abstracts_that_test_questions_cite_are_never_learned_from(data):
    pools = training_material(data).sources["abstracts"]
    used = {sentence.span.document.id for pool in pools for sentence in pool.sentences}
    assert "1" in used
    assert str(TEST_PMID) not in used


def test_missing_data_and_unlabelled_files_are_named(data, tmp_path):
    with pytest.raises(MedspanError, match="train-all"):
        train(tmp_path, "--out", tmp_path / "bundle")
    with pytest.raises(MedspanError, match=r"empty\.json has no question"):
        train(data, "--out", tmp_path / "bundle", "--also", bioasq_file(tmp_path / "empty.json", []))
    assert not (tmp_path / "bundle").exists()


def test_trecqa_is_shuffled_so_that_the_files_order_scores_nothing(data):
    scores = [passage_scores(pool, pool.sentences)["MAP"] for pool in trecqa_pools(data, "train-all.rebuilt")]
    assert sum(scores) / len(scores) < 0.75


def test_labels_tell_evidence_from_a_bare_mention():
    snippet = Document("s", "Rituximab depletes B cells.")
    question = LabelledQuestion("q", "What depletes B cells?", "factoid", (snippet,), (("rituximab",),))
    pool = pool_of(question, [Document("a", f"{ASIDES[0]} {snippet.text} Rituximab costs were high.")])
    assert pool.labels == [0, EVIDENCE, MENTION]
    lone = lone_answer_pool(pool_of(question, [snippet]), pool)
    assert [each.text for each, label in zip(lone.sentences, lone.labels, strict=True) if label] == [snippet.text]
    assert len(lone.sentences) == 2


def test_recall_counts_only_what_fits_the_budget():
    question = LabelledQuestion("q", "Which drug?", "factoid", (), (("naloxone",),))
    pool = pool_of(question, [Document("a", "word " * 120), Document("b", "Naloxone.")])
    assert sentence_scores(pool, pool.sentences) == {
        "MAP": 0.5,
        "recall at 500": 0.0,
        "recall at 1500": 1.0,
        "recall at 3000": 1.0,
    }
