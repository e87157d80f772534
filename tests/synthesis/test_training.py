import json

import pytest
import transformers
from typer.testing import CliRunner

from app.answering.records import Span
from app.corpus.documents import Document
from app.inference.bundle import TOKENIZER_FILE, Bundle
from app.inference.catalogue import DEFAULT_BUNDLES, find_bundle
from app.service import Service
from app.settings import Settings
from app.synthesis.prompts import Cue
from app.synthesis.writers import NeuralWriter
from training.cli.main import cli

SENTENCE = "Serum IL-1β falls with anakinra in acute gout."
QUESTION = "With what does serum IL-1β fall in gout?"


@pytest.fixture
def train(tmp_path, monkeypatch):
    """Trains a small model with random weights and a shipped bundle's vocabulary, until it knows one example."""
    qas = [{"id": "1", "question": QUESTION, "answers": [{"text": "anakinra"}]}]
    (tmp_path / "labelled.json").write_text(json.dumps({"qas": qas, "context": SENTENCE}))

    def run(stage, model, *options):
        tokenizer = find_bundle(DEFAULT_BUNDLES[stage]).file(TOKENIZER_FILE)
        model.save_pretrained(tmp_path / "base")
        transformers.PreTrainedTokenizerFast(tokenizer_file=str(tokenizer)).save_pretrained(tmp_path / "base")
        words = [stage, tmp_path / "labelled.json", "--base", tmp_path / "base", "--out", tmp_path / stage, *options]
        with monkeypatch.context() as patch:
            patch.setenv("MEDSPAN_CACHE_DIR", str(tmp_path / "cache"))
            CliRunner().invoke(cli, [*map(str, words), "--repeats", "1"], catch_exceptions=False)
        return Bundle.open(tmp_path / stage)

    transformers.set_seed(0)
    return run


def test_a_generator_learns_and_is_served_with_its_rare_characters(train, tmp_path):
    sizes = {"d_model": 64, "d_ff": 64, "d_kv": 16, "num_heads": 2, "num_layers": 1}
    config = transformers.T5Config(
        **sizes, feed_forward_proj="gated-gelu", tie_word_embeddings=False, decoder_start_token_id=0
    )
    options = ["--epochs", "120", "--rank", "16", "--learning-rate", "0.01"]
    bundle = train("generator", transformers.T5ForConditionalGeneration(config), *options)
    writer = NeuralWriter(bundle, Settings(cache_dir=tmp_path))
    assert writer.write([Cue(*SENTENCE.partition("anakinra"))]) == [QUESTION]


def test_a_tagger_learns_and_carries_its_word_lists(train, tmp_path):
    (tmp_path / "words.txt").write_text("acute 0.1 0.2\nserum\n")
    (tmp_path / "articles.jsonl").write_text(
        "".join(json.dumps({"id": name, "text": SENTENCE + name}) + "\n" for name in "ab")
    )
    config = transformers.RobertaConfig(
        hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32, vocab_size=50265
    )
    options = ["--articles", tmp_path / "articles.jsonl", "--general-words", tmp_path / "words.txt", "--epochs", "60"]
    bundle = train("tagger", transformers.RobertaModel(config), *options, "--learning-rate", "0.02")
    assert bundle.manifest.config["answer_mix"] == {"entity": 1.0}
    with Service(Settings(data_dir=tmp_path, tagger=str(bundle.folder))) as service:
        proposer = service.synthesisers.get("cloze").drafter.proposer
    sentence = Span(Document("d", SENTENCE), "text", 0, len(SENTENCE))
    assert proposer.propose([sentence], "biomedical")[0].span.quote == "anakinra"
