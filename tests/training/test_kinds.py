"""Training the classifier, the lister and the summariser. The questions are model-written."""

import json

import pytest
from typer.testing import CliRunner

from app.answering.pipeline import Answerer
from app.corpus.documents import Document
from app.errors import InvalidInput
from app.settings import Settings
from training.cli.main import cli

STAGES = ["classifier", "lister", "summariser"]
SIGNS = ["nausea", "rash", "fever", "headache", "tremor", "anemia", "cough"]


def questions(number):
    drug = f"{'bcdfghjklm'[number % 10]}{'aeiou'[number // 10]}rximab"
    signs = [SIGNS[(number + step) % len(SIGNS)] for step in range(3)]
    definition = f"{drug} is an antibody that blocks KIN{number}."
    texts = [
        definition,
        f"We enrolled {number} adults to test {drug}.",
        "{} causes {}, {} and {}.".format(drug, *signs),
    ]
    own = [
        {"type": "factoid", "body": f"Which kinase does {drug} block?", "exact_answer": [[f"KIN{number}"]]},
        {"type": "list", "body": f"List the side effects of {drug}.", "exact_answer": [[sign] for sign in signs]},
        {"type": "summary", "body": f"What is {drug}?", "ideal_answer": [definition]},
    ]
    return [{"id": each["body"], "snippets": [{"text": text} for text in texts], **each} for each in own]


def train(stage, drugs, folder):
    labelled = folder / "mine.json"
    labelled.write_text(json.dumps({"questions": [each for number in range(drugs) for each in questions(number)]}))
    result = CliRunner().invoke(cli, [stage, str(labelled), "--out", str(folder / stage)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return str(folder / stage)


def test_trained_bundles_are_served(tmp_path):
    answerer = Answerer(Settings(**{stage: train(stage, 32, tmp_path) for stage in STAGES}))
    assert all(answerer.models[stage].bundle.folder == tmp_path / stage for stage in STAGES)
    texts = ["zorximab is an antibody that blocks BRAF.", "zorximab causes fatigue, alopecia and myalgia."]
    passages = [Document(str(at), text) for at, text in enumerate(texts)]
    listed = answerer.answer("List the side effects of zorximab.", passages, 5, 0)
    assert (listed.kind, listed.calibrated) == ("list", True)
    assert {each.text for each in listed.answers} == {"fatigue", "alopecia", "myalgia"}
    summary = answerer.answer("What is zorximab?", passages, 5, 0)
    assert summary.kind == "summary" and summary.answers[0].text.startswith(texts[0])


@pytest.mark.parametrize("stage", STAGES)
def test_too_few_questions_are_refused(stage, tmp_path):
    with pytest.raises(InvalidInput, match=r"\b3 \w+ questions.*0 are needed"):
        train(stage, 3, tmp_path)
    assert not (tmp_path / stage).exists()
