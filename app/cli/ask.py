"""`medspan ask`."""

from typing import Annotated, Literal

import typer

from app.cli.console import as_typed, print_json
from app.cli.filter_options import Ids, Where, Year, parse_filters
from app.errors import InvalidInput

_LONGEST_QUESTION = 10_000


def ask(
    question: Annotated[str, typer.Argument(help="In quotes.")],
    collection: Annotated[str | None, typer.Option(help="If left out: `default`, or the only collection.")] = None,
    kind: Annotated[
        Literal["auto", "factoid", "list", "yesno", "summary"],
        typer.Option("--type", case_sensitive=False, help="The kind of answer. `auto` goes by the wording."),
    ] = "auto",
    year_from: Year = None,
    year_to: Year = None,
    ids: Ids = None,
    where: Where = None,
    top_k: Annotated[int, typer.Option(min=1, max=1000, help="The most answers to give.")] = 5,
    min_score: Annotated[float | None, typer.Option(min=0, max=1, help="0 shows every ranked candidate.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the body that POST /answer returns.")] = False,
) -> None:
    """Answer a question from a collection."""
    from app.answering.records import Query
    from app.answering.responses import AnswerResponse
    from app.cli.printed_answers import print_answers
    from app.service import Service
    from app.settings import Settings

    question = as_typed(question)
    if not 0 < len(question) <= _LONGEST_QUESTION:
        raise InvalidInput("invalid_question", f"Give a question of 1 to {_LONGEST_QUESTION:,} characters.")
    filters = parse_filters(year_from, year_to, ids, where)
    query = Query(question, None, collection, filters, top_k, min_score, None if kind == "auto" else kind)
    with Service(Settings()) as service:
        reply = AnswerResponse.of(service.answer(query))
    if as_json:
        print_json(reply.model_dump(mode="json"))
    else:
        print_answers(reply, is_filtered=filters is not None)
