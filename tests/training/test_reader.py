import itertools
import json

import pytest
import torch
from typer.testing import CliRunner

from app.answering.pipeline import Answerer
from app.corpus.documents import Document
from app.evaluation.datasets import LabelledQuestion
from app.inference.bundle import TOKENIZER_FILE, Bundle
from app.inference.catalogue import find_bundle
from app.inference.pairs import PairEncoder
from app.settings import Settings
from training.cli.main import cli
from training.loop import Run, train
from training.readers.examples import make_examples


@pytest.fixture
def labelled(tmp_path):
    questions = [
        {
            "id": drug + other,
            "type": "factoid",
            "body": f"Which drug blocks {other}?",
            "exact_answer": [[drug]],
            "snippets": [{"text": f"The drug {drug} blocks {other}."}, {"text": f"A kinase and {other}."}],
        }
        for drug, other in itertools.product(["alpha", "beta", "gamma", "delta"], "abc")
    ]
    path = tmp_path / "questions.json"
    path.write_text(json.dumps({"questions": questions}))
    return str(path)


@pytest.mark.parametrize(
    "options",
    [
        "--rank 0 --loss question",
        "--rank 4 --loss snippet --members 2 --strength 0.9 --variants",
        "--rank 4 --teacher {base} --pretrain-epochs 30 --pretrain {labelled} --hold-out 1/4 --refusals 3",
    ],
)
def test_a_reader_learns_and_serves(tiny_reader, labelled, tmp_path, monkeypatch, options):
    monkeypatch.setenv("MEDSPAN_CACHE_DIR", str(tmp_path / "cache"))
    base, out = tiny_reader("bert"), tmp_path / "reader"
    common = ["reader", labelled, "--base", base, "--out", str(out), "--epochs", "25", "--learning-rate", "0.005"]
    CliRunner().invoke(cli, [*common, *options.format(base=base, labelled=labelled).split()], catch_exceptions=False)
    passages = [Document("1", "A kinase and b."), Document("2", "The drug gamma blocks b.")]
    assert Answerer(Settings(reader=str(out))).extract("Which drug blocks b?", passages, 1)[0].span.quote == "gamma"
    assert Bundle.open(out).manifest.config.get("held_out") == ("1/4" if "hold-out" in options else None)


def test_every_mention_of_the_answer_is_a_positive():
    encoder = PairEncoder(find_bundle("tinyroberta-squad2").file(TOKENIZER_FILE).read_text("utf-8"), 64)
    filler = " ".join(f"Cohort {number} was followed up." for number in range(20))
    passage = Document("1", f"They got rituximab. {filler} Rituximab was stopped.")
    (example,) = make_examples(
        [LabelledQuestion("q", "Which drug?", "factoid", (passage,), (("rituximab",),))], encoder
    )
    first, *middle, last = (len(row.answers) for row in example.rows)
    assert (first, set(middle), last) == (1, {0}, 1)


def test_a_killed_run_resumes_to_the_same_weights(tmp_path):
    def fit(checkpoint, killed_at=None):
        torch.manual_seed(0)
        model, seen = torch.nn.Sequential(torch.nn.Dropout(0.3), torch.nn.Linear(8, 1)), []

        def loss(batch):
            if batch == killed_at:
                raise KeyboardInterrupt
            seen.append(batch)
            return model(torch.full((4, 8), float(batch), device=model[1].weight.device)).square().mean()

        train(model, range(10), loss, Run(0.1, checkpoint=checkpoint, seconds_between_saves=0))
        return model[1].weight.tolist(), seen

    unbroken, _ = fit(None)
    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path / "run.pt", killed_at=6)
    assert fit(tmp_path / "run.pt") == (unbroken, [6, 7, 8, 9])
    assert fit(tmp_path / "run.pt") == (unbroken, [])
