"""Scores a system on labelled questions of any kind."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from app.answering.records import Kind
from app.errors import InvalidInput, TooLarge
from app.evaluation.bioasq import Snippet
from app.evaluation.datasets import LabelledQuestion, read_labelled
from app.evaluation.metrics import factoid_scores, list_scores, squad_scores
from app.evaluation.retrieval import document_scores, snippet_scores
from app.evaluation.rouge import rouge_2, rouge_su4
from app.inference.in_order import in_order


@dataclass(frozen=True, slots=True)
class QuestionSet:
    """The questions of a file that can be scored, and a count of the others by reason."""

    name: str
    questions: tuple[LabelledQuestion, ...]
    left_out: Counter[str]


@dataclass(frozen=True, slots=True)
class Prediction:
    """`ranked` is a factoid's answers under no threshold, a list's items, or "yes" or "no". `chosen` is the one answer
    given, empty for none. `recognised` is the kind that the system took the question for.

    A part that is None was not attempted, and is not scored.
    """

    ranked: tuple[str, ...] | None
    chosen: str = ""
    ideal: str | None = None
    recognised: Kind | None = None
    pmids: tuple[str, ...] | None = None
    snippets: tuple[Snippet, ...] | None = None


@dataclass(frozen=True, slots=True)
class Outcome:
    question: LabelledQuestion
    prediction: Prediction
    scores: dict[str, float]


# The second argument says whether the system may decline to answer.
Predictor = Callable[[LabelledQuestion, bool], Prediction]


def read_question_set(path: Path, needs_passages: bool, kinds: Sequence[Kind] = ("factoid",)) -> QuestionSet:
    everything = read_labelled(path)
    wanted = [question for question in everything if question.kind in kinds]
    labelled = tuple(filter(_is_labelled, wanted))
    if not labelled and not needs_passages:  # A phase B batch has phase A's gold, weeks before the answers are out.
        labelled = tuple(question for question in wanted if question.pmids)
    left_out = Counter(str(question.kind) for question in everything if question.kind not in kinds)
    if not wanted:
        raise InvalidInput("no_questions", f"{path} has no {' or '.join(kinds)} questions to score.")
    if not labelled:
        raise InvalidInput(
            "no_gold_answers",
            f"{path} has no gold answers, so there is nothing to score against. "
            "Use a labelled file, such as a BioASQ golden or training file.",
        )
    if needs_passages:
        require_passages(path, labelled)
    return QuestionSet(str(path), labelled, left_out + Counter(unlabelled=len(wanted) - len(labelled)))


def _is_labelled(question: LabelledQuestion) -> bool:
    return bool(question.ideal_answers if question.kind == "summary" else question.answers or question.unanswerable)


def require_passages(path: Path, questions: Sequence[LabelledQuestion]) -> None:
    if not any(question.passages for question in questions):
        raise InvalidInput("no_passages", f"{path} has no snippets. Name a collection to search with --collection.")


def score_questions(questions: Sequence[LabelledQuestion], predict: Predictor) -> Iterator[Outcome]:
    """Outcomes in the questions' order. A question with no labels has no scores."""
    may_decline = any(question.unanswerable for question in questions)

    def score(question: LabelledQuestion) -> Outcome:
        try:
            prediction = predict(question, may_decline)
        except (InvalidInput, TooLarge) as error:
            raise type(error)(error.code, f"Question {question.id}: {error.detail}") from error
        return Outcome(question, prediction, scores_of(question, prediction, may_decline))

    return in_order(score, questions)


def scores_of(question: LabelledQuestion, prediction: Prediction, may_decline: bool = False) -> dict[str, float]:
    scores = _exact_scores(question, prediction, may_decline)
    if prediction.ideal is not None and (references := question.ideal_answers):
        scores |= rouge_2(prediction.ideal, references) | rouge_su4(prediction.ideal, references)
        if question.kind == "summary":
            scores["summary_rouge2_f1"] = scores["rouge2_f1"]
    if prediction.recognised:
        scores["kind_accuracy"] = scores[f"{question.kind}_recognised"] = float(prediction.recognised == question.kind)
    if prediction.pmids is not None and question.pmids:
        scores |= document_scores(prediction.pmids, question.pmids)
    if prediction.snippets is not None and question.snippets:
        scores |= snippet_scores(prediction.snippets, question.snippets)
    return scores


def _exact_scores(question: LabelledQuestion, prediction: Prediction, may_decline: bool) -> dict[str, float]:
    if prediction.ranked is None or not (question.answers or question.unanswerable):
        return {}
    if question.kind == "list":
        return list_scores(prediction.ranked, question.answers)
    if question.kind == "yesno":
        return {"yesno_accuracy": float(prediction.chosen.lower() == question.synonyms[0])}
    scores = squad_scores(prediction.chosen, question.synonyms)
    if question.unanswerable:
        return scores | {"no_answer_em": scores["em"]}
    if may_decline:
        scores |= {"has_answer_em": scores["em"], "has_answer_f1": scores["f1"]}
    return factoid_scores(prediction.ranked, question.synonyms) | scores
