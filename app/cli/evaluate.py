"""`medspan evaluate`: accuracy on labelled questions."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

import typer

from app.answering.records import Kind
from app.cli.console import print_json, stderr, stdout
from app.cli.output import keep_inputs, written_whole
from app.errors import InvalidInput

if TYPE_CHECKING:
    from app.evaluation.scoring import Predictor, QuestionSet


def evaluate(
    files: Annotated[list[Path], typer.Argument(help="BioASQ, PubMedQA, SQuAD or MRQA files, plain or gzipped.")],
    collection: Annotated[str | None, typer.Option(help="Search this instead of reading the files' passages.")] = None,
    kind_source: Annotated[
        Literal["given", "auto"],
        typer.Option("--type", case_sensitive=False, help="Take each question's kind from the file, or recognise it."),
    ] = "given",
    only: Annotated[Kind | None, typer.Option(case_sensitive=False, help="Score one kind of question.")] = None,
    submission: Annotated[Path | None, typer.Option(help="Score this BioASQ submission instead of medspan.")] = None,
    reader_only: Annotated[
        bool, typer.Option("--reader-only", help="Score the bare reader on factoids, as model cards do.")
    ] = False,
    details: Annotated[
        Path | None, typer.Option(help="Write each question's answers and scores as JSON Lines.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Measure accuracy on questions with gold answers."""
    from app.cli.predicting import Pipeline, bare_reader, outcomes_of
    from app.evaluation.report import detail_line, report, report_text
    from app.evaluation.scoring import read_question_set
    from app.service import Service
    from app.settings import Settings

    auto = kind_source == "auto"
    for_pipeline = "--collection" if collection is not None else "--type auto" if auto else None
    if submission and (other := "--reader-only" if reader_only else for_pipeline):
        raise InvalidInput("two_sources", f"--submission scores answers that are already written. Leave out {other}.")
    if reader_only and (other := for_pipeline or (only not in (None, "factoid") and "--only") or None):
        raise InvalidInput("two_sources", f"--reader-only reads factoids' own passages. Leave out {other}.")
    kinds = ("factoid",) if reader_only else (only,) if only else get_args(Kind)
    needs_passages = collection is None and submission is None
    question_sets = [read_question_set(file, needs_passages, kinds) for file in dict.fromkeys(files)]
    predict = _submitted(submission, question_sets) if submission else None
    keep_inputs("--details", details, *files, submission)

    with ExitStack() as stack:
        if predict is None:
            service = stack.enter_context(Service(Settings()))
            predict = bare_reader(service) if reader_only else Pipeline(service, collection, auto)
        # Opened first, so that a wrong path fails before the long part.
        lines = stack.enter_context(written_whole(details)) if details else None
        scored = [(part, outcomes_of(Path(part.name).name, part.questions, predict)) for part in question_sets]
        if not any(each.scores for _, outcomes in scored for each in outcomes):
            raise InvalidInput(
                "no_gold_answers",
                "The questions have no gold answers for what was submitted. Use the batch's golden file.",
            )
        if lines:
            lines.writelines(detail_line(part.name, each).encode() for part, outcomes in scored for each in outcomes)
    if as_json:
        print_json(report(scored))
    else:
        stdout.print(report_text(report(scored)))


def _submitted(path: Path, question_sets: "Sequence[QuestionSet]") -> "Predictor":
    from app.evaluation.submissions import Submission

    submission = Submission(path)
    asked = {question.id for part in question_sets for question in part.questions}
    missing = asked - submission.predictions.keys()
    if missing == asked:
        raise InvalidInput("other_questions", f"{path} answers none of these questions. Name its batch's golden file.")
    if missing:
        stderr.print(f"{path} lacks {len(missing):,} of the {len(asked):,} questions. They count as misses.")
    return submission.predict
