"""Recalibrating for a new reader, and comparing it with the old one on questions that neither step has seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from app.answering.finding import Finder
from app.answering.pipeline import Answerer
from app.answering.reranking.reranker import RANKER_FILE
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.metrics import BIOASQ_RANKS, Estimate, paired_bootstrap
from app.evaluation.scoring import Prediction, score_questions
from app.inference.bundle import Bundle
from app.inference.catalogue import active_bundle
from app.inference.sessions import open_session
from app.settings import Settings
from training.bundles import write_bundle
from training.rerankers.calibrating import fit_calibration
from training.rerankers.lists import answer_lists
from training.rerankers.readings import make_cases, read_out_of_fold

METRICS = {"mrr": "MRR", "f1": "F1"}

Scores = dict[str, list[float]]


@dataclass(frozen=True)
class Comparison:
    before: Scores
    after: Scores

    def gain(self, metric: str) -> Estimate:
        return paired_bootstrap(self.after[metric], self.before[metric])

    @property
    def is_better(self) -> bool:
        """Surely better by one measure, and no worse on average by the other."""
        gains = [self.gain(metric) for metric in METRICS]
        return any(gain.low > 0 for gain in gains) and all(gain.mean >= 0 for gain in gains)


def recalibrate(questions: Sequence[LabelledQuestion], settings: Settings, out: Path) -> Bundle:
    """The ranker in use, with a calibration for the reader in `settings`. A few questions cannot refit it."""
    reranker, finder = active_bundle("reranker", settings), Finder(settings)
    cases = make_cases(questions, finder.terminology, None)
    lists = answer_lists(read_out_of_fold(cases, [finder.bundles["reader"]], settings), finder)
    ranker, manifest = open_session(reranker.file(RANKER_FILE)), reranker.manifest
    matrices = (each.matrix(manifest.config["feature_groups"]) for each in lists)
    chances = [ranker.run(["probabilities"], {"features": each})[0][:, 1].clip(0, 1).tolist() for each in matrices]
    calibration, scores = fit_calibration(lists, chances, finder.fingerprints)
    return write_bundle(
        out,
        {RANKER_FILE: reranker.file(RANKER_FILE).read_bytes()},
        stage="reranker",
        licence=manifest.licence,
        training_data=manifest.training_data,
        scores=scores,
        config=manifest.config | {"calibration": calibration.model_dump()},
    )


def scores_of(settings: Settings, questions: Sequence[LabelledQuestion]) -> Scores:
    """Through the whole pipeline, as the questions' passages would be served."""
    answerer = Answerer(settings)

    def predict(question: LabelledQuestion, _may_decline: bool) -> Prediction:
        result = answerer.answer(question.text, question.passages, BIOASQ_RANKS, 0, "factoid")
        ranked = tuple(each.text for each in result.answers)
        return Prediction(ranked, ranked[0] if ranked else "")

    outcomes = list(score_questions(questions, predict))
    return {metric: [outcome.scores[metric] for outcome in outcomes] for metric in METRICS}
