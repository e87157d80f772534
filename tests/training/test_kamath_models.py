import gzip
import json
import random
from contextlib import contextmanager

import numpy as np
import pytest
import torch
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from app.answering.excerpts import whole_documents
from app.answering.pooling import pool
from app.answering.reading import Reader
from app.api.application import create_app
from app.corpus.documents import Document
from app.errors import MedspanError
from app.inference.bundle import Bundle
from app.inference.model import PairModel
from app.inference.runners import padded_inputs
from app.service import Service
from app.settings import Settings
from training.cli.main import cli
from training.recurrent.aligned import embed
from training.recurrent.drqa import DrQA
from training.recurrent.export import load_module
from training.recurrent.pspr import PSPR
from training.recurrent.rnn_s import RNNS

CLASSES = {"drqa": DrQA, "pspr": PSPR, "rnn-s": RNNS}
DRUGS, TARGETS = ([f"{stem}{letter}" for letter in "abcdefghijklmnop"] for stem in ("drug", "kinase"))
OTHER_WORDS = "what does block blocks ? . the trial enrolled adults when was approved in by may"
SMALL = ("--hidden", 12, "--learning-rate", 0.02)


def train(*arguments):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def fact(drug, target):
    return f"{drug} blocks {target}."


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Vectors, and questions where only the question's drug tells the right snippet from a rival."""
    folder, generator = tmp_path_factory.mktemp("kamath"), random.Random(0)
    words = [*DRUGS, *TARGETS, *OTHER_WORDS.split()]
    lines = (" ".join([word, *(f"{generator.gauss(0, 1):.3f}" for _ in range(8))]) for word in words)
    (folder / "vectors.txt").write_text("\n".join(lines))
    questions, paragraphs = [], []
    for number in range(48):
        (drug, rival), (target, other) = generator.sample(DRUGS[2:], 2), generator.sample(TARGETS, 2)
        texts = generator.sample([fact(drug, target), fact(rival, other), "The trial enrolled adults."], 3)
        asked, snippets = f"What does {drug} block?", [{"text": text} for text in texts]
        questions.append({"id": number, "type": "factoid", "body": asked, "exact_answer": target, "snippets": snippets})
        context = " ".join(text.capitalize() for text in texts)
        paragraphs.append({"context": context, "qas": [{"id": number, "question": asked, "answers": [target]}]})
    (folder / "bioasq.json").write_text(json.dumps({"questions": questions}))
    (folder / "squad.json").write_text(json.dumps({"data": [{"paragraphs": paragraphs}]}))
    return folder


@pytest.fixture(scope="module")
def drqa(folder):
    options = ("--architecture", "drqa", "--vectors", folder / "vectors.txt", "--epochs", 8, *SMALL)
    train("reader", folder / "bioasq.json", "--out", folder / "drqa", *options)
    return folder / "drqa"


@pytest.fixture(scope="module")
def pspr(folder, drqa):
    options = ("--architecture", "pspr", "--base", drqa, "--pretrain", folder / "squad.json", "--epochs", 6, *SMALL)
    train("reader", folder / "bioasq.json", "--out", folder / "pspr", *options)
    return folder / "pspr"


def train_selector(folder, name, candidates, *options):
    records = [
        {
            "id": str(number),
            "question": f"When was {drug} approved ?",
            "candidates": [{"text": text, "label": int(at == 0)} for at, text in enumerate(candidates(drug, number))],
        }
        for number, drug in enumerate(DRUGS[2:] * 3)
    ]
    (folder / name / "trecqa").mkdir(parents=True)
    lines = "\n".join(map(json.dumps, records)).encode()
    (folder / name / "trecqa/train-all.rebuilt.jsonl.gz").write_bytes(gzip.compress(lines))
    train("selector", folder / name, "--out", folder / name / "bundle", "--rnn-s", folder / "vectors.txt", *options)
    return folder / name / "bundle"


@pytest.fixture(scope="module")
def rnn_s(folder):
    def candidates(drug, number):
        return [f"{drug} was approved .", f"{DRUGS[number % 2]} was approved ."]

    return train_selector(folder, "plain", candidates)


@contextmanager
def serving(**bundles):
    with Service(Settings(**{stage: str(path) for stage, path in bundles.items()})) as service:
        assert service.answerer
        with TestClient(create_app(service)) as client:
            yield client


def ask(client, route, question, texts, **more):
    passages = [{"id": str(at), "text": text} for at, text in enumerate(texts)]
    response = client.post(route, json={"question": question, "passages": passages, **more})
    assert response.status_code == 200, response.text
    return response.json()


@pytest.mark.parametrize("name", ["drqa", "pspr"])
def test_a_reader_learns_and_answers_about_unseen_drugs_over_http(name, request):
    texts = [fact(DRUGS[0], TARGETS[0]), fact(DRUGS[1], TARGETS[1])]
    with serving(reader=request.getfixturevalue(name)) as client:
        for at in (0, 1):
            best = ask(client, "/answer", f"What does {DRUGS[at]} block?", texts)["answers"][0]
            assert (best["text"], best["evidence"][0]["document_id"]) == (TARGETS[at], str(at))


@pytest.mark.parametrize("name", ["drqa", "pspr", "rnn_s"])
def test_onnx_agrees_with_torch_at_several_shapes(name, request):
    bundle = Bundle.open(request.getfixturevalue(name))
    served, (module, _) = PairModel(bundle, Settings()), load_module(bundle, CLASSES)
    for question in ("?", "What does druga block? " * 30):
        windows = served.encoder.windows(question, ["β", fact("Novelumab", "IL-6"), "drugb blocks kinasec. " * 150])
        rows = [window.row for own in windows for window in own]
        padded = module(**{key: torch.from_numpy(values) for key, values in padded_inputs(rows).items()})
        for at, outputs in enumerate(served.run(rows)):
            for alone, together in zip(outputs, padded, strict=True):
                np.testing.assert_allclose(alone, together[at, : len(alone)].detach(), atol=2e-3)


def test_pooling_pspr_sums_the_products_of_its_two_probabilities(pspr):
    bundle, question = Bundle.open(pspr), "What does druga block?"
    served, (module, _) = PairModel(bundle, Settings()), load_module(bundle, CLASSES)
    texts = ["druga blocks kinasea", "adults druga blocks kinasea", "druga blocks kinaseb"]
    logits, last_word = [0.0], []  # "no answer" comes first
    with torch.no_grad():
        for (window,) in served.encoder.windows(question, texts):
            words = embed(module.embedding, *map(torch.from_numpy, padded_inputs([window.row]).values()))
            starts, ends = (each[0, :-1].double() for each in DrQA.text_logits(module, words))
            spans = (starts[:, None] + ends).exp().triu()
            logits.append(module.paragraph_logit(words).item())
            last_word.append(spans[-1, -1] / spans.sum())
    products = torch.tensor(logits).softmax(0)[1:] * torch.tensor(last_word)
    excerpts = whole_documents([Document(str(at), text) for at, text in enumerate(texts)])
    scores = {each.text: each.score for each in pool(Reader(served.encoder, served.run).read(question, excerpts))}
    assert scores["kinasea"] == pytest.approx(products[:2].sum().item(), abs=0.01)
    assert scores["kinaseb"] == pytest.approx(products[2].item(), abs=0.01)


def test_rnn_s_learns_and_selects_over_http(rnn_s, drqa):
    texts = [f"{drug} was approved." for drug in ("Novelumab", "Otherinib")]
    with serving(selector=rnn_s, reader=drqa) as client:
        for at, drug in enumerate(("novelumab", "otherinib")):
            assert ask(client, "/select", f"When was {drug} approved?", texts)["sentences"][0]["quote"] == texts[at]
        reply = ask(client, "/answer", "What does druga block?", [fact("druga", "kinasec"), "\u200b"])
        assert reply["answers"][0]["text"] == "kinasec"


@pytest.mark.parametrize("scheme", ["single", "different", "max-different"])
def test_the_service_marks_answer_types_as_training_did(scheme, folder, drqa):
    """Only the markers tell that the right year is the one that recurs."""

    def candidates(drug, number):
        year, other = random.Random(number).sample(range(1950, 2000), 2)
        return [f"{drug} was approved in {year} .", f"{drug} was approved in {other} .", f"the trial in {year} ."]

    selector = train_selector(folder, scheme, candidates, "--answer-types", scheme)
    with serving(selector=selector, reader=drqa) as client:
        for year in (2011, 2015):
            texts = ["Druga was approved in 2011.", "Druga was approved in 2015.", f"The trial in {year}."]
            best = ask(client, "/select", "When was druga approved?", texts)["sentences"][0]
            assert best["quote"] == f"Druga was approved in {year}."


def test_options_that_cannot_go_together_are_named(folder, pspr):
    with pytest.raises(MedspanError, match="only to --rnn-s"):
        train("selector", folder, "--out", folder / "none", "--answer-types", "single")
    with pytest.raises(MedspanError, match="not a drqa bundle"):
        train("reader", folder / "bioasq.json", "--out", folder / "none", "--architecture", "drqa", "--base", pspr)
