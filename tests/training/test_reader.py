import itertools
import json
import random

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModelForQuestionAnswering
from typer.testing import CliRunner

from app.answering.pipeline import Answerer
from app.corpus.documents import Document
from app.errors import InvalidInput
from app.evaluation.datasets import LabelledQuestion
from app.inference.bundle import TOKENIZER_FILE, WEIGHTS_FILE, Bundle
from app.inference.catalogue import find_bundle
from app.inference.pairs import PairEncoder
from app.inference.runners import Row, padded_inputs
from app.inference.weights import DOWN, UP
from app.settings import Settings
from training.cli.main import cli
from training.dropout import dropout
from training.export.checkpoints import load_checkpoint
from training.loop import Run, train, training_device
from training.passes import token_logits
from training.plan import Plan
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


@pytest.mark.parametrize("family", ["bert", "roberta", "electra", "distilbert"])
def test_packed_rows_get_the_logits_that_each_gets_alone(tiny_reader, family):
    model = load_checkpoint(tiny_reader(family), AutoModelForQuestionAnswering).model.to(training_device())
    generator = random.Random(0)
    lengths = [generator.randint(3, 120) for _ in range(30)]
    rows = [Row(generator.choices(range(1, 20), k=length), [0, 0] + [1] * (length - 2)) for length in lengths]
    with torch.no_grad():
        together = token_logits(model, rows, lambda output: output.start_logits[..., None]).cpu()
        for row, logits in zip(rows, together, strict=True):
            alone = model.cpu()(**{name: torch.from_numpy(ids) for name, ids in padded_inputs([row]).items()})
            assert torch.allclose(logits[: len(row.token_ids), 0], alone.start_logits[0], atol=1e-4)


def test_dropout_keeps_the_mean_and_follows_the_seed():
    def drawn(seed):
        torch.manual_seed(seed)
        return dropout(torch.ones(301, 333), 0.1)

    assert (drawn(0) == 0).float().mean() == pytest.approx(0.1, abs=0.005)
    assert drawn(0).mean() == pytest.approx(1, abs=0.005)
    assert drawn(0).equal(drawn(0)) and not drawn(0).equal(drawn(1))


def test_a_merged_adapter_is_what_was_trained_and_another_base_never_resumes_it(tmp_path):
    plan, inputs = Plan(learning_rate=0.05, checkpoints=tmp_path), torch.eye(8)
    for seed in (0, 1):
        torch.manual_seed(seed)
        model = torch.nn.Sequential(torch.nn.Linear(8, 8))
        before = model[0].weight.detach().clone()
        adapter = plan.fit_adapter(model, [[0]] * 80, lambda own, _: own(inputs.to(training_device())).square().mean())
        assert model(inputs).abs().max() < 0.05
        assert torch.allclose(
            model[0].weight, before + adapter["0.weight" + UP].float() @ adapter["0.weight" + DOWN].float()
        )


def test_a_run_that_diverges_stops_at_once_and_says_why():
    model = torch.nn.Linear(1, 1)
    with pytest.raises(InvalidInput, match="Lower --learning-rate"):
        train(model, range(9), lambda _: model.weight.exp().sum() * torch.inf, Run(0.1))


def test_training_goes_on_from_the_shipped_reader(labelled, tmp_path):
    words = ["reader", labelled, "--base", "tinyroberta-bioasq", "--out", str(tmp_path / "mine"), "--epochs", "1"]
    CliRunner().invoke(cli, words, env={"MEDSPAN_CACHE_DIR": str(tmp_path)}, catch_exceptions=False)
    shipped, mine = find_bundle("tinyroberta-bioasq"), Bundle.open(tmp_path / "mine")
    assert mine.manifest.training_data == [*shipped.manifest.training_data, "questions.json"]
    before, after = (load_file(each.file(WEIGHTS_FILE)) for each in (shipped, mine))
    assert all(after[name][: len(down)].equal(down) for name, down in before.items() if name.endswith(DOWN))
    assert after.keys() == before.keys()
