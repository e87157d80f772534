"""Scores a system on labelled factoid questions."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from app.errors import InvalidInput, TooLarge
from app.evaluation.datasets import LabelledQuestion, read_labelled
from app.evaluation.metrics import factoid_scores, squad_scores


@dataclass(frozen=True, slots=True)
class QuestionSet:
    """The questions of a file that can be scored, and a count of the others by reason."""

    name: str
    questions: tuple[LabelledQuestion, ...]
    left_out: Counter[str]


@dataclass(frozen=True, slots=True)
class Prediction:
    """`ranked` ignores any threshold; `chosen` is the one answer given, empty for none."""

    ranked: tuple[str, ...]
    chosen: str


@dataclass(frozen=True, slots=True)
class Outcome:
    question: LabelledQuestion
    prediction: Prediction
    scores: dict[str, float]


# The second argument says whether the system may decline to answer.
Predictor = Callable[[LabelledQuestion, bool], Prediction]


def read_question_set(path: Path, needs_passages: bool) -> QuestionSet:
    everything = read_labelled(path)
    factoids = [question for question in everything if question.kind == "factoid"]
    labelled = tuple(question for question in factoids if question.answers or question.unanswerable)
    left_out = Counter(str(question.kind) for question in everything if question.kind != "factoid")
    if not factoids:
        raise InvalidInput("no_factoids", f"{path} has no factoid questions, the kind that is scored.")
    if not labelled:
        raise InvalidInput(
            "no_gold_answers",
            f"{path} has no gold answers, so there is nothing to score against. "
            "Use a labelled file, such as a BioASQ golden or training file.",
        )
    if needs_passages and not any(question.passages for question in labelled):
        raise InvalidInput("no_passages", f"{path} has no snippets. Name a collection to search with --collection.")
    return QuestionSet(str(path), labelled, left_out + Counter(unlabelled=len(factoids) - len(labelled)))


def score_questions(questions: Sequence[LabelledQuestion], predict: Predictor, in_flight: int) -> Iterator[Outcome]:
    """Outcomes in the questions' order."""
    may_decline = any(question.unanswerable for question in questions)

    def score(question: LabelledQuestion) -> Outcome:
        try:
            prediction = predict(question, may_decline)
        except (InvalidInput, TooLarge) as error:
            raise type(error)(error.code, f"Question {question.id}: {error.detail}") from error
        return Outcome(question, prediction, _scores(question, prediction, may_decline))

    with ThreadPoolExecutor(in_flight) as pool:
        yield from pool.map(score, questions)


def _scores(question: LabelledQuestion, prediction: Prediction, may_decline: bool) -> dict[str, float]:
    scores = squad_scores(prediction.chosen, question.synonyms)
    if question.unanswerable:
        return scores | {"no_answer_em": scores["em"]}
    if may_decline:
        scores |= {"has_answer_em": scores["em"], "has_answer_f1": scores["f1"]}
    return factoid_scores(prediction.ranked, question.synonyms) | scores
