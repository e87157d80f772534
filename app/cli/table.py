"""`medspan table`: an evidence table, with a row for each paper."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli.console import progress_bar, stdout
from app.cli.filter_options import Ids, Where, Year, parse_filters
from app.cli.output import Overwrite, format_for, keep_existing, written_whole
from app.errors import InvalidInput


def table(
    questions: Annotated[list[str], typer.Argument(metavar="QUESTION...", help="Each in quotes. Each is a column.")],
    out: Annotated[Path, typer.Option(help="Ends in .csv, .xlsx or .json.", dir_okay=False)],
    collection: Annotated[str | None, typer.Option(help="If left out: `default`, or the only collection.")] = None,
    query: Annotated[str | None, typer.Option(help="Take the best matches for this search, best first.")] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="The most papers. By default all, or 100 for a query.")
    ] = None,
    year_from: Year = None,
    year_to: Year = None,
    ids: Ids = None,
    where: Where = None,
    min_score: Annotated[float | None, typer.Option(min=0, max=1, help="0 keeps every guess.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Ask the same questions of each paper. Writes a row a paper, with each answer, its score and its quote."""
    from pydantic import ValidationError

    from app.service import Service
    from app.settings import Settings
    from app.tables.files import FORMATS
    from app.tables.job import TableReport
    from app.tables.plan import MAX_HITS, TablePlan
    from app.tables.rows import fill

    file_format = format_for(out, FORMATS)
    keep_existing(out, overwrite)
    filters = parse_filters(year_from, year_to, ids, where)
    try:
        plan = TablePlan.model_validate(
            {"questions": questions, "filters": filters, "query": query, "limit": limit, "min_score": min_score}
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidInput("invalid_request", f"{first['loc'][0]}: {first['msg']}.") from None
    report = TableReport()

    def rows() -> Iterator[dict[str, Any]]:
        with Service(Settings()) as service:
            name = service.library.resolve(collection)
            filled = fill(service.answerer, plan, plan.papers(service.library, name))
            with progress_bar("Reading papers", 1) as update:
                for row, share in filled:
                    report.add(row)
                    update(share, f"Read {report.papers:,} papers")
                    yield row
        if not report.papers:
            raise InvalidInput("no_papers", f"No paper in {name} matches. Widen the query or the filters.")

    with written_whole(out) as file:
        file.writelines(file_format.pieces(plan, rows()))
    cells = report.papers * len(plan.questions)
    stdout.print(f"Wrote {report.papers:,} papers to {out}. {report.answered:,} of {cells:,} cells have an answer.")
    if plan.query and report.papers == plan.hits != limit:
        stdout.print(f"These are the best matches, and more papers may match. --limit takes up to {MAX_HITS:,}.")
    if report.retracted:
        stdout.print(f"Retracted: {report.retracted:,} of the papers. The `retracted` column marks them.")
