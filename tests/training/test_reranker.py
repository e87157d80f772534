import json

import numpy as np
import pytest
from typer.testing import CliRunner

from app.answering.pipeline import Answerer
from app.corpus.documents import Document
from app.errors import MedspanError
from app.inference.sessions import open_session
from app.settings import Settings
from training.cli.main import cli
from training.rerankers.algorithms import ALGORITHMS, fit_ranker
from training.scorers import scorer_graph


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_each_algorithm_learns_and_exports(algorithm):
    matrices = list(np.random.default_rng(0).normal(size=(600, 4, 3)).astype(np.float32))
    labels = [matrix[:, 1] == matrix[:, 1].max() for matrix in matrices]
    ranker = fit_ranker(algorithm, matrices[:500], labels[:500], seed=0)
    rows = np.concatenate(matrices[500:])
    chances = open_session(scorer_graph(ranker)).run(["probabilities"], {"features": rows})[0][:, 1]
    assert chances == pytest.approx(ranker.predict_proba(rows)[:, 1], abs=1e-3)
    assert (
        np.mean([right[best] for right, best in zip(labels[500:], chances.reshape(-1, 4).argmax(1), strict=True)]) > 0.7
    )


def question(number):
    drug, gene = f"drug{chr(97 + number % 26)}{'xy'[number // 26]}mab", f"KIN{number}"
    return {
        "id": str(number),
        "type": "factoid",
        "body": f"Which kinase does {drug} inhibit?",
        "exact_answer": [[gene]],
        "snippets": [{"text": f"In mice {drug} inhibits {gene}."}],
    }


def test_a_reranker_fitted_to_another_reader_makes_its_scores_calibrated(tmp_path, monkeypatch):
    labelled, out = tmp_path / "mine.json", tmp_path / "reranker"
    labelled.write_text(json.dumps({"questions": [question(number) for number in range(40)]}))
    monkeypatch.setenv("MEDSPAN_READER", "tinyroberta-squad2")
    CliRunner().invoke(cli, ["reranker", str(labelled), "--out", str(out), "--without", "form"], catch_exceptions=False)
    result = Answerer(Settings(reranker=str(out))).answer(
        "Which kinase does imatinib inhibit?", [Document("1", "In mice imatinib inhibits ABL1.")], 1, 0
    )
    assert (result.calibrated, result.answers[0].text) == (True, "ABL1")
    assert result.answers[0].score > 0.5 and "has_digit" not in result.answers[0].features


def test_questions_that_the_reader_was_trained_on_are_refused(tmp_path):
    with pytest.raises(MedspanError, match="--fold-reader"):
        CliRunner().invoke(cli, ["reranker", "early.json", "--out", str(tmp_path)], catch_exceptions=False)
