"""`medspan evaluate`: accuracy on labelled questions."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.console import stderr, stdout
from app.errors import InvalidInput

if TYPE_CHECKING:
    from app.evaluation.scoring import Outcome, Predictor, QuestionSet
    from app.service import Service


def evaluate(
    files: Annotated[list[Path], typer.Argument(help="BioASQ, SQuAD or MRQA files, plain or gzipped.")],
    collection: Annotated[str | None, typer.Option(help="Search this instead of reading the files' passages.")] = None,
    reader_only: Annotated[
        bool, typer.Option("--reader-only", help="Score the bare reader, as model cards do.")
    ] = False,
    details: Annotated[
        Path | None, typer.Option(help="Write each question's answers and scores as JSON Lines.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Measure accuracy on factoid questions with gold answers."""
    from app.evaluation.report import detail_line, report, report_text
    from app.evaluation.scoring import read_question_set
    from app.service import Service
    from app.settings import Settings

    if reader_only and collection is not None:
        raise InvalidInput("two_sources", "--reader-only reads the files' own passages. Leave out --collection.")
    question_sets = [read_question_set(file, needs_passages=collection is None) for file in dict.fromkeys(files)]
    if details and details.exists() and any(map(details.samefile, files)):
        raise InvalidInput("overwrites_input", f"--details would overwrite {details}, an input. Name another file.")

    with ExitStack() as stack:
        service = stack.enter_context(Service(Settings()))
        predict = _bare_reader(service) if reader_only else _pipeline(service, collection)
        # Opened first, so that a wrong path fails before the long part.
        lines = stack.enter_context(details.open("w", encoding="utf-8")) if details else None
        scored = [(question_set, _score(question_set, predict)) for question_set in question_sets]
        if lines:
            lines.writelines(detail_line(part.name, outcome) for part, outcomes in scored for outcome in outcomes)
    summary = report(scored)
    stdout.print(json.dumps(summary, indent=2) if as_json else report_text(summary))


def _score(question_set: "QuestionSet", predict: "Predictor") -> "list[Outcome]":
    from rich.markup import escape
    from rich.progress import track

    from app.evaluation.scoring import score_questions
    from app.inference.cores import usable_cores

    # The spare questions keep the cores reading while others are in Python.
    outcomes = score_questions(question_set.questions, predict, in_flight=usable_cores() + 2)
    label, total = escape(Path(question_set.name).name), len(question_set.questions)
    return list(track(outcomes, label, total, console=stderr, transient=True, disable=not stderr.is_terminal))


def _pipeline(service: "Service", collection: str | None) -> "Predictor":
    from app.answering.records import Query
    from app.evaluation.datasets import LabelledQuestion
    from app.evaluation.metrics import BIOASQ_RANKS
    from app.evaluation.scoring import Prediction

    if collection is not None:
        collection = service.library.resolve(collection)
    _ = service.answerer  # A model that fails to load is no fault of the first question.

    def ask(question: LabelledQuestion, min_score: float | None) -> tuple[str, ...]:
        passages = question.passages if collection is None else None
        query = Query(question.text, passages=passages, collection=collection, top_k=BIOASQ_RANKS, min_score=min_score)
        return tuple(answer.text for answer in service.answer(query).answers)

    def predict(question: LabelledQuestion, may_decline: bool) -> Prediction:
        ranked = ask(question, 0.0)
        given = ask(question, None) if may_decline else ranked
        return Prediction(ranked, given[0] if given else "")

    return predict


def _bare_reader(service: "Service") -> "Predictor":
    from app.evaluation.datasets import LabelledQuestion
    from app.evaluation.metrics import BIOASQ_RANKS
    from app.evaluation.scoring import Prediction

    answerer = service.answerer

    def predict(question: LabelledQuestion, may_decline: bool) -> Prediction:
        candidates = answerer.extract(question.text, question.passages, BIOASQ_RANKS)
        ranked = tuple(candidate.span.quote for candidate in candidates)
        answers = bool(candidates) and (candidates[0].margin > 0 or not may_decline)
        return Prediction(ranked, ranked[0] if answers else "")

    return predict
