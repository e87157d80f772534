"""Training the classifier that sorts open questions into factoid, list and summary."""

from collections.abc import Sequence
from pathlib import Path

from app.answering.analysis import QuestionAnalyser
from app.answering.kinds.classifier import WEIGHTS_FILE, kind_features
from app.answering.kinds.closed import closed_kind
from app.errors import InvalidInput
from app.evaluation.datasets import LabelledQuestion
from app.inference.bundle import Bundle
from training.analyser.classifiers import Row, fit_classifier
from training.analyser.train import packed_classifier
from training.bundles import write_bundle
from training.kinds.written import written_questions

_COST = 0.05
_FEWEST_OF_A_KIND = 10
# A factoid taken for a summary loses its answer, while the reverse still shows the sentence as evidence.
_WEIGHTS = {"factoid": 1.25, "list": 1.0, "summary": 1.0}


def train_classifier(
    questions: Sequence[LabelledQuestion], analyser: QuestionAnalyser, out: Path, training_data: list[str]
) -> Bundle:
    closed = [(each, kind) for each in questions if (kind := closed_kind(each.text))]
    rest = [each for each in questions if each.kind in _WEIGHTS and not closed_kind(each.text)]
    for wanted in _WEIGHTS:
        if (count := sum(each.kind == wanted for each in rest)) < _FEWEST_OF_A_KIND:
            raise InvalidInput(
                "nothing_to_learn", f"These files have {count} {wanted} questions; {_FEWEST_OF_A_KIND} are needed."
            )
    rows = [Row(kind_features(each.text, analyser), (each.kind,), _WEIGHTS[each.kind]) for each in rest]
    rows += [Row(kind_features(text, analyser), (kind,)) for text, kind in written_questions()]
    classifier, right = fit_classifier(rows, _COST, least_count=2)
    accuracy = (int(right[: len(rest)].sum()) + sum(each.kind == kind for each, kind in closed)) / len(questions)
    return write_bundle(
        out,
        {WEIGHTS_FILE: packed_classifier(classifier)},
        stage="classifier",
        licence="MIT",
        training_data=training_data,
        scores={"cross_validated_accuracy": round(accuracy, 4)},
    )
