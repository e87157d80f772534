import pytest
from transformers import AutoModel, AutoModelForQuestionAnswering, GPT2Config
from typer.testing import CliRunner

from app.answering.pipeline import Answerer
from app.corpus.documents import Document
from app.errors import MedspanError
from app.inference.bundle import Bundle
from app.inference.catalogue import find_bundle
from app.settings import Settings
from training.cli.main import cli
from training.export.checkpoints import load_checkpoint
from training.export.transformer import READER_HEAD, export_transformer


def export(source, out):
    CliRunner().invoke(cli, ["export", str(source), "--out", str(out)], catch_exceptions=False)
    return Bundle.open(out)


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "electra"])
def test_each_family_matches_torch_and_serves(tiny_reader, tmp_path, family):
    bundle = export(tiny_reader(family), tmp_path / "bundle")
    assert bundle.manifest.scores["max_logit_difference_from_torch"] < 1e-4
    answerer = Answerer(Settings(reader=str(bundle.folder), cache_dir=tmp_path))
    result = answerer.answer("Which drug?", [Document("1", "Alpha blocks the kinase. " * 60)], 3, 0)
    assert result.answers and not result.calibrated


def test_a_hub_model_exports_to_the_shipped_bundle_without_weights(tmp_path):
    assert (
        export("deepset/tinyroberta-squad2", tmp_path / "b").fingerprint
        == find_bundle("tinyroberta-squad2").fingerprint
    )


def test_a_model_that_differs_from_the_graph_writes_no_bundle(tiny_reader, tmp_path):
    checkpoint = load_checkpoint(tiny_reader("bert"), AutoModelForQuestionAnswering)
    checkpoint.model.bert.embeddings.register_forward_hook(lambda _module, _inputs, output: output * 2)
    with pytest.raises(MedspanError, match="differ"):
        export_transformer(checkpoint, READER_HEAD, tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()


def test_what_cannot_be_exported_is_named(tiny_reader, tmp_path):
    with pytest.raises(MedspanError, match="qa_outputs"):
        export(tiny_reader("bert", AutoModel), tmp_path / "bundle")
    GPT2Config().save_pretrained(tmp_path / "gpt2")
    with pytest.raises(MedspanError, match="family is gpt2"):
        export(tmp_path / "gpt2", tmp_path / "bundle")
    (tmp_path / "gpt2" / "manifest.json").write_text('{"name": "some other program"}')
    with pytest.raises(MedspanError, match="is not a bundle"):
        export(tiny_reader("bert"), tmp_path / "gpt2")
