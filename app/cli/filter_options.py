"""The options that narrow a command to some of a collection's documents."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.errors import InvalidInput

if TYPE_CHECKING:
    from app.corpus.filters import Filters

Year = Annotated[int | None, typer.Option(min=0, max=9999, metavar="YEAR", help="Inclusive.")]
Ids = Annotated[list[str] | None, typer.Option("--id", help="Only this document, PMID or DOI. Repeatable.")]
Where = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD=VALUE", help="Metadata to match: journal=Lancet, retracted=false. Repeatable."),
]


def parse_filters(year_from: Year, year_to: Year, ids: Ids, where: Where) -> "Filters | None":
    from pydantic import ValidationError

    from app.corpus.filters import Filters

    if year_from is None and year_to is None and not ids and not where:
        return None
    metadata: dict[str, list[Any]] = {}
    for condition in where or []:
        field, _, value = (part.strip() for part in condition.partition("="))
        if not field or not value:
            raise InvalidInput("invalid_filter", f"--where takes FIELD=VALUE, as in journal=Lancet, not {condition!r}.")
        metadata.setdefault(field, []).append(value)
    try:
        return Filters(year_from=year_from, year_to=year_to, ids=[*ids] if ids else None, metadata={**metadata})
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ").replace("year_", "--year-")
        raise InvalidInput("invalid_filter", f"{cause}.") from None
