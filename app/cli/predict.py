"""`medspan predict`: a BioASQ test file in, a submission out."""

import json
from pathlib import Path
from typing import Annotated

import typer

from app.cli.console import stderr, stdout
from app.cli.output import keep_inputs, written_whole
from app.errors import InvalidInput


def predict(
    file: Annotated[Path, typer.Argument(help="A BioASQ Task B test file, of either phase.")],
    out: Annotated[Path, typer.Option(help="The submission to write.", dir_okay=False)],
    collection: Annotated[
        str | None, typer.Option(help="Search this instead of reading the snippets, and submit what is found too.")
    ] = None,
) -> None:
    """Write a BioASQ submission. It has exact and ideal answers, and with --collection documents and snippets."""
    from app.cli.predicting import Pipeline, outcomes_of
    from app.evaluation.datasets import read_labelled
    from app.evaluation.scoring import require_passages
    from app.evaluation.submissions import submitted
    from app.service import Service
    from app.settings import Settings

    questions = read_labelled(file)
    if not questions:
        raise InvalidInput("no_questions", f"{file} has no questions.")
    if collection is None:
        require_passages(file, questions)
    keep_inputs("--out", out, file)
    with Service(Settings()) as service, written_whole(out) as target:
        outcomes = outcomes_of(file.name, questions, Pipeline(service, collection, every_ideal=True))
        records = [submitted(each.question, each.prediction) for each in outcomes]
        target.write(json.dumps({"questions": records}, indent=1).encode() + b"\n")
    stdout.print(f"Wrote answers to {len(records):,} questions to {out}.")
    if unanswered := [each.question.id for each in outcomes if not each.prediction.chosen]:
        stderr.print(
            f"No answer was found for {len(unanswered):,}, such as {unanswered[0]}. "
            'Their answers are empty, or "yes" where BioASQ requires yes or no.'
        )
    if collection is not None and not any(each.prediction.pmids for each in outcomes):
        stderr.print(f"No document found in {collection} has a PMID, so none is submitted for phase A.")
