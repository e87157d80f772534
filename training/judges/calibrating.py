"""Fitting the weighing, on questions that the adapter never saw, as they are served."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from app.answering.finding import Finder
from app.answering.judging.stances import read_stances, sentences_to_read
from app.answering.judging.weighing import Weighing, verdict_features
from app.answering.reranking.features import Features
from app.corpus.documents import Document
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.metrics import expected_calibration_error, yes_no_macro_f1
from app.inference.model import PairModel
from training.judges.cases import Label
from training.judges.data import label_of
from training.judges.findings import Names
from training.judges.labelled import most_alike
from training.scorers import fit_logistic

_OF_YES = ("leaning", "strongest_no")
_OF_ADDRESSED = ("strongest_stance", "share_missing", "rarest_missing", "subject_missing")
# Studies that flatly disagree score just under a half, and should be shown.
_THRESHOLD = 0.4


@dataclass(frozen=True)
class Probe:
    question: str
    passages: Sequence[Document]
    label: Label


def probes(questions: Sequence[LabelledQuestion], names: Names, seed: int) -> Iterator[Probe]:
    """Each question as it is. Some are also put to a similar question's text, or asked of another subject."""
    generator = random.Random(seed)
    for question, alike in zip(questions, most_alike([each.text for each in questions]), strict=True):
        yield Probe(question.text, question.passages, label_of(question))
        others = [questions[at] for at in alike if set(questions[at].pmids).isdisjoint(question.pmids)]
        if others and generator.random() < 0.4:
            yield Probe(question.text, others[0].passages, "silent")
        text = " ".join(passage.text for passage in question.passages)
        swaps = [swapped for swapped, is_subject in names.swapped(question.text, text, generator) if is_subject]
        yield from (Probe(swapped, question.passages, "silent") for swapped in swaps[:1])


def observe(probe: Probe, model: PairModel, finder: Finder) -> Features | None:
    selection = finder.select(probe.question, probe.passages)
    readings = read_stances(model, selection.question, sentences_to_read(selection))
    return verdict_features(selection, readings, finder) if readings else None


def fit_weighing(observed: Sequence[tuple[Features, Label]]) -> tuple[Weighing, dict[str, float]]:
    """Also gives what it measures on the same questions. With eight coefficients, fitting flatters those little."""
    answered = [(features, label) for features, label in observed if label != "silent"]
    # Those who set questions mostly know the answer to be yes. Those who ask them don't, so the two weigh the same.
    counts = Counter(label for _, label in answered)
    weights = [len(answered) / (2 * counts[label]) for _, label in answered]
    weighing = Weighing(
        addressed=fit_logistic(_only(_OF_ADDRESSED, observed), [label != "silent" for _, label in observed]),
        yes=fit_logistic(_only(_OF_YES, answered), [label == "yes" for _, label in answered], weights),
        threshold=_THRESHOLD,
    )
    verdicts = [weighing.verdict(features) for features, _ in observed]
    given = np.array(["yes" if is_yes else "no" for is_yes, _ in verdicts])
    scores, gold = np.array([score for _, score in verdicts]), np.array([label for _, label in observed])
    asked = gold != "silent"
    return weighing, {
        "held_out_macro_f1": yes_no_macro_f1(gold[asked].tolist(), given[asked].tolist()).mean,
        "calibration_error": expected_calibration_error(scores.tolist(), (given == gold).tolist()),
    }


def _only(names: Sequence[str], observed: Sequence[tuple[Features, Label]]) -> list[Features]:
    return [{name: features[name] for name in names} for features, _ in observed]
