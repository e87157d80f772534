"""`medspan ingest`."""

from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.console import as_typed, one_line, print_json, progress_bar, stderr, stdout
from app.errors import InvalidInput, MedspanError

if TYPE_CHECKING:
    from app.corpus.feeds import Feed
    from app.corpus.formats import Skipped
    from app.corpus.importing import Tally
    from app.settings import Settings


def ingest(
    paths: Annotated[list[str] | None, typer.Argument(help="Files, archives or folders.", show_default=False)] = None,
    collection: Annotated[str, typer.Option(help="Created if need be.")] = "default",
    pubmed: Annotated[str | None, typer.Option(metavar="QUERY", help="Download what this PubMed query finds.")] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, max=10**9, help="With --pubmed, stop after this many records.")
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=NAME", help="The column or key that holds a field: text=Summary.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Add papers to a collection, from files or from PubMed. Running it again changes nothing."""
    from app.corpus.columns import parse_columns
    from app.corpus.feeds import file_feed, pubmed_feed
    from app.settings import Settings

    if bool(paths) == (pubmed is not None):
        raise InvalidInput("invalid_source", "Give either files and folders, or --pubmed QUERY.")
    if limit and paths:
        raise InvalidInput("invalid_source", "--limit goes with --pubmed only.")
    if column and not paths:
        raise InvalidInput("invalid_source", "--column goes with files only.")
    # An unset shell variable would otherwise import the whole working folder.
    if paths and "" in paths:
        raise InvalidInput("invalid_source", "A path is empty. Write . for this folder.")
    settings = Settings()
    if paths:
        feed = file_feed([Path(path) for path in paths], parse_columns(column or []))
    else:
        feed = pubmed_feed(as_typed(pubmed or ""), limit, settings)
    tally, skips = _import_with_progress(settings, collection, feed)
    if as_json:
        print_json({"collection": collection, **asdict(tally), "skipped": [asdict(skip) for skip in skips]})
    else:
        _print_report(collection, tally, skips)
    if tally.skipped_count == tally.records:
        cause = "The report gives the causes." if skips else "No files were found there."
        raise InvalidInput("nothing_imported", f"Nothing could be imported. {cause}")


def _import_with_progress(settings: "Settings", collection: str, feed: "Feed") -> tuple["Tally", list["Skipped"]]:
    from app.corpus.importing import Importer
    from app.corpus.library import Library

    all_skips: list[Skipped] = []
    with closing(Library(settings)) as library, progress_bar("Importing", 1.0) as update:

        def checkpoint(_connection: object, tally: "Tally", skips: list["Skipped"]) -> None:
            all_skips.extend(skips)
            update(feed.share_done(), f"{tally.records:,} records")

        importer = Importer(library, collection, checkpoint)
        try:
            return importer.run(feed), all_skips
        except (KeyboardInterrupt, MedspanError):
            if importer.tally.records:
                stderr.print("Stopped. What was imported so far is kept; run the command again for the rest.")
            raise


def _print_report(collection: str, tally: "Tally", skips: list["Skipped"]) -> None:
    for skip in skips:
        print(one_line(f"Skipped {skip.place}: {skip.cause}"))
    if tally.renamed:
        stdout.print(
            f"Named by a digest, as a different text holds their id (it is in their metadata): {tally.renamed:,}."
        )
    deleted = f"{tally.deleted:,} deleted, " if tally.deleted else ""
    stdout.print(
        f"{collection}: {tally.added:,} added, {tally.updated:,} updated, {tally.unchanged:,} unchanged, "
        f"{deleted}{tally.skipped_count:,} skipped."
    )
