"""`medspan collections`, `export` and `reindex`."""

import sys
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.console import print_json, progress_bar, stderr, stdout

if TYPE_CHECKING:
    from app.corpus.library import Library
    from app.corpus.store import Collection


def collections(as_json: Annotated[bool, typer.Option("--json", help="Print them as JSON.")] = False) -> None:
    """List the collections and their sizes."""
    with _library() as library:
        found = library.collections()
    if as_json:
        print_json({"collections": [{"name": each.name, "documents": each.documents} for each in found]})
        return
    for collection in found:
        stdout.print(f"{collection.name}: {size_of(collection)}")
    if not found:
        stderr.print("There are no collections. Add documents with `medspan ingest FILE`.")


def export(
    collection: Annotated[str | None, typer.Option(help="By default `default`, or the only one.")] = None,
) -> None:
    """Print a collection as JSON Lines, which `medspan ingest` reads back unchanged."""
    from app.corpus.export import export_blocks

    with _library() as library:
        sys.stdout.buffer.writelines(export_blocks(library, library.resolve(collection)))


def reindex(collection: Annotated[str | None, typer.Option(help="By default, all of them.")] = None) -> None:
    """Rebuild search indexes from the database. Searches go on meanwhile."""
    with _library() as library:
        for each in library.collections() if collection is None else [library.collection(collection)]:
            with progress_bar(f"Indexing {each.name}"):
                library.reindex(each.name)
            stdout.print(f"{each.name}: {size_of(each)} indexed.")


def size_of(collection: "Collection") -> str:
    return f"{collection.documents:,} document{'' if collection.documents == 1 else 's'}"


def _library() -> "closing[Library]":
    from app.corpus.library import Library
    from app.settings import Settings

    return closing(Library(Settings()))
